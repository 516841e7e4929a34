//! The weights and rewards of arcs, each distinct one stored once.

use dashu_int::UBig;
use dashu_ratio::RBig;
use foregone_exact::Interval;
use rustc_hash::FxHashMap;

use crate::estimate;
use crate::{Edge, Game, Kind, Number, Quantity, Shape};

/// A weight with its rewards. A weight below 2^31 that has no rewards is its own label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Label(u32);

const LISTED: u32 = 1 << 31;
const RECENT: usize = 1 << 10;

impl Label {
    pub const PLAIN: Self = Self(1);

    /// The label of an edge that needs no table.
    #[inline(always)]
    pub fn of(edge: Edge, columns: usize) -> Option<Self> {
        let weight = edge.weight().word();
        let is_free = (0..columns).all(|column| edge.reward(column) == Number::ZERO);
        (is_free && weight < LISTED.into()).then_some(Self(weight as u32))
    }

    #[inline]
    fn index(self) -> Option<usize> {
        self.0.checked_sub(LISTED).map(|index| index as usize)
    }
}

/// A reward for each column. The default is all zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Reward(pub u32);

impl Reward {
    pub const NONE: Self = Self(0);
}

pub(super) struct Labels {
    shape: Shape,
    listed: Vec<(UBig, Reward)>,
    /// Each reward's columns, one after the other. A duel's are on the scale of its value.
    rewards: Vec<Quantity>,
    /// For each reward, its first column in doubles.
    estimates: Vec<Interval>,
    by_parts: FxHashMap<(Number, Reward), Label>,
    by_numbers: FxHashMap<Vec<Number>, Reward>,
    numbers: Vec<Number>,
    /// In a game with one column, some weights and rewards with their labels.
    recent: Box<[(Number, Number, Label); RECENT]>,
}

/// The number that a game means.
pub(crate) fn quantity<G: Game>(game: &G, number: Number) -> Quantity {
    number.get().map_or_else(|handle| game.resolve(handle), |small| Quantity::Finite(small.into()))
}

impl Labels {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            listed: Vec::new(),
            rewards: vec![Quantity::Finite(RBig::ZERO); shape.columns],
            estimates: vec![Interval::ZERO],
            by_parts: FxHashMap::default(),
            by_numbers: FxHashMap::default(),
            numbers: Vec::new(),
            recent: Box::new([(Number::ONE, Number::ZERO, Label::PLAIN); RECENT]),
        }
    }

    #[inline(always)]
    fn line(edge: Edge) -> usize {
        (edge.weight().word().wrapping_add(edge.reward(0).word().wrapping_mul(389))) as usize % RECENT
    }

    /// The edge's label, if it is at hand.
    #[inline(always)]
    pub fn find(&self, edge: Edge) -> Option<Label> {
        Label::of(edge, self.shape.columns).or_else(|| {
            let (weight, reward, label) = self.recent[Self::line(edge)];
            (self.shape.columns == 1 && (weight, reward) == (edge.weight(), edge.reward(0))).then_some(label)
        })
    }

    #[inline]
    pub fn intern<G: Game>(&mut self, game: &G, edge: Edge) -> Label {
        self.find(edge).unwrap_or_else(|| {
            let label = self.look_up(game, edge);
            self.recent[Self::line(edge)] = (edge.weight(), edge.reward(0), label);
            label
        })
    }

    fn look_up<G: Game>(&mut self, game: &G, edge: Edge) -> Label {
        self.numbers.clear();
        self.numbers.extend((0..self.shape.columns).map(|column| edge.reward(column)));
        let reward = self.by_numbers.get(&self.numbers).copied().unwrap_or_else(|| {
            let reward = self.add_reward(self.numbers.iter().map(|&number| quantity(game, number)).collect());
            self.by_numbers.insert(self.numbers.clone(), reward);
            reward
        });
        if let Some(&label) = self.by_parts.get(&(edge.weight(), reward)) {
            return label;
        }
        let Quantity::Finite(weight) = quantity(game, edge.weight()) else { unreachable!("a weight is an integer") };
        let label = self.add_label(weight.into_parts().0.into_parts().1, reward);
        self.by_parts.insert((edge.weight(), reward), label);
        label
    }

    /// The label of a certain step with this result in every column, on the game's own scale.
    pub fn certain(&mut self, result: Quantity) -> Label {
        let reward = self.add_reward(vec![result; self.shape.columns]);
        self.add_label(UBig::ONE, reward)
    }

    fn add_label(&mut self, weight: UBig, reward: Reward) -> Label {
        self.listed.push((weight, reward));
        Label(LISTED + (self.listed.len() as u32 - 1))
    }

    fn add_reward(&mut self, mut columns: Vec<Quantity>) -> Reward {
        if columns.iter().all(|column| matches!(column, Quantity::Finite(value) if value.is_zero())) {
            return Reward::NONE;
        }
        if let (Kind::Duel, [Quantity::Finite(half_points)]) = (self.shape.kind, &mut columns[..]) {
            *half_points /= RBig::from(2);
        }
        self.estimates.push(estimate::reward(&columns[0]));
        self.rewards.append(&mut columns);
        Reward(self.estimates.len() as u32 - 1)
    }

    /// `Ok` if the weight fits a word.
    #[inline]
    pub fn weight(&self, label: Label) -> Result<u64, &UBig> {
        let Some(index) = label.index() else { return Ok(label.0.into()) };
        let weight = &self.listed[index].0;
        weight.try_into().map_err(|_| weight)
    }

    pub fn exact_weight(&self, label: Label) -> UBig {
        self.weight(label).map_or_else(UBig::clone, UBig::from)
    }

    #[inline]
    pub fn rounded_weight(&self, label: Label) -> f64 {
        self.weight(label).map_or_else(estimate::weight, |weight| weight as f64)
    }

    #[inline]
    pub fn reward(&self, label: Label) -> Reward {
        label.index().map_or(Reward::NONE, |index| self.listed[index].1)
    }

    #[inline]
    pub fn columns(&self, reward: Reward) -> &[Quantity] {
        &self.rewards[reward.0 as usize * self.shape.columns..][..self.shape.columns]
    }

    /// The first column of the label's reward.
    #[inline]
    pub fn estimate(&self, label: Label) -> Interval {
        self.estimates[self.reward(label).0 as usize]
    }

    pub fn rewards(&self) -> impl ExactSizeIterator<Item = &[Quantity]> {
        self.rewards.chunks_exact(self.shape.columns)
    }

    pub fn bytes(&self) -> usize {
        80 * self.listed.len() + 100 * self.estimates.len() + size_of_val(&self.rewards[..])
    }
}
