//! Which states wait to hear that another is won.

use super::region::Id;
use crate::search::Stop;

/// A linked list for each state. A link is one more than an index, and 0 ends the list.
#[derive(Default)]
pub(super) struct Watches {
    latest: Vec<u32>,
    watches: Vec<Watch>,
}

#[derive(Clone, Copy)]
struct Watch {
    watcher: Id,
    watched: Id,
    earlier: u32,
}

impl Watches {
    #[inline]
    pub(super) fn add(&mut self, watcher: Id, watched: Id) -> Result<(), Stop> {
        let link = u32::try_from(self.watches.len() + 1).map_err(|_| Stop::HandOver)?;
        if self.latest.len() <= watched as usize {
            self.latest.resize((watched as usize + 1).next_multiple_of(1 << 10), 0);
        }
        let earlier = std::mem::replace(&mut self.latest[watched as usize], link);
        self.watches.push(Watch { watcher, watched, earlier });
        Ok(())
    }

    #[inline]
    pub(super) fn watchers(&self, state: Id) -> impl Iterator<Item = Id> {
        let follow = |link: u32| link.checked_sub(1).map(|index| self.watches[index as usize]);
        let latest = self.latest.get(state as usize).and_then(|&link| follow(link));
        std::iter::successors(latest, move |watch| follow(watch.earlier)).map(|watch| watch.watcher)
    }

    /// Ends each watch, and gives the state that was watched.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = Id> {
        self.watches.drain(..).map(|watch| watch.watched).inspect(|&watched| self.latest[watched as usize] = 0)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.latest[..]) + size_of_val(&self.watches[..])
    }
}
