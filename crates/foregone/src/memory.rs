//! How much memory the process has, and how much it can have.

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub fn resident() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

/// The default limit. Addresses get a wider margin, since allocators reserve more of them than they fill.
pub fn affordable() -> usize {
    (free() / 4 * 3).min(address_space() / 3)
}

/// The limit of `ulimit -v`.
pub fn address_space() -> usize {
    #[cfg(target_os = "linux")]
    if let Some(bytes) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return bytes.try_into().unwrap_or(usize::MAX);
    }
    usize::MAX
}

/// What the machine has free, or the container or job if that is less.
fn free() -> usize {
    const IF_UNKNOWN: usize = 4 << 30;
    let Ok(mut system) = System::new() else { return IF_UNKNOWN };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let this = Pid::from_u32(std::process::id());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[this]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let group = system.process(this).and_then(Process::cgroup_limits).or_else(|| system.cgroup_limits());
    // A group's own figure for free memory leaves out its file cache, which it would give up.
    let group = group.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let known = [Some(system.available_memory()), group].into_iter().flatten().filter(|&bytes| bytes > 0);
    known.min().map_or(IF_UNKNOWN, |bytes| bytes.try_into().unwrap_or(usize::MAX))
}
