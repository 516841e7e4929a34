//! Values and best options by search, for games too large for a [`Solution`](crate::Solution).

use rustc_hash::{FxHashMap, FxHashSet};

use super::scale::{exact, minus, plus};
use super::valuer::Valuer;
use super::{Stop, on_answer_scale};
use crate::{Budget, Choice, Edges, Error, Game, Node, Numbers, Options, Position, Quantity, Step, Value};

/// A duel or a score game of one column, searched as far as it is asked about.
///
/// Every method gives `None` if it meets chance or repetition: the game then needs a [`Solution`](crate::Solution).
/// An option whose value depends on a fault has no values.
pub struct Search<'a, G: Game> {
    game: &'a G,
    scratch: G::Scratch,
    valuer: Valuer<'a, G>,
    numbers: Numbers,
    case: usize,
    /// The states asked about so far, each with those that its options lead to.
    asked: FxHashMap<Vec<u64>, Vec<Vec<u64>>>,
}

impl<'a, G: Game> Search<'a, G> {
    pub fn new(game: &'a G, options: &Options, budget: &'a Budget) -> Self {
        let (valuer, numbers) = (Valuer::new(game, budget, None), options.numbers.clone());
        Self { game, scratch: game.scratch(), valuer, numbers, case: 0, asked: FxHashMap::default() }
    }

    /// The start of `case`: a forced step. Errors from here on belong to that case.
    pub fn start(&mut self, case: usize) -> Result<Option<Position>, Error> {
        self.case = case;
        let mut edges = Edges::new(self.game.shape());
        self.game.start(&mut self.scratch, case, &mut edges)?;
        let position = self.valuer.case(case).and_then(|value| self.describe(Node::Chance, &edges, value, true));
        position.map(Some).or_else(|stop| stop.outcome(case))
    }

    /// `state` is that of a [`Choice`] with values, given earlier.
    pub fn position(&mut self, state: &[u64]) -> Result<Option<Position>, Error> {
        self.at(state, true)
    }

    /// Like [`Self::position`], but much cheaper: only the best option has values.
    pub fn best(&mut self, state: &[u64]) -> Result<Option<Position>, Error> {
        self.at(state, false)
    }

    fn at(&mut self, state: &[u64], all: bool) -> Result<Option<Position>, Error> {
        // Options that keep the value may still lead round in circles, and only the graph knows which end the play.
        if self.has_come_round(state) {
            return Ok(None);
        }
        let mut edges = Edges::new(self.game.shape());
        let node = self.game.expand(&mut self.scratch, state, &mut edges)?;
        let position = match self.despite_faults(|valuer| valuer.state(state)) {
            Ok(Some(value)) => self.describe(node, &edges, value, all),
            Ok(None) => {
                return Err(Error::Unsupported("the value of this position depends on a play that breaks the rules"));
            }
            Err(stop) => Err(stop),
        };
        let next = edges.iter().filter(|edge| edge.step() == Step::Goto).map(|edge| edge.key().to_vec());
        self.asked.insert(state.to_vec(), next.collect());
        position.map(Some).or_else(|stop| stop.outcome(self.case))
    }

    /// Whether `state` lies on a cycle of the states asked about.
    fn has_come_round(&self, state: &[u64]) -> bool {
        let (mut reached, mut stack) = (FxHashSet::default(), vec![state]);
        while let Some(from) = stack.pop() {
            let next = self.asked.get(from).into_iter().flatten().map(Vec::as_slice);
            stack.extend(next.filter(|&next| reached.insert(next)));
        }
        reached.contains(state)
    }

    fn describe(&mut self, node: Node, edges: &Edges, value: Quantity, all: bool) -> Result<Position, Stop> {
        let mut position = Position { node, values: self.values(Some(value.clone())), options: Vec::new(), best: None };
        for (index, edge) in edges.iter().enumerate() {
            let (step, state) = (edge.step(), edge.key());
            let reward = match step {
                Step::Goto | Step::Return => exact(self.game, edge.reward(0).word()),
                _ => Quantity::Finite(0.into()),
            };
            let found = match step {
                _ if !all && position.best.is_some() => None,
                Step::Return => Some(reward.clone()).filter(|reward| all || *reward == value),
                Step::Goto if all => self.despite_faults(|valuer| plus(valuer.state(state)?, &reward))?,
                Step::Goto => {
                    let rest = minus(value.clone(), &reward)?;
                    (self.despite_faults(|valuer| valuer.has_value(state, &rest))? == Some(true)).then(|| value.clone())
                }
                _ => None,
            };
            if node != Node::Chance && position.best.is_none() && found.as_ref() == Some(&value) {
                position.best = Some(index);
            }
            position.options.push(Choice {
                step,
                state: if step == Step::Goto { state.to_vec() } else { Vec::new() },
                weight: Quantity::Finite(1.into()),
                rewards: vec![on_answer_scale(self.game.shape().kind, reward)],
                plays: None,
                values: self.values(found),
            });
        }
        Ok(position)
    }

    /// `None` if the outcome depends on a fault.
    fn despite_faults<T>(&mut self, ask: impl Fn(&mut Valuer<'a, G>) -> Result<T, Stop>) -> Result<Option<T>, Stop> {
        let mut outcome = ask(&mut self.valuer);
        if matches!(outcome, Err(Stop::Fault(_))) && self.valuer.tolerate_faults() {
            outcome = ask(&mut self.valuer);
        }
        if let Err(Stop::Fault(_)) = outcome { Ok(None) } else { outcome.map(Some) }
    }

    fn values(&self, value: Option<Quantity>) -> Vec<Value> {
        // An option that has no residue is still shown.
        let shown = |value| {
            let value = on_answer_scale(self.game.shape().kind, value);
            Value::new(value.clone(), &self.numbers, self.case).unwrap_or(Value::Exact(value))
        };
        Vec::from_iter(value.map(shown))
    }
}
