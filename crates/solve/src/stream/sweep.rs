//! The forward pass for many cases, whose plays all go through a few states, such as the starts of rounds.
//!
//! The stretch below each such hub is run once, on any thread. The hubs are then valued from the lowest up.

use std::collections::{BTreeMap, BTreeSet};

use foregone_exact::Claim;
use rayon::prelude::*;

use super::forward::{Flow, OVERHEAD, Stretch, Yield};
use super::tide::{PAGE_BITS, Tide};
use super::{Exit, Run};
use crate::store::SAMPLE;
use crate::{Answer, Game};

/// The most stretches that are run at a time.
const BATCH: usize = 64;
/// The states that a trial may waste, beyond half of those that it has expanded.
const SLACK: u64 = 16 * OVERHEAD;
/// An exit costs about as much as this many states.
const EXIT: u64 = 8;

pub(super) fn solve<G: Game, F: Flow>(run: &Run<G>, flow: &F) -> Result<Vec<Answer>, Exit> {
    let (tide, claim) = (Tide::new(run.game, flow.clone(), run.budget), Claim::empty(run.budget));
    let (pending, pages, stretches) = Default::default();
    let mut sweep = Sweep { run, tide, pending, pages, stretches, states: 0, claim };
    sweep.find_hubs().and_then(|()| sweep.answers()).map_err(|exit| {
        let sample = || sweep.pending.iter().chain(sweep.stretches.keys()).take(SAMPLE).map(|&key| vec![key]).collect();
        exit.ending(run.budget, sweep.states, sample)
    })
}

struct Sweep<'a, G: Game, F: Flow> {
    run: &'a Run<'a, G>,
    /// For the starts of cases.
    tide: Tide<'a, G, F>,
    /// The hubs whose stretches are still to run.
    pending: BTreeSet<u64>,
    /// The pages that have a hub.
    pages: BTreeSet<u64>,
    stretches: BTreeMap<u64, Stretch<F>>,
    states: u64,
    claim: Claim<'a>,
}

impl<G: Game, F: Flow> Sweep<'_, G, F> {
    /// The first step of a case.
    fn opening(&mut self, case: usize) -> Result<Stretch<F>, Exit> {
        self.tide.start(case)?;
        let exits = self.tide.pending().flatten().collect();
        self.tide.discard_top();
        Ok(Stretch { collected: std::mem::take(&mut self.tide.collected), exits })
    }

    /// Takes `key` for a hub. Two on one page are a sign that the game has no few hubs.
    fn meet(&mut self, key: u64) -> Result<(), Exit> {
        let is_new = !self.stretches.contains_key(&key) && self.pending.insert(key);
        if is_new && !self.pages.insert(key >> PAGE_BITS) { Err(Exit::Unordered) } else { Ok(()) }
    }

    /// Runs the stretches of the `batch` highest hubs, each down to the next hub. The lowest waits until it is the last.
    fn run_highest(&mut self, batch: usize) -> Result<Vec<(u64, Stretch<F>)>, Exit> {
        let mut hubs = Vec::from_iter(self.pending.iter().rev().take(batch + 1).map(|&key| Some(key)));
        hubs.extend((hubs.len() == 1).then_some(None));
        let ends = Vec::from_iter(hubs.windows(2).filter_map(|ends| Some((ends[0]?, ends[1]))));
        let (run, flow) = (self.run, &self.tide.flow);
        let stretch = |&(hub, next): &(u64, Option<u64>)| Ok((hub, Stretch::new(run, flow, hub, next)?));
        let stretches: Vec<_> = ends.par_iter().with_max_len(1).map(stretch).collect();
        ends.iter().for_each(|(hub, _)| _ = self.pending.remove(hub));
        stretches.into_iter().collect()
    }

    fn find_hubs(&mut self) -> Result<(), Exit> {
        for case in 0..self.run.cases {
            self.opening(case)?.exits.iter().try_for_each(|&(key, _)| self.meet(key))?;
        }
        // The first stretch runs alone, as it tends to find all the hubs that no case starts at.
        let (mut batch, mut wasted, mut lowest) = (1, 0, u64::MAX);
        while !self.pending.is_empty() {
            let (stretches, before, mut met) = (self.run_highest(batch)?, self.states, Vec::new());
            let overhead = OVERHEAD * stretches.len() as u64;
            for (hub, stretch) in stretches {
                let states = stretch.collected.states;
                // A hub that is found late lies within a stretch that has already run.
                wasted += EXIT * stretch.exits.len() as u64 + if hub > lowest { states } else { 0 };
                (self.states, lowest) = (self.states + states, lowest.min(hub));
                self.run.budget.add_states(states);
                self.claim.grow(size_of_val(&stretch.exits[..]) + size_of_val(&stretch))?;
                met.extend(stretch.exits.iter().map(|&(key, _)| key));
                self.stretches.insert(hub, stretch);
            }
            met.into_iter().try_for_each(|key| self.meet(key))?;
            wasted += overhead.saturating_sub(self.states - before);
            if wasted > SLACK + self.states / 2 && !self.pending.is_empty() {
                return Err(Exit::Unordered);
            }
            batch = BATCH.min(4 * batch);
        }
        Ok(())
    }

    fn answers(&mut self) -> Result<Vec<Answer>, Exit> {
        let mut values = BTreeMap::new();
        for (&hub, stretch) in &self.stretches {
            values.insert(hub, total(&self.tide.flow, stretch, &values).ok_or(Exit::Unusual)?);
        }
        let cases = 0..self.run.cases;
        let answer = |case| {
            let opening = self.opening(case)?;
            let mut found = total(&self.tide.flow, &opening, &values).ok_or(Exit::Unusual)?;
            // States count for the first case that starts above them.
            while let Some(lowest) = self.stretches.first_entry()
                && opening.exits.first().is_some_and(|(start, _)| lowest.key() <= start)
            {
                found.states += lowest.remove().collected.states;
            }
            found.answer(self.run, &self.tide.flow)
        };
        cases.map(answer).collect()
    }
}

/// What `stretch` yields to the end of the play, if `values` has the same for its exits.
fn total<F: Flow>(flow: &F, stretch: &Stretch<F>, values: &BTreeMap<u64, Yield<F>>) -> Option<Yield<F>> {
    let mut total = Yield { states: 0, ..stretch.collected };
    stretch.exits.iter().try_for_each(|(hub, mass)| total.add(flow, values.get(hub)?, *mass))?;
    Some(total)
}
