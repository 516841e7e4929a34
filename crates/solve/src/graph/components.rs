//! Strongly connected components, and arcs followed backwards.

use std::ops::Range;

use foregone_exact::{Allowance, Claim, Stopped};
use rustc_hash::FxHashSet;

use super::{Arc, Id};
use crate::Budget;

/// The nodes that some roots reach. A component comes after all that it leads to, with its nodes in postorder.
pub(super) struct Components<'a> {
    pub order: Vec<Id>,
    /// The components that have a cycle.
    cycles: Vec<Range<u32>>,
    _claim: Claim<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Component<'a> {
    /// A node on no cycle.
    Single(Id),
    Cyclic(&'a [Id]),
}

struct Frame<I> {
    node: Id,
    targets: I,
    /// The least number of an open node that this one reaches.
    low: u32,
    /// How many nodes were waiting when this one was met.
    waiting: u32,
}

impl<'a> Components<'a> {
    /// Tarjan's algorithm, on a stack of its own. There are `size` nodes.
    pub fn new<I: Iterator<Item = Id>>(
        size: usize,
        roots: impl IntoIterator<Item = Id>,
        targets: impl Fn(Id) -> I,
        budget: &'a Budget,
    ) -> Result<Self, Stopped> {
        const CLOSED: u32 = u32::MAX;
        let mut claim = Claim::new(budget, 8 * size)?;
        let (mut order, mut cycles) = (Vec::new(), Vec::new());
        let (mut numbers, mut met) = (vec![0_u32; size], 0);
        let (mut frames, mut waiting) = (Vec::new(), Vec::<Id>::new());
        for root in roots {
            let mut next = (numbers[root as usize] == 0).then_some(root);
            while let Some(node) = next.take() {
                met += 1;
                if met % 4096 == 0 {
                    claim.resize(8 * size + size_of_val(&frames[..]) + size_of_val(&waiting[..]))?;
                }
                numbers[node as usize] = met;
                frames.push(Frame { node, targets: targets(node), low: CLOSED, waiting: waiting.len() as u32 });
                while let Some(frame) = frames.last_mut() {
                    next = frame.targets.find(|&target| {
                        let number = numbers[target as usize];
                        frame.low = frame.low.min(number.wrapping_sub(1));
                        number == 0
                    });
                    if next.is_some() {
                        break;
                    }
                    let Frame { node, low, waiting: first, .. } = frames.pop().expect("it was the last");
                    let own = numbers[node as usize] - 1;
                    if low < own {
                        waiting.push(node);
                        let parent = frames.last_mut().expect("an earlier node is open");
                        parent.low = parent.low.min(low);
                        continue;
                    }
                    if low == own {
                        let start = order.len() as u32;
                        waiting[first as usize..].iter().for_each(|&member| numbers[member as usize] = CLOSED);
                        order.extend(waiting.drain(first as usize..));
                        cycles.push(start..order.len() as u32 + 1);
                    }
                    numbers[node as usize] = CLOSED;
                    order.push(node);
                }
            }
        }
        claim.resize(size_of_val(&order[..]))?;
        Ok(Self { order, cycles, _claim: claim })
    }

    /// For a graph whose nodes are known in a `sorted` order, each before its targets. That reads memory in order.
    pub fn acyclic<I: Iterator<Item = Id>>(
        size: usize,
        roots: impl IntoIterator<Item = Id>,
        sorted: impl Iterator<Item = Id>,
        targets: impl Fn(Id) -> I,
        budget: &'a Budget,
    ) -> Result<Self, Stopped> {
        let claim = Claim::new(budget, 5 * size)?;
        let (mut is_reached, mut order) = (vec![false; size], Vec::new());
        roots.into_iter().for_each(|root| is_reached[root as usize] = true);
        for node in sorted {
            if is_reached[node as usize] {
                targets(node).for_each(|target| is_reached[target as usize] = true);
                order.push(node);
            }
            if node % (1 << 16) == 0 {
                budget.check()?;
            }
        }
        order.reverse();
        Ok(Self { order, cycles: Vec::new(), _claim: claim })
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Component<'_>> {
        let (mut next, mut cycles) = (0, self.cycles.iter().peekable());
        std::iter::from_fn(move || {
            let Some(cycle) = cycles.next_if(|cycle| cycle.start == next) else {
                next += 1;
                return self.order.get(next as usize - 1).map(|&node| Component::Single(node));
            };
            next = cycle.end;
            Some(Component::Cyclic(self.slice(cycle)))
        })
    }

    pub fn cycles(&self) -> impl ExactSizeIterator<Item = &[Id]> {
        self.cycles.iter().map(|cycle| self.slice(cycle))
    }

    fn slice(&self, cycle: &Range<u32>) -> &[Id] {
        &self.order[cycle.start as usize..cycle.end as usize]
    }
}

impl Component<'_> {
    #[inline]
    pub fn nodes(&self) -> &[Id] {
        match self {
            Self::Single(node) => std::slice::from_ref(node),
            Self::Cyclic(nodes) => nodes,
        }
    }
}

/// Those of the `arcs` of a component's `nodes` that stay within it.
pub(super) fn inner_arcs<'g>(nodes: &[Id], arcs: impl Fn(Id) -> &'g [Arc]) -> impl Iterator<Item = Arc> {
    let members: FxHashSet<Id> = nodes.iter().copied().collect();
    nodes.iter().flat_map(move |&node| arcs(node)).copied().filter(move |arc| members.contains(&arc.to))
}

/// A list of items for each node, such as the sources of the arcs that enter it.
pub(super) struct Incoming<'a, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    _claim: Claim<'a>,
}

impl<'a, T: Copy + Default> Incoming<'a, T> {
    /// `pairs` gives each item with its node, which is below `size`. It is called twice.
    pub fn new<I: Iterator<Item = (Id, T)>>(
        size: usize,
        pairs: impl Fn() -> I,
        budget: &'a Budget,
    ) -> Result<Self, Stopped> {
        let mut claim = Claim::new(budget, 4 * size)?;
        let mut starts = vec![0_u32; size + 1];
        pairs().for_each(|(node, _)| starts[node as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        claim.grow(total as usize * size_of::<T>())?;
        let mut items = vec![T::default(); total as usize];
        pairs().try_for_each(|(node, item)| {
            let start = &mut starts[node as usize];
            *start -= 1;
            items[*start as usize] = item;
            if start.is_multiple_of(1 << 16) { budget.check() } else { Ok(()) }
        })?;
        Ok(Self { starts, items, _claim: claim })
    }

    #[inline]
    pub fn of(&self, node: Id) -> &[T] {
        &self.items[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}
