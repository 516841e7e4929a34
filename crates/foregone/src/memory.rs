//! How much memory the process has, and how much it can have.

use std::time::Duration;

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// A process that starts larger than this is somebody else's program, whose size is not ours to count.
const MAX_OWN_BYTES: usize = 32 << 20;
/// How fast one thread may fill fresh pages: about twice what reading `/dev/zero` does.
const BYTES_PER_MICROSECOND: usize = 4096;
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(4);

/// How far the process may grow under a limit. Both marks lie within it, so that the tenth by which the peak may
/// pass the limit is all left for a look that comes late.
pub struct Marks {
    /// Past this, work is asked to stop and to explain itself.
    pub stop: usize,
    /// Past this, it is given up on.
    pub give_up: usize,
}

impl Marks {
    pub fn new(limit: usize, resident_before: usize) -> Self {
        let give_up = limit - resident_before.min(MAX_OWN_BYTES).min(limit / 4);
        Self { stop: give_up - limit / 25, give_up }
    }

    /// How long the watch may look away, now that the process has grown by `used`.
    pub fn pause(&self, used: usize, threads: usize) -> Duration {
        let microseconds = self.give_up.saturating_sub(used) / BYTES_PER_MICROSECOND / threads;
        Duration::from_micros(microseconds as u64).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fastest_growth_is_seen_within_a_tenth_of_the_limit() {
        for (megabytes, threads) in [(100, 1), (100, 8), (200, 2), (2000, 64)] {
            let (limit, before) = (megabytes << 20, 20 << 20);
            let (marks, mut used) = (Marks::new(limit, before), 0);
            while used <= marks.give_up {
                used += marks.pause(used, threads).as_micros() as usize * BYTES_PER_MICROSECOND * threads;
            }
            assert!(before + used <= limit + limit / 10, "{megabytes} MB on {threads} threads: {used}");
        }
    }

    #[test]
    fn a_large_host_program_takes_little_of_the_limit() {
        assert_eq!(Marks::new(1000 << 20, 5000 << 20).give_up, 968 << 20);
        assert_eq!(Marks::new(12 << 20, 5000 << 20).give_up, 9 << 20);
    }
}
