//! Exact strategy iteration, for one chooser or two, with rewards of either sign.
//!
//! The minimiser improves until it has a best reply; only then does the maximiser improve (Hoffman and Karp). A choice
//! changes only for a strict gain. Two devices deal with endless play:
//!
//! - Where a closed class drifts, the side that suffers may from then on *give up* at its choices, for the payoff Ω or -Ω.
//!   Every value is then finite in terms of Ω, and its multiple of Ω tells the infinities apart.
//! - Endless play without drift is invisible to local comparisons. So a side that has no strict gain looks for a set of
//!   nodes where it can *stall* on equally good options, and would rather do so.

use std::cmp::Ordering;

use dashu_ratio::RBig;
use foregone_exact::Claim;
use rustc_hash::FxHashMap;

use super::narrow::Narrowed;
use super::standing::{Side, Standing, Worth};
use super::trap::Trap;
use crate::graph::chain::{Chain, Drift, STOP, Strategy};

use crate::graph::{Graph, Id};
use crate::{Error, Node};

/// What an endless play is worth if it does not drift.
pub(super) enum Endless {
    Scores(RBig),
    LostBy(Node),
}

/// How a value compares with a worse one, in the eyes of `player`.
fn better(player: Node) -> Ordering {
    if player == Node::Max { Ordering::Greater } else { Ordering::Less }
}

fn opponent(player: Node) -> Node {
    if player == Node::Max { Node::Min } else { Node::Max }
}

pub(super) struct Improver<'a> {
    graph: &'a Graph<'a>,
    nodes: Vec<Id>,
    candidates: Vec<bool>,
    strategy: Strategy,
    /// The only side that has choices, if there is just one.
    lone: Option<Node>,
    /// Where each side may give up, and who does so now.
    may_give_up: Vec<(Id, Node)>,
    given_up: FxHashMap<Id, Node>,
    has_stalled: bool,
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
    pub fn new(graph: &'a Graph<'a>, narrowed: Narrowed, lone: Option<Node>) -> Result<Self, Error> {
        let Narrowed { strategy, nodes, candidates, .. } = narrowed;
        let options = candidates.iter().filter(|&&is_candidate| is_candidate).count();
        let claim = Claim::new(graph.budget, 60 * graph.len() + 40 * (nodes.len() + options))?;
        let (may_give_up, given_up) = Default::default();
        Ok(Self { graph, nodes, candidates, strategy, lone, may_give_up, given_up, has_stalled: false, _claim: claim })
    }

    /// The nodes in play, and for each arc whether it is.
    pub fn candidates(&self) -> (&[Id], &[bool]) {
        (&self.nodes, &self.candidates)
    }

    pub fn solve(&mut self, endless: Endless) -> Result<Strategy, Error> {
        self.iterate(&endless)?;
        Ok(self.strategy.clone())
    }

    /// For two opponents when endless play has no score: each side's strategy for the case that it loses by it.
    pub fn solve_both_ways(&mut self) -> Result<Strategy, Error> {
        let graph = self.graph;
        let mut standing = self.iterate(&Endless::LostBy(Node::Max))?;
        let (lower, strategy) = (standing.worths.clone(), self.strategy.clone());
        let lower_signs = self.levels(&mut standing, &lower)?;
        self.iterate(&Endless::LostBy(Node::Min))?;
        self.evaluate(&mut standing, &Endless::LostBy(Node::Min))?;
        let upper = standing.worths.clone();
        let upper_signs = self.levels(&mut standing, &upper)?;
        let pairs: Vec<_> =
            graph.roots.iter().map(|&root| (Side::Fixed(lower[root as usize]), Side::Node(root))).collect();
        for (case, order) in standing.compare(&pairs, true)?.into_iter().enumerate() {
            if lower_signs[case] != upper_signs[case] || lower_signs[case].is_eq() && order != Some(Ordering::Equal) {
                return Err(Error::NeedsEndless { case });
            }
        }
        let pick = |node: usize| if graph.kinds[node] == Node::Max { strategy[node] } else { self.strategy[node] };
        Ok((0..graph.len()).map(pick).collect())
    }

    /// For each case, the sign of its multiple of Ω.
    fn levels(&self, standing: &mut Standing, worths: &[Worth]) -> Result<Vec<Ordering>, Error> {
        let levels: Vec<_> = self.graph.roots.iter().map(|&root| worths[root as usize].level).collect();
        Ok(standing.equations.system.signs(&levels, self.graph.budget)?)
    }

    fn iterate(&mut self, endless: &Endless) -> Result<Standing<'a>, Error> {
        loop {
            let mut standing = Standing::new(self.graph);
            let stalemate = self.evaluate(&mut standing, endless)?;
            let Some(replies) = self.improve(&mut standing, Node::Min)? else { continue };
            if self.stall(&mut standing, Node::Min, &replies, &[], stalemate)? {
                continue;
            }
            let Some(moves) = self.improve(&mut standing, Node::Max)? else { continue };
            self.follow_through(&replies);
            if !self.stall(&mut standing, Node::Max, &moves, &replies, stalemate)? {
                return Ok(standing);
            }
        }
    }

    /// Values the strategies, after giving up wherever they drift. Returns the worth of endless play without drift.
    fn evaluate(&mut self, standing: &mut Standing<'a>, endless: &Endless) -> Result<Worth, Error> {
        let graph = self.graph;
        let loss = |standing: &Standing, loser: Node| standing.infinity(better(loser).reverse());
        let stalemate = match endless {
            Endless::Scores(score) => Worth { rest: standing.equations.constant(score), ..Worth::ZERO },
            Endless::LostBy(loser) => loss(standing, *loser),
        };
        loop {
            let mut strategy = self.strategy.clone();
            self.given_up.keys().for_each(|&node| strategy[node as usize] = STOP);
            let chain = Chain::new(graph, strategy, self.nodes.iter().copied())?;
            let mut fixed: FxHashMap<Id, Worth> =
                self.given_up.iter().map(|(&node, &loser)| (node, loss(standing, loser))).collect();
            let (classes, before) = (chain.closed_classes(), self.given_up.len());
            for (class, drift) in classes.iter().zip(chain.drifts(&classes, 0)?) {
                let choices = || class.iter().copied().filter(|&node| graph.is_choice(node));
                let loser = match (drift, endless) {
                    (Drift::Opposed, _) => return Err(Error::OpposedInfinities { case: 0 }),
                    (Drift::Up, _) => Some(Node::Min),
                    (Drift::Down, _) => Some(Node::Max),
                    (_, Endless::LostBy(loser)) => Some(*loser),
                    (Drift::Settled, _) => None,
                    // Rewards that never settle are an error if somebody wants them, and else to be avoided.
                    (Drift::Unsettled, _) if choices().next().is_none() => None,
                    (Drift::Unsettled, _) => {
                        Some(self.lone.filter(|_| !self.has_stalled).ok_or(Error::Unsettled { case: 0 })?)
                    }
                };
                let worth = loser.map_or(stalemate, |loser| loss(standing, loser));
                fixed.extend(class.iter().map(|&node| (node, worth)));
                let stops = || loser.into_iter().flat_map(|loser| choices().map(move |node| (node, loser)));
                self.given_up.extend(stops());
                self.may_give_up.extend(stops());
            }
            if self.given_up.len() == before {
                standing.evaluate(&chain, &fixed)?;
                return Ok(stalemate);
            }
            self.may_give_up.sort_unstable_by_key(|&(node, loser)| (node, loser == Node::Max));
            self.may_give_up.dedup();
        }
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
            if is_own || self.graph.is_choice(node) && self.given_up.get(&node) == Some(&player) {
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
        let stoppable: Vec<Id> = self.may_give_up.iter().filter(|stop| stop.1 == player).map(|stop| stop.0).collect();
        let loss = Side::Fixed(standing.infinity(better(player).reverse()));
        pairs.extend(stoppable.iter().map(|&node| (loss, Side::Node(node))));
        for exactly in [false, true] {
            let mut orders = standing.compare(&pairs, exactly)?.into_iter();
            verdicts.iter_mut().zip(&mut orders).for_each(|(verdict, order)| verdict.order = order);
            let mut has_changed = false;
            for options in verdicts.chunk_by(|a, b| a.node == b.node) {
                has_changed |= self.switch(standing, player, options);
            }
            for (&node, _) in stoppable.iter().zip(orders).filter(|pair| pair.1 == Some(better(player))) {
                self.given_up.insert(node, player);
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
            Some(best) if self.given_up.get(&node) != Some(&opponent(player)) => {
                self.strategy[node as usize] = best.index;
                self.given_up.remove(&node);
                true
            }
            _ => false,
        }
    }

    /// Lets `player` stay for ever wherever it can do so at no loss and prefers `stalemate`. Says whether it did.
    /// If `replies` is empty, the opponent keeps to its strategy; otherwise it may take any option that is as good.
    fn stall(
        &mut self,
        standing: &mut Standing,
        player: Node,
        own: &[Verdict],
        replies: &[Verdict],
        stalemate: Worth,
    ) -> Result<bool, Error> {
        let graph = self.graph;
        if stalemate == standing.infinity(better(player).reverse()) || own.is_empty() && self.given_up.is_empty() {
            return Ok(false);
        }
        let mut trap = Trap::new(graph, player);
        for &node in &self.nodes {
            match self.given_up.get(&node) {
                Some(&loser) if loser != player => continue,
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
        let pairs: Vec<_> = stayers.iter().map(|&node| (Side::Fixed(stalemate), Side::Node(node))).collect();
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
            if self.given_up.get(&options[0].node) == Some(&Node::Max) {
                let best = options.iter().min_by_key(|verdict| verdict.order).expect("a chunk is not empty");
                self.strategy[best.node as usize] = best.index;
            }
        }
    }
}
