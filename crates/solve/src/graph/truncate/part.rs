//! What the explored part of a game proves about the whole.

use dashu_int::UBig;
use dashu_ratio::RBig;
use foregone_exact::Bounds;

use crate::graph::choices::{Decision, decide, merged};
use crate::graph::{Graph, Id, REJECTED, bits_for, explore};
use crate::{
    Answer, Budget, Edges, Error, Game, Halt, Kind, Node, Number, Numbers, Options, Quantity, Shape, Step, Value,
};

/// One case of a game, of which some states are expanded.
pub(super) struct Part<'a, G> {
    pub game: &'a G,
    pub case: usize,
    pub is_expanded: &'a (dyn Fn(&[u64]) -> bool + Sync),
}

/// A part in which every other state ends the play with the result `beyond`, or without one goes on for ever. Its graph
/// has the same nodes either way.
struct Truncated<'a, G> {
    part: &'a Part<'a, G>,
    beyond: Option<i32>,
}

impl<G: Game> Part<'_, G> {
    /// `None` if more states are needed.
    pub fn answer(&self, is_whole: bool, digits: u32, budget: &Budget) -> Result<Option<Answer>, Error> {
        let options = Options { numbers: Numbers::Float { digits: digits + 1 }, ..Options::default() };
        let is_duel = self.game.shape().kind == Kind::Duel;
        let record = |beyond| {
            let (graph, _) = explore::record(&Truncated { part: self, beyond }, 1, budget)?;
            budget.remove_states(graph.added[0]);
            Ok::<_, Error>(graph)
        };
        let under = |graph: &Graph, decision| Ok::<_, Error>(graph.answers_under(decision, &options)?.remove(0));
        let best = |graph: &Graph| under(graph, decide(graph, &graph.roots, &options)?);
        let worst_graph = record(Some(0))?;
        let least = best(&worst_graph)?;
        if is_whole {
            budget.add_states(least.states);
            return Ok(Some(least));
        }
        let best_graph = record(Some(1 + i32::from(is_duel)))?;
        let Some(value) = span(least.values.first(), best(&best_graph)?.values.first())
            .filter(|value| value.is_within(bits_for(digits)))
        else {
            return Ok(None);
        };
        let mut answer =
            Answer::new(vec![Value::Bounds { low: value.low, high: value.high }], least.method, least.states);
        if is_duel || least.endless.is_some() {
            // Each side plays as if the states left out were the worst for it. Then they are reached no more often than
            // the two values differ, whatever the other side does.
            let everywhere: Vec<Id> = (REJECTED + 1..worst_graph.len() as Id).collect();
            let (of_max, of_min) =
                (decide(&worst_graph, &everywhere, &options)?, decide(&best_graph, &everywhere, &options)?);
            let decision = Decision { strategy: merged(&worst_graph, &of_max.strategy, &of_min.strategy), ..of_max };
            let (fewest, most) = (under(&worst_graph, decision.clone())?, under(&record(None)?, decision)?);
            let Some(chance) = span(fewest.draw.or(fewest.endless).as_ref(), most.draw.or(most.endless).as_ref())
            else {
                return Ok(None);
            };
            let is_negligible =
                chance.low.is_zero() && &chance.high * UBig::from(10_u8).pow(digits as usize) < RBig::ONE;
            if !is_negligible && !chance.is_within(bits_for(digits)) {
                return Ok(None);
            }
            let chance = Some(Value::Bounds { low: chance.low, high: chance.high });
            (answer.draw, answer.endless) =
                if is_duel { (chance, None) } else { (None, chance.filter(|_| !is_negligible)) };
        }
        budget.add_states(answer.states);
        Ok(Some(answer))
    }
}

/// From the low end of one value to the high end of another. A missing value is zero.
fn span(least: Option<&Value>, most: Option<&Value>) -> Option<Bounds> {
    let bounds = |value: Option<&Value>| match value {
        Some(Value::Bounds { low, high }) => Some(Bounds { low: low.clone(), high: high.clone() }),
        Some(_) => None,
        None => Some(Bounds::default()),
    };
    Some(Bounds { low: bounds(least)?.low, high: bounds(most)?.high })
}

impl<G: Game> Game for Truncated<'_, G> {
    type Scratch = G::Scratch;

    fn shape(&self) -> Shape {
        self.part.game.shape()
    }

    fn scratch(&self) -> G::Scratch {
        self.part.game.scratch()
    }

    fn start(&self, scratch: &mut G::Scratch, _: usize, out: &mut Edges) -> Result<(), Halt> {
        self.part.game.start(scratch, self.part.case, out)
    }

    fn expand(&self, scratch: &mut G::Scratch, state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        match self.beyond {
            _ if (self.part.is_expanded)(state) => return self.part.game.expand(scratch, state, out),
            Some(result) => out.push(Step::Return, Number::ONE, &[result.into()], &[]),
            None => out.push(Step::Goto, Number::ONE, &[], state),
        }
        Ok(Node::Chance)
    }

    fn resolve(&self, handle: u64) -> Quantity {
        self.part.game.resolve(handle)
    }
}
