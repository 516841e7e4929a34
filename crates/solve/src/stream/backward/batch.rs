//! What the walk hands to the valuer: nodes in postorder, with no keys, in few bytes.

use crate::estimate::Pattern;
use crate::{Line, Node, Number};

/// Where the value behind an option is. The first settled value is that of the end of a play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link(pub u32);

pub(super) enum Place {
    Settled(usize),
    Hub,
    Waiting(u32),
}

impl Link {
    pub const END: Self = Self(0);
    pub const HUB: Self = Self(1 << 31);
    /// There may be this many values, and as many waiting nodes, which leaves room for what one more batch adds.
    pub const MOST: usize = (1 << 31) - (1 << 27);

    #[inline(always)]
    pub fn waiting(index: u32) -> Self {
        Self(Self::HUB.0 + 1 + index)
    }

    /// Of a settled value.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn place(self) -> Place {
        match self.0.checked_sub(Self::HUB.0) {
            None => Place::Settled(self.index()),
            Some(0) => Place::Hub,
            Some(after) => Place::Waiting(after - 1),
        }
    }
}

/// An option, apart from where it leads.
#[derive(Clone, Copy)]
pub(in crate::stream) struct Term {
    pub weight: Number,
    pub reward: Number,
    /// Whether it ends the play.
    pub ends: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// Its options are all valued, and its value is the next to be kept.
    Settles,
    /// It leads back to a hub.
    Waits,
    /// It is that hub.
    Closes,
    /// It stands for copies of the last waiting nodes, and its options for their leaves.
    Repeats,
}

#[derive(Clone, Copy)]
struct Head {
    kind: Node,
    fate: Fate,
    options: u32,
}

/// A weight of zero stands for the next of the large terms.
#[derive(Clone, Copy)]
struct Wire {
    link: Link,
    weight: u16,
    reward: i16,
}

#[derive(Default)]
pub(super) struct Batch {
    heads: Vec<Head>,
    wires: Vec<Wire>,
    /// The weights and rewards of nodes in which one is too large for its wire.
    large: Vec<(Number, Number)>,
    /// For each component, the index of its first waiting node and the end of its part of `kept`.
    closings: Vec<(u32, u32)>,
    kept: Vec<u32>,
    pub patterns: Vec<Pattern>,
    copies: usize,
}

impl Batch {
    pub fn clear(&mut self) {
        self.heads.clear();
        self.wires.clear();
        self.large.clear();
        self.closings.clear();
        self.kept.clear();
        self.patterns.clear();
        self.copies = 0;
    }

    /// The number of nodes and options, with the copies of nodes.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.heads.len() + self.wires.len() + self.copies
    }

    /// Each option is a weight, a reward and a link.
    #[inline(always)]
    pub fn push(&mut self, kind: Node, fate: Fate, options: impl Iterator<Item = (Number, Number, Link)> + Clone) {
        let (first, mut excess) = (self.wires.len(), 0);
        for (weight, reward, link) in options.clone() {
            excess |= weight.word() | reward.word().wrapping_add(1 << 15);
            self.wires.push(Wire { link, weight: weight.word() as u16, reward: reward.word() as i16 });
        }
        if excess >> 16 != 0 {
            self.wires[first..].iter_mut().for_each(|wire| wire.weight = 0);
            self.large.extend(options.map(|(weight, reward, _)| (weight, reward)));
        }
        self.heads.push(Head { kind, fate, options: (self.wires.len() - first) as u32 });
    }

    /// Each leaf has a reward that changes from copy to copy. The `links` are those of each copy in turn.
    pub fn repeat(&mut self, pattern: Pattern, rewards: impl Iterator<Item = Line> + Clone, links: &[Link]) {
        self.patterns.push(pattern);
        self.copies += pattern.stride as usize * pattern.times as usize;
        if rewards.clone().all(|reward| reward == Line::default()) {
            return self.push(Node::Max, Fate::Repeats, links.iter().map(|&link| (Number::ONE, Number::ZERO, link)));
        }
        let rewards = (0..).flat_map(|copy| rewards.clone().map(move |reward| reward.number(copy)));
        self.push(
            Node::Max,
            Fate::Repeats,
            links.iter().zip(rewards).map(|(&link, reward)| (Number::ONE, reward, link)),
        );
    }

    /// Asks for the value of a waiting node of the component that is about to be closed.
    #[inline(always)]
    pub fn keep(&mut self, waiting: u32) {
        self.kept.push(waiting);
    }

    pub fn close(&mut self, first: u32) {
        self.closings.push((first, self.kept.len() as u32));
    }

    #[inline(always)]
    pub fn nodes(&self) -> impl Iterator<Item = (Node, Fate, impl ExactSizeIterator<Item = (Term, Link)>)> {
        let (mut wires, mut large) = (&self.wires[..], &self.large[..]);
        self.heads.iter().map(move |head| {
            let own = wires.split_off(..head.options as usize).unwrap_or_default();
            let is_large = own.first().is_some_and(|wire| wire.weight == 0);
            let mut large = large.split_off(..if is_large { own.len() } else { 0 }).unwrap_or_default().iter();
            let option = move |wire: &Wire| {
                let small = (i32::from(wire.weight).into(), i32::from(wire.reward).into());
                let (weight, reward) = large.next().copied().unwrap_or(small);
                (Term { weight, reward, ends: wire.link == Link::END }, wire.link)
            };
            (head.kind, head.fate, own.iter().map(option))
        })
    }

    /// Those of the options from the one at `first` on.
    #[inline(always)]
    pub fn links(&self, first: usize) -> impl Iterator<Item = Link> {
        self.wires.get(first..).unwrap_or_default().iter().map(|wire| wire.link)
    }

    /// For each node that [`Fate::Closes`], the first waiting node of its component and those to keep.
    pub fn closings(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let mut start = 0;
        let own = move |&(first, end): &(u32, u32)| {
            (first as usize, &self.kept[std::mem::replace(&mut start, end as usize)..end as usize])
        };
        self.closings.iter().map(own)
    }
}
