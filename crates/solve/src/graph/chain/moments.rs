//! The mean and the variance of a chain's result.
//!
//! A reward counts once for each play that survives it. So each node has a mass `m`, the weight of the plays that pass,
//! beside the sum `s` of their results and the sum `q` of their squares. An arc with the reward `r` contributes `m`,
//! `rm + s` and `r²m + 2rs + q`, and only the answer is divided by the mass.

use dashu_ratio::RBig;
use foregone_exact::Var;

use super::{Chain, Equations, Fate, Fates, Rewards};
use crate::graph::components::Component;
use crate::graph::measures::Measure;
use crate::graph::{Arc, END, Id};
use crate::{Error, Kind, Node, Options, Quantity};

pub(in crate::graph) struct Moments<'a> {
    pub chain: Chain<'a>,
    pub equations: Equations<'a>,
    /// What an endless play scores if it does not drift.
    pub endless: Option<RBig>,
    /// The infinity that such a play stands for if it has no score: the worst for a lone chooser.
    pub forfeit: Option<Fate>,
    pub fates: Vec<Fates>,
    /// `None` where every play passes.
    masses: Option<Vec<Var>>,
    rewards: Vec<Rewards>,
    sums: Vec<Vec<Var>>,
}

/// The score of endless play that the rules or the options give.
pub(in crate::graph) fn endless_score(shape: crate::Shape, options: &Options) -> Option<RBig> {
    match shape.kind {
        Kind::Duel => Some(RBig::from_parts(1.into(), 2_u8.into())),
        _ if shape.boolean => Some(RBig::ZERO),
        _ => options.endless.clone(),
    }
}

impl<'a> Moments<'a> {
    pub fn new(chain: Chain<'a>, options: &Options, forfeit: Option<Fate>) -> Result<Self, Error> {
        let (graph, shape) = (chain.graph, chain.graph.shape);
        let classes = if shape.kind == Kind::Count { Vec::new() } else { chain.closed_classes() };
        let fates = (0..shape.columns).map(|column| Fates::new(&chain, &classes, column)).collect::<Result<_, _>>()?;
        let mut moments = Self {
            chain,
            equations: Equations::new(graph),
            endless: endless_score(shape, options),
            forfeit,
            fates,
            masses: None,
            rewards: (0..shape.columns).map(|column| Rewards::new(graph, column)).collect(),
            sums: Vec::new(),
        };
        if shape.kind == Kind::Count || shape.rejects {
            moments.masses = Some(moments.masses()?);
        }
        moments.sums = (0..shape.columns).map(|column| moments.sums(column)).collect::<Result<_, _>>()?;
        Ok(moments)
    }

    fn masses(&mut self) -> Result<Vec<Var>, Error> {
        let (fates, is_count) = (&self.fates[0], self.chain.graph.shape.kind == Kind::Count);
        let fixed = |_: &mut Equations, node: Id| match fates.of(node) {
            fate if !fate.has(Fate::PASSES) || fate.has(Fate::COUNTLESS) => Some(Var::ZERO),
            fate => (node == END || !is_count && !fate.has(Fate::REJECTED)).then_some(Var::ONE),
        };
        self.chain.expect(&mut self.equations, fixed, |_, _| Var::ZERO.into())
    }

    fn sums(&mut self, column: usize) -> Result<Vec<Var>, Error> {
        let (graph, fates, rewards) = (self.chain.graph, &self.fates[column], &mut self.rewards[column]);
        let endless = self.endless.as_ref().map_or(Var::ZERO, |score| self.equations.constant(score));
        let fixed = |_: &mut Equations, node: Id| match fates.of(node) {
            fate if fate.has(Fate::UP | Fate::DOWN | Fate::PAYS_COUNTLESS) => Some(Var::ZERO),
            fate => fate.has(Fate::CLOSED).then_some(endless),
        };
        let masses = self.masses.as_deref();
        let terms =
            |equations: &mut Equations, arc: Arc| rewards.times(equations, graph, arc, mass(masses, arc.to)).into();
        self.chain.expect(&mut self.equations, fixed, terms)
    }

    /// For each node, the sum of the squares of the results.
    fn squares(&mut self, column: usize) -> Result<Vec<Var>, Error> {
        let (graph, fates, sums) = (self.chain.graph, &self.fates[column], &self.sums[column]);
        let endless = self.endless.as_ref().map_or(Var::ZERO, |score| self.equations.constant(&score.sqr()));
        let fixed = |_: &mut Equations, node: Id| fates.of(node).has(Fate::CLOSED).then_some(endless);
        let (masses, rewards) = (self.masses.as_deref(), &mut self.rewards[column]);
        let terms = |equations: &mut Equations, arc: Arc| {
            let paid = rewards.times(equations, graph, arc, mass(masses, arc.to));
            let twice = if paid == Var::ZERO {
                paid
            } else {
                equations.combine(&[paid, sums[arc.target()], sums[arc.target()]], &[])
            };
            rewards.times(equations, graph, arc, twice).into()
        };
        self.chain.expect(&mut self.equations, fixed, terms)
    }

    /// For each node, the probability that `ends` holds for an arc taken or `stays` for a closed class reached.
    pub fn probabilities(
        &mut self,
        ends: impl Fn(Arc) -> bool,
        stays: impl Fn(Fate) -> bool,
    ) -> Result<Vec<Var>, Error> {
        let (fates, masses) = (&self.fates[0], self.masses.as_deref());
        let fixed = |_: &mut Equations, node: Id| {
            fates.of(node).has(Fate::CLOSED).then(|| if stays(fates.of(node)) { Var::ONE } else { Var::ZERO })
        };
        let terms = |_: &mut Equations, arc: Arc| match ends(arc) {
            true => super::Addends { extra: mass(masses, arc.to), goes_on: false },
            false => Var::ZERO.into(),
        };
        self.chain.expect(&mut self.equations, fixed, terms)
    }

    /// The weight of the plays from `node` that pass.
    pub fn mass(&self, node: Id) -> Var {
        mass(self.masses.as_deref(), node)
    }

    /// What a sum over the plays from `node` is divided by.
    pub fn divisor(&self, node: Id) -> Var {
        if self.chain.graph.shape.kind == Kind::Count { Var::ONE } else { self.mass(node) }
    }

    /// The value of a play that takes `arc`. An error names `case`.
    pub fn mean(&mut self, arc: Arc, column: usize, case: usize) -> Result<Measure, Error> {
        if let Some(infinity) = self.infinity(arc, column, case)? {
            return Ok(Measure::Known(infinity));
        }
        let mass = mass(self.masses.as_deref(), arc.to);
        let paid = self.rewards[column].times(&mut self.equations, self.chain.graph, arc, mass);
        let sum = self.equations.combine(&[paid, self.sums[column][arc.target()]], &[]);
        let sum = if self.chain.graph.shape.kind == Kind::Count { self.weighted(arc, sum) } else { sum };
        Ok(Measure::Ratio { sum, mass: self.divisor(arc.to) })
    }

    /// In a count, the plays that take `arc` and return, unless they are infinitely many.
    pub fn plays(&mut self, arc: Arc) -> Option<Measure> {
        let is_finite = self.chain.graph.shape.kind == Kind::Count && !self.fates[0].of(arc.to).has(Fate::COUNTLESS);
        is_finite
            .then(|| Measure::Ratio { sum: self.weighted(arc, mass(self.masses.as_deref(), arc.to)), mass: Var::ONE })
    }

    fn weighted(&mut self, arc: Arc, var: Var) -> Var {
        self.equations.system.scaled(&self.chain.graph.labels.exact_weight(arc.label).into(), var)
    }

    /// The variance of one column for each case, whose mean has been found.
    pub fn variances(&mut self, column: usize) -> Result<Vec<Measure>, Error> {
        self.require_whole_plays()?;
        let squares = self.squares(column)?;
        let variance = |(case, &root): (usize, &Id)| {
            let (sum, squares) = (self.sums[column][root as usize], squares[root as usize]);
            Ok(match self.infinity(Arc::plain(root), column, case)? {
                Some(_) => Measure::Known(Quantity::Infinity),
                None => Measure::Variance { sum, squares, mass: self.mass(root) },
            })
        };
        self.chain.graph.roots.iter().enumerate().map(variance).collect()
    }

    /// Fails unless the result is that of one random play, which a law or a variance needs. In a count, each play that
    /// passes is as likely as any other.
    pub fn require_whole_plays(&self) -> Result<(), Error> {
        let graph = self.chain.graph;
        for (case, &root) in graph.roots.iter().enumerate() {
            match self.fates[0].of(root) {
                fate if fate.has(Fate::COUNTLESS) => return Err(Error::Cycle { case, state: self.cycle(root, 0) }),
                fate if !fate.has(Fate::PASSES) => return Err(Error::NothingPasses { case }),
                _ => {}
            }
        }
        if graph.kinds.contains(&Node::Sum) { Err(Error::InseparableSum) } else { Ok(()) }
    }

    /// `None` if the value is finite.
    fn infinity(&self, arc: Arc, column: usize, case: usize) -> Result<Option<Quantity>, Error> {
        let fate = self.fates[column].along(&self.chain, arc);
        let is_unscored = fate.has(Fate::SETTLED | Fate::UNSETTLED) && self.endless.is_none();
        // A strategy that risks such play does not count, whatever it may gain.
        let infinities = self.forfeit.filter(|_| is_unscored).unwrap_or(fate);
        match (infinities.has(Fate::UP), infinities.has(Fate::DOWN)) {
            _ if fate.has(Fate::PAYS_COUNTLESS) => Err(Error::Cycle { case, state: self.cycle(arc.to, column) }),
            _ if !fate.has(Fate::PASSES) && self.chain.graph.shape.kind != Kind::Count => {
                Err(Error::NothingPasses { case })
            }
            (true, true) => Err(Error::OpposedInfinities { case }),
            (true, false) => Ok(Some(Quantity::Infinity)),
            (false, true) => Ok(Some(Quantity::NegativeInfinity)),
            _ if is_unscored => Err(Error::NeedsEndless { case }),
            _ if fate.has(Fate::UNSETTLED) => Err(Error::Unsettled { case }),
            _ => Ok(None),
        }
    }

    /// A state on a cycle of plays that pass, reached from `node`.
    fn cycle(&self, mut node: Id, column: usize) -> Vec<u64> {
        let mut is_cyclic = vec![false; self.chain.graph.len()];
        for component in self.chain.components.iter() {
            if let Component::Cyclic(nodes) = component {
                nodes.iter().for_each(|&node| is_cyclic[node as usize] = true);
            }
        }
        while !is_cyclic[node as usize] {
            let mut targets = self.chain.arcs(node).iter().map(|arc| arc.to);
            node = targets.find(|&to| self.fates[column].of(to).has(Fate::COUNTLESS)).expect("a cycle lies ahead");
        }
        self.chain.graph.key(node).to_vec()
    }
}

#[inline]
fn mass(masses: Option<&[Var]>, node: Id) -> Var {
    masses.map_or(Var::ONE, |masses| masses[node as usize])
}
