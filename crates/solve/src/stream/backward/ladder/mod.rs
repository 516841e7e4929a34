//! Many states that are walked as one.
//!
//! In a turn of a dice game, each stake leads to the next few in the same way, back to one fixed state, and out to states
//! that differ with the stake. The game's [strands](crate::Game::strands) show that at the cost of a few states. Such a
//! *ladder* has a *rail* of neighbouring keys for each kind of state, and a *rung* for each stake.
//!
//! Only the state by which it was entered is known to the walk. One of the others that is met again is expanded again,
//! which costs time and changes no value.

mod find;
mod sides;

use std::ops::Range;

pub(super) use find::{Arrival, Known, Ladders};
use sides::Sides;

use super::batch::{Batch, Fate, Link, Place};
use crate::estimate::Pattern;
use crate::store::Store;
use crate::{Edges, Line, Node, Number, Step, Strand};

/// The weight that marks an edge to the rim, among those that a ladder asks the walk to follow.
const RIM: u64 = 2;

#[derive(Clone, Default)]
pub(super) struct Ladder {
    /// Its first state is on rung 0 of the last. An option that stays on its rung leads to an earlier rail.
    rails: Vec<Rail>,
    options: Vec<(Strand, Lead)>,
    rungs: usize,
    /// The most rungs that an option climbs.
    reach: usize,
    /// What the options that leave it lead to: each fixed state, the *rim* above the last rung, and the sides.
    links: Vec<Link>,
    /// The links that are not known yet, by their indices.
    missing: Vec<u32>,
}

#[derive(Clone)]
struct Rail {
    keys: Line,
    kind: Node,
    options: Range<usize>,
    /// A bit for each of the first rungs that no play reaches, and for each of the rim that one does.
    holes: u64,
    rim: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lead {
    /// To a rail, so many rungs up.
    Up(usize, usize),
    /// To the same place from every rung, with the same reward. This is its index among such options.
    Fixed(usize),
    /// To another place from each rung. Likewise.
    Side(usize),
}

impl Ladder {
    fn bytes(&self) -> usize {
        size_of::<Self>() + 4 * (self.links.len() + self.missing.len()) + size_of_val(&self.options[..])
    }

    /// The states that a play can reach.
    fn states(&self) -> usize {
        self.rails.iter().map(|rail| self.rungs - rail.holes.count_ones() as usize).sum()
    }

    fn count(&self, is_counted: impl Fn(Lead) -> bool) -> usize {
        self.options.iter().filter(|option| is_counted(option.1)).count()
    }

    /// The indices in `links` at which the rim and the sides begin, and the sides of a rung.
    fn layout(&self) -> (usize, usize, usize) {
        let rim = self.count(|lead| matches!(lead, Lead::Fixed(_)));
        (rim, rim + self.rails.len() * self.reach, self.count(|lead| matches!(lead, Lead::Side(_))))
    }

    /// The keys of the states that every rung leads to.
    fn fixed_keys(&self) -> impl Iterator<Item = u64> {
        let fixed = self.options.iter().filter(|(strand, _)| strand.step == Step::Goto && strand.key.slope == 0);
        fixed.map(|(strand, _)| strand.key.first as u64)
    }

    /// The keys of the rim, each with its index in the rim.
    fn rim_keys(&self) -> impl Iterator<Item = (usize, u64)> {
        self.rails.iter().enumerate().flat_map(move |(index, rail)| {
            let reached = (0..self.reach).filter(|above| rail.rim >> above & 1 == 1);
            reached.map(move |above| (index * self.reach + above, rail.keys.at(self.rungs + above) as u64))
        })
    }

    /// Looks up the sides, and appends an edge to each state that the walk has to find.
    fn open(&mut self, store: &Store<u32>, known: &mut Sides, edges: &mut Edges) {
        let ((rim, first_side, sides), mut missing) = (self.layout(), std::mem::take(&mut self.missing));
        let mut ask = |index: usize, key: u64| {
            let weight = if (rim..first_side).contains(&index) { RIM } else { 1 };
            missing.push(index as u32);
            edges.buffer().extend([Step::Goto as u64, weight, 0, key]);
        };
        self.links.clear();
        self.links.resize(first_side + sides * self.rungs, Link::END);
        for &(strand, lead) in &self.options {
            if let (Step::Goto, Lead::Fixed(index)) = (strand.step, lead) {
                ask(index, strand.key.first as u64);
            }
        }
        self.rim_keys().for_each(|(index, key)| ask(rim + index, key));
        for rail in &self.rails {
            for &(strand, lead) in &self.options[rail.options.clone()] {
                let (Step::Goto, Lead::Side(side)) = (strand.step, lead) else { continue };
                // From the top down, as the states that are furthest on are the quickest to value.
                let keys = strand.key.back_from(self.rungs - 1);
                known.look_up(store, keys, self.rungs, |index, found| {
                    let (place, rung) = (first_side + index * sides + side, self.rungs - 1 - index);
                    match found {
                        Some(link) => self.links[place] = link,
                        None if rung < 64 && rail.holes >> rung & 1 == 1 => {}
                        None => ask(place, keys.at(index) as u64),
                    }
                });
            }
        }
        self.missing = missing;
    }

    /// Writes down its nodes, given the links of the edges from [`Ladder::open`], and returns how many they are. The first
    /// gets the index `first`, and the last the `fate`.
    ///
    /// The rungs go from the top down. Each has a node for each side, and then one for each rail.
    pub fn write(&mut self, found: impl Iterator<Item = Link>, first: u32, fate: Fate, batch: &mut Batch) -> u32 {
        self.missing.drain(..).zip(found).for_each(|(index, link)| self.links[index as usize] = link);
        let (rim, first_side, sides) = self.layout();
        let (stride, side_links) = (sides + self.rails.len(), &self.links[first_side..]);
        let node = |rung: usize, place: usize| Link::waiting(first + ((self.rungs - 1 - rung) * stride + place) as u32);
        let side_rewards =
            || self.options.iter().filter(|option| matches!(option.1, Lead::Side(_))).map(|option| option.0.reward);
        let mut done = 0;
        while done < self.rungs {
            let rung = self.rungs - 1 - done;
            for (reward, &link) in side_rewards().zip(&side_links[done * sides..]) {
                batch.push(Node::Max, Fate::Waits, [(Number::ONE, reward.number(rung), link)].into_iter());
            }
            for (index, rail) in self.rails.iter().enumerate() {
                let options = self.options[rail.options.clone()].iter().map(|&(strand, lead)| {
                    let (reward, link) = match lead {
                        Lead::Side(side) => (Number::ZERO, node(rung, side)),
                        Lead::Fixed(index) => (strand.reward.number(0), self.links[index]),
                        Lead::Up(rail, up) => match (rung + up).checked_sub(self.rungs) {
                            Some(above) => (strand.reward.number(0), self.links[rim + rail * self.reach + above]),
                            None => (strand.reward.number(0), node(rung + up, sides + rail)),
                        },
                    };
                    (strand.weight.number(0), reward, link)
                });
                let is_last = rung == 0 && index + 1 == self.rails.len();
                batch.push(rail.kind, if is_last { fate } else { Fate::Waits }, options);
            }
            // A rung that is clear of the rim is repeated while the sides lead out of the component, but not for rung 0.
            let is_inside = |link: &Link| !matches!(link.place(), Place::Settled(_));
            let outside = side_links[done * sides..].iter().position(is_inside).map_or(rung + 1, |at| at / sides);
            let times = if done < self.reach { 0 } else { outside.min(rung).saturating_sub(1) };
            if times > 0 {
                let rewards = side_rewards().map(|reward| reward.back_from(rung - 1));
                let pattern =
                    Pattern { stride: stride as u32, leaves: sides as u32, moving: first, times: times as u32 };
                batch.repeat(pattern, rewards, &side_links[(done + 1) * sides..][..times * sides]);
            }
            done += 1 + times;
        }
        (self.rungs * stride) as u32
    }
}
