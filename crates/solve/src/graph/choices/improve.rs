//! Exact strategy iteration, for one chooser or two, with rewards of either sign.
//!
//! The minimiser improves until it has a best reply; only then does the maximiser improve (Hoffman and Karp). A choice
//! changes only for a strict gain. Two devices deal with endless play:
//!
//! - Where a closed class drifts, the side that suffers may from then on *give up* at its choices, for a payoff that is
//!   larger than any number. Every value is then finite in such terms, which tell the infinities apart.
//! - Endless play without drift is invisible to local comparisons. So a side that has no strict gain looks for a set of
//!   nodes where it can *stall* on equally good options, and would rather do so.

use std::cmp::Ordering;

use foregone_exact::Claim;
use rustc_hash::{FxHashMap, FxHashSet};

use super::convention::{Convention, Loss, better, opponent};
use super::narrow::Narrowed;
use super::standing::{Side, Standing, Worth};
use super::trap::Trap;
use crate::graph::chain::{Chain, Drift, STOP, Strategy};
use crate::graph::{Graph, Id};
use crate::{Error, Node};

pub(super) struct Improver<'a> {
    graph: &'a Graph<'a>,
    nodes: Vec<Id>,
    candidates: Vec<bool>,
    strategy: Strategy,
    convention: Convention,
    /// Where each side may give up, and who does so now.
    may_give_up: FxHashSet<(Id, Loss)>,
    given_up: FxHashMap<Id, Loss>,
    has_stalled: bool,
    /// Whether the convention has had to judge an endless play.
    has_met_unscored: bool,
    _claim: Claim<'a>,
}

/// A candidate option of a node, and how it compares with the node's value.
#[derive(Clone, Copy)]
struct Verdict {
    node: Id,
    index: u32,
    order: Option<Ordering>,
}

impl<'a> Improver<'a> {
    pub fn new(graph: &'a Graph<'a>, narrowed: Narrowed, convention: Convention) -> Result<Self, Error> {
        let Narrowed { strategy, nodes, candidates, .. } = narrowed;
        let options = candidates.iter().filter(|&&is_candidate| is_candidate).count();
        let claim = Claim::new(graph.budget, 100 * graph.len() + 40 * (nodes.len() + options))?;
        let (may_give_up, given_up, has_stalled, has_met_unscored) = Default::default();
        Ok(Self {
            graph,
            nodes,
            candidates,
            strategy,
            convention,
            may_give_up,
            given_up,
            has_stalled,
            has_met_unscored,
            _claim: claim,
        })
    }

    pub fn solve(&mut self) -> Result<Strategy, Error> {
        match self.solve_both_ways() {
            Err(Error::Unsettled { .. }) => self.convention.doubt(self.graph, &self.nodes)?,
            solved => return solved,
        }
        self.solve_both_ways()
    }

    /// Each side's strategy for the case that the convention is against it.
    fn solve_both_ways(&mut self) -> Result<Strategy, Error> {
        let graph = self.graph;
        self.convention.against = Node::Max;
        let mut standing = self.iterate()?;
        let Convention { lone, score, doubtful, .. } = &self.convention;
        if (lone.is_some() || score.is_some()) && doubtful.is_empty() && !standing.meets_infinity() {
            return Ok(self.strategy.clone());
        }
        let roots =
            |standing: &Standing| Vec::from_iter(graph.roots.iter().map(|&root| standing.worths[root as usize]));
        let (lower, strategy) = (roots(&standing), self.strategy.clone());
        self.convention.against = Node::Min;
        self.iterate()?;
        self.evaluate(&mut standing)?;
        let upper = roots(&standing);
        match (standing.first_difference(&lower, &upper)?, self.has_met_unscored, &self.convention.score) {
            (None, ..) => Ok(super::merged(graph, &strategy, &self.strategy)),
            (Some(case), false, _) => Err(Error::OpposedInfinities { case }),
            (Some(case), true, None) => Err(Error::NeedsEndless { case }),
            (Some(case), true, Some(_)) => Err(Error::Unsettled { case }),
        }
    }

    fn iterate(&mut self) -> Result<Standing<'a>, Error> {
        loop {
            let mut standing = Standing::new(self.graph);
            let score = self.evaluate(&mut standing)?;
            let Some(replies) = self.improve(&mut standing, Node::Min)? else { continue };
            if self.stall(&mut standing, Node::Min, &replies, &[], score)? {
                continue;
            }
            let Some(moves) = self.improve(&mut standing, Node::Max)? else { continue };
            self.follow_through(&replies);
            if !self.stall(&mut standing, Node::Max, &moves, &replies, score)? {
                return Ok(standing);
            }
        }
    }

    /// Values the strategies, after giving up wherever they drift. Returns the worth of the score of endless play.
    fn evaluate(&mut self, standing: &mut Standing<'a>) -> Result<Worth, Error> {
        let graph = self.graph;
        standing.against = self.convention.against;
        let score = self.convention.score.as_ref().map_or(Worth::ZERO, |score| standing.finite(score));
        loop {
            let mut strategy = self.strategy.clone();
            self.given_up.keys().for_each(|&node| strategy[node as usize] = STOP);
            let chain = Chain::new(graph, strategy, self.nodes.iter().copied())?;
            let mut fixed: FxHashMap<Id, Worth> =
                self.given_up.iter().map(|(&node, &loss)| (node, standing.worth(loss))).collect();
            let (classes, before) = (chain.closed_classes(), self.given_up.len());
            for (class, drift) in classes.iter().zip(chain.drifts(&classes, 0)?) {
                let loss = self.judge(class, drift)?;
                let worth = loss.map_or(score, |loss| standing.worth(loss));
                fixed.extend(class.iter().map(|&node| (node, worth)));
                let choices = || class.iter().copied().filter(|&node| graph.is_choice(node));
                let stops = || loss.into_iter().flat_map(|loss| choices().map(move |node| (node, loss)));
                self.given_up.extend(stops());
                self.may_give_up.extend(stops());
            }
            if self.given_up.len() == before {
                standing.evaluate(&chain, &fixed)?;
                return Ok(score);
            }
        }
    }

    /// What it is to stay in a closed class, unless that has the score of endless play.
    fn judge(&mut self, class: &[Id], drift: Drift) -> Result<Option<Loss>, Error> {
        Ok(match (drift, self.convention.unscored(class[0])) {
            (Drift::Opposed, _) => Some(Loss::of(self.convention.against)),
            (Drift::Up, _) => Some(Loss::of(Node::Min)),
            (Drift::Down, _) => Some(Loss::of(Node::Max)),
            (_, Some(loss)) => {
                self.has_met_unscored |= !loss.is_forfeit;
                Some(loss)
            }
            (Drift::Settled, None) => None,
            // Rewards that never settle are for a lone chooser to avoid, unless it has sought them.
            (Drift::Unsettled, None) => {
                let loser = self.convention.lone.filter(|_| !self.has_stalled).ok_or(Error::Unsettled { case: 0 })?;
                Some(Loss { loser, is_forfeit: true })
            }
        })
    }

    /// Who has given up at `node`.
    fn loser(&self, node: Id) -> Option<Node> {
        self.given_up.get(&node).map(|loss| loss.loser)
    }

    fn option(&self, verdict: &Verdict) -> Side {
        Side::Option(self.graph.arcs(verdict.node)[verdict.index as usize])
    }

    /// The options that `player` has to judge: its own, and the opponent's where `player` has given up. The minimiser
    /// replies to a fixed strategy, while the maximiser reckons with every reply.
    fn questions(&self, player: Node) -> Vec<Verdict> {
        let mut verdicts = Vec::new();
        for &node in &self.nodes {
            let is_own = self.graph.kind(node) == player;
            if is_own || self.graph.is_choice(node) && self.loser(node) == Some(player) {
                let candidates = (0..).zip(&self.candidates[self.graph.span(node)]).filter(|option| *option.1);
                let may_take =
                    |&(index, _): &(u32, _)| is_own || player == Node::Max || index == self.strategy[node as usize];
                verdicts.extend(candidates.filter(may_take).map(|(index, _)| Verdict { node, index, order: None }));
            }
        }
        verdicts
    }

    /// Makes every strict improvement for `player` that it finds. If there is none, returns the verdicts.
    fn improve(&mut self, standing: &mut Standing, player: Node) -> Result<Option<Vec<Verdict>>, Error> {
        let mut verdicts = self.questions(player);
        let current = |&Verdict { node, order, .. }: &Verdict| match self.given_up.contains_key(&node) {
            true => Side::Node(node),
            false => self.option(&Verdict { node, index: self.strategy[node as usize], order }),
        };
        let mut pairs: Vec<_> = verdicts.iter().map(|verdict| (self.option(verdict), current(verdict))).collect();
        let stoppable: Vec<_> = self.may_give_up.iter().copied().filter(|stop| stop.1.loser == player).collect();
        pairs.extend(stoppable.iter().map(|&(node, loss)| (Side::Fixed(standing.worth(loss)), Side::Node(node))));
        for exactly in [false, true] {
            let mut orders = standing.compare(&pairs, exactly)?.into_iter();
            verdicts.iter_mut().zip(&mut orders).for_each(|(verdict, order)| verdict.order = order);
            let mut has_changed = false;
            for options in verdicts.chunk_by(|a, b| a.node == b.node) {
                has_changed |= self.switch(standing, player, options);
            }
            for (&(node, loss), _) in stoppable.iter().zip(orders).filter(|pair| pair.1 == Some(better(player))) {
                self.given_up.insert(node, loss);
                has_changed = true;
            }
            if has_changed {
                return Ok(None);
            }
        }
        Ok(Some(verdicts))
    }

    /// Acts on the verdicts of one node, and says whether that changed anything.
    fn switch(&mut self, standing: &Standing, player: Node, options: &[Verdict]) -> bool {
        let node = options[0].node;
        let is_gain = |verdict: &&Verdict| verdict.order == Some(better(player));
        if self.graph.kind(node) != player {
            return options.iter().all(|verdict| is_gain(&verdict)) && self.given_up.remove(&node).is_some();
        }
        let rough = |verdict: &Verdict| standing.roughly(self.option(verdict));
        let keep = |best, next| if rough(next).partial_cmp(&rough(best)) == Some(better(player)) { next } else { best };
        match options.iter().filter(is_gain).reduce(keep) {
            Some(best) if self.loser(node) != Some(opponent(player)) => {
                self.strategy[node as usize] = best.index;
                self.given_up.remove(&node);
                true
            }
            _ => false,
        }
    }

    /// Lets `player` stay for ever wherever it can do so at no loss and prefers that. Says whether it did.
    /// If `replies` is empty, the opponent keeps to its strategy; otherwise it may take any option that is as good.
    fn stall(
        &mut self,
        standing: &mut Standing,
        player: Node,
        own: &[Verdict],
        replies: &[Verdict],
        score: Worth,
    ) -> Result<bool, Error> {
        let graph = self.graph;
        let may_pay = |node: &&Id| self.convention.unscored(**node).is_none_or(|loss| loss.loser != player);
        if !self.nodes.iter().any(|node| may_pay(&node)) || own.is_empty() && self.given_up.is_empty() {
            return Ok(false);
        }
        let mut trap = Trap::new(graph, player);
        for &node in self.nodes.iter().filter(may_pay) {
            match self.loser(node) {
                Some(loser) if loser != player => continue,
                None if !graph.is_choice(node) => {
                    (0..graph.span(node).len() as u32).for_each(|index| trap.allow(node, index))
                }
                None if graph.kind(node) != player => trap.allow(node, self.strategy[node as usize]),
                _ => {}
            }
            trap.enter(node);
        }
        for verdict in own.iter().chain(replies) {
            if verdict.order == Some(Ordering::Equal) {
                trap.allow(verdict.node, verdict.index);
            } else if graph.kind(verdict.node) != player && verdict.order == Some(better(player).reverse()) {
                trap.expel(verdict.node);
            }
        }
        // The trap is usually empty before values are looked at, which spares comparing them.
        let stayers = trap.shrink(&self.nodes)?;
        let stalemate = |node: Id| self.convention.unscored(node).map_or(score, |loss| standing.worth(loss));
        let pairs: Vec<_> = stayers.iter().map(|&node| (Side::Fixed(stalemate(node)), Side::Node(node))).collect();
        let orders = stayers.iter().zip(standing.compare(&pairs, true)?);
        orders.filter(|pair| pair.1 != Some(better(player))).for_each(|(&node, _)| trap.expel(node));
        let stayers = trap.shrink(&stayers)?;
        let mut has_changed = false;
        for &node in &stayers {
            has_changed |= self.given_up.remove(&node).is_some();
            if graph.kind(node) == player && !trap.keeps(node, self.strategy[node as usize]) {
                self.strategy[node as usize] = (0..).find(|&index| trap.keeps(node, index)).expect("it can stay");
                has_changed = true;
            }
        }
        if player == Node::Max && !has_changed {
            // A best reply to one strategy may let another stall. The ways out of the trap hold against them all.
            trap.escapes.iter().for_each(|&(node, index)| self.strategy[node as usize] = index);
        }
        self.has_stalled |= has_changed;
        Ok(has_changed)
    }

    /// Where the maximiser has given up, gives the minimiser an option that earns that.
    fn follow_through(&mut self, replies: &[Verdict]) {
        for options in replies.chunk_by(|a, b| a.node == b.node) {
            if self.loser(options[0].node) == Some(Node::Max) {
                let best = options.iter().min_by_key(|verdict| verdict.order).expect("a chunk is not empty");
                self.strategy[best.node as usize] = best.index;
            }
        }
    }
}
