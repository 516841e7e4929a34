//! A solved case that can be walked, the same way whichever solver is behind it.

use dashu_ratio::RBig;
use foregone_jit::{Native, Purpose, Results};
use foregone_lang::Span;
use foregone_solve::{Impartial, Node, Part, Position, Quantity, Search, Solution, Step, Verdict};
use rustc_hash::FxHashSet;

use super::Actor;
use crate::solving::{Job, Setback};
use crate::{Datum, Error, Kind, Method, Number, Numbers, Value};

pub struct Guide<'a> {
    pub job: &'a Job<'a>,
    pub game: &'a Native,
    oracle: Oracle<'a>,
}

enum Oracle<'a> {
    Graph(Box<Solution<'a, Native>>),
    Search(Box<Search<'a, Native>>),
    Impartial(Box<Impartial<'a, Native>>),
}

/// Where a play stands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Start,
    State(Vec<u64>),
    /// A position of an impartial game.
    Sum {
        parts: Vec<Part>,
        first_to_move: bool,
    },
    End,
    Rejected,
    /// The play breaks the rules, on a line that the solver had no need to look at.
    Fault,
}

/// What happens at a [`Place`] that does not end the play.
pub struct Turn {
    pub actor: Actor,
    pub ways: Vec<Way>,
    pub best: Option<usize>,
    /// Of the rest of the play.
    pub value: Option<Value>,
    /// In an impartial game.
    pub winner: Option<Datum>,
}

/// One option of a [`Turn`].
pub struct Way {
    pub to: Place,
    pub weight: RBig,
    pub rewards: Vec<Quantity>,
    /// Of the rest of the play, this option's rewards included.
    pub value: Option<Value>,
    /// In a count, the plays that go this way and count.
    pub plays: Option<Number>,
    /// In an impartial game, the winner after it.
    pub winner: Option<Datum>,
    /// In an impartial game, the part that is moved in, and the parts that replace it.
    pub change: Option<(Part, Vec<Part>)>,
}

/// Whether a [`Turn`] needs its values, which may cost far more than its best option.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Best,
    Values,
}

/// A place and the rewards collected on the way to it.
#[derive(Clone, Debug)]
pub struct Progress {
    pub place: Place,
    pub rewards: Vec<Quantity>,
}

/// A [`Turn`] in the model's words.
pub struct Wording {
    /// The call that branches.
    pub span: Span,
    pub variables: Vec<(String, Datum)>,
    /// One for each way.
    pub options: Vec<Datum>,
}

impl Job<'_> {
    /// Solves `case` by `method`, and calls `walk` on it.
    pub(crate) fn guide<T>(
        &self,
        case: &[Datum],
        method: Method,
        mut walk: impl FnMut(&mut Guide) -> Result<T, Setback>,
    ) -> Result<T, Error> {
        let walked = self.with_game(Purpose::Strategy, &[case], |game| {
            let (options, budget) = (&self.question.options, self.run.budget());
            let oracle = match (self.model.kind(), method) {
                (Kind::Impartial, _) => Oracle::Impartial(Box::new(Impartial::new(game, options.misere, budget))),
                (_, Method::Search) => Oracle::Search(Box::new(Search::new(game, options, budget))),
                _ => self.graph(game)?,
            };
            walk(&mut Guide { job: self, game, oracle })
        })?;
        Ok(walked.expect("one case needs nothing to share with"))
    }

    fn graph<'a>(&'a self, game: &'a Native) -> Result<Oracle<'a>, Setback> {
        let mut options = self.options_for(game, &self.question.options)?;
        (options.distribution, options.variance) = (false, false);
        Ok(Oracle::Graph(Box::new(Solution::new(game, 1, &options, self.run.budget())?)))
    }
}

impl Place {
    pub fn is_final(&self) -> bool {
        matches!(self, Self::End | Self::Rejected | Self::Fault)
    }
}

impl Turn {
    pub fn is_forced(&self) -> bool {
        self.actor == Actor::Chance && self.ways.len() == 1
    }

    /// The probability of each way, if chance picks it.
    pub fn probabilities(&self) -> Option<Vec<RBig>> {
        let total = self.ways.iter().fold(RBig::ZERO, |total, way| total + &way.weight);
        (self.actor == Actor::Chance).then(|| self.ways.iter().map(|way| &way.weight / &total).collect())
    }

    /// The ways that best play can take.
    pub fn followed(&self) -> std::ops::Range<usize> {
        match (&self.actor, self.best) {
            (Actor::Chance, _) => 0..self.ways.len(),
            (_, best) => best.map_or(0..0, |best| best..best + 1),
        }
    }
}

impl Progress {
    pub fn at(place: Place) -> Self {
        Self { place, rewards: Vec::new() }
    }

    pub fn after(&self, way: &Way) -> Self {
        let mut rewards = way.rewards.clone();
        for (reward, earlier) in rewards.iter_mut().zip(&self.rewards) {
            match (&mut *reward, earlier) {
                (Quantity::Finite(reward), Quantity::Finite(earlier)) => *reward += earlier,
                (Quantity::Finite(_), infinity) => *reward = infinity.clone(),
                _ => {}
            }
        }
        Self { place: way.to.clone(), rewards }
    }
}

impl Guide<'_> {
    pub fn numbers(&self) -> &Numbers {
        &self.job.question.options.numbers
    }

    /// `place` is not final.
    pub fn turn(&mut self, place: &Place, detail: Detail) -> Result<Turn, Setback> {
        self.job.run.check()?;
        let position = match (&mut self.oracle, place) {
            (Oracle::Impartial(_), _) => return self.impartial_turn(place),
            (Oracle::Graph(graph), Place::State(state)) if detail == Detail::Best => Some(graph.best(state)?),
            (Oracle::Graph(graph), Place::State(state)) => Some(graph.position(state)?),
            (Oracle::Graph(graph), _) => Some(graph.start(0)?),
            (Oracle::Search(search), Place::State(state)) if detail == Detail::Best => search.best(state)?,
            (Oracle::Search(search), Place::State(state)) => search.position(state)?,
            (Oracle::Search(search), _) => search.start(0)?,
        };
        let Some(Position { node, values, options, best }) = position else {
            self.oracle = self.job.graph(self.game)?;
            return self.turn(place, detail);
        };
        let results = self.game.results();
        let value = |columns: Vec<_>| {
            let meaningful = !columns.is_empty() && results != Results::Labels;
            Value::new(columns, results == Results::Tuple, self.numbers()).filter(|_| meaningful)
        };
        let ways = options.into_iter().map(|choice| Way {
            to: match choice.step {
                Step::Goto | Step::Part => Place::State(choice.state),
                Step::Return => Place::End,
                Step::Reject => Place::Rejected,
                Step::Fault => Place::Fault,
            },
            weight: if let Quantity::Finite(weight) = choice.weight { weight } else { RBig::ONE },
            rewards: choice.rewards,
            value: value(choice.values),
            plays: choice.plays.map(|plays| Number::new(plays, self.numbers())),
            winner: None,
            change: None,
        });
        let actor = match (node, self.job.model.kind()) {
            (Node::Max, Kind::Duel) => Actor::Player(self.job.model.rules.players[0].clone()),
            (Node::Min, Kind::Duel) => Actor::Player(self.job.model.rules.players[1].clone()),
            (Node::Max, _) => Actor::Maximizer,
            (Node::Min, _) => Actor::Minimizer,
            (Node::Each, _) => Actor::Each,
            (Node::Chance, _) => Actor::Chance,
            (Node::Sum | Node::Mex, _) => return Err(foregone_solve::Error::InseparableSum.into()),
        };
        Ok(Turn { actor, ways: ways.collect(), best, value: value(values), winner: None })
    }

    fn impartial_turn(&mut self, place: &Place) -> Result<Turn, Setback> {
        let Oracle::Impartial(solver) = &mut self.oracle else { unreachable!("the caller matched it") };
        let numbers = &self.job.question.options.numbers;
        let player = |first| Datum::Str(if first { "first" } else { "second" }.into());
        let nimber = |verdict: Verdict| Some(Value::Single(Number::from_exact(verdict.nimber?.into(), numbers)?));
        let way = |mut parts: Vec<Part>, verdict: Verdict, first_to_move, change| {
            parts.sort_by(|a, b| a.state.cmp(&b.state));
            let (value, winner) = (nimber(verdict), Some(player(verdict.mover_wins == first_to_move)));
            let to = Place::Sum { parts, first_to_move };
            Way { to, weight: RBig::ONE, rewards: Vec::new(), value, plays: None, winner, change }
        };
        let Place::Sum { parts, first_to_move } = place else {
            let parts = solver.start(0)?;
            let verdict = solver.verdict(&parts)?;
            let ways = vec![way(parts, verdict, true, None)];
            return Ok(Turn { actor: Actor::Chance, ways, best: None, value: None, winner: None });
        };
        let (verdict, moves) = (solver.verdict(parts)?, solver.moves(parts)?);
        // Any move will do for a player who has lost.
        let best = moves.iter().position(|option| !option.verdict.mover_wins).or((!moves.is_empty()).then_some(0));
        let ways = moves.into_iter().map(|option| {
            way(option.apply(parts), option.verdict, !first_to_move, Some((parts[option.part].clone(), option.leaves)))
        });
        let winner = Some(player(verdict.mover_wins == *first_to_move));
        Ok(Turn {
            actor: Actor::Player(player(*first_to_move)),
            ways: ways.collect(),
            best,
            value: nimber(verdict),
            winner,
        })
    }

    /// Takes forced steps as far as they go. The turn is `None` at a final place, or in a loop of forced steps.
    pub fn settle(&mut self, mut progress: Progress, detail: Detail) -> Result<(Progress, Option<Turn>), Setback> {
        let mut seen = FxHashSet::default();
        while !progress.place.is_final() && seen.insert(progress.place.clone()) {
            let turn = self.turn(&progress.place, Detail::Best)?;
            if !turn.is_forced() {
                let turn = if detail == Detail::Best { turn } else { self.turn(&progress.place, detail)? };
                return Ok((progress, Some(turn)));
            }
            progress = progress.after(&turn.ways[0]);
        }
        Ok((progress, None))
    }

    /// The value of the whole play, if `way` is taken after `progress`.
    pub fn total(&self, progress: &Progress, way: &Way) -> Option<Value> {
        let mut value = way.value.clone()?;
        for (number, earlier) in value.numbers_mut().iter_mut().zip(&progress.rewards) {
            let earlier = match earlier {
                Quantity::Finite(reward) if reward.is_zero() => continue,
                Quantity::Finite(reward) => {
                    let plays =
                        if self.job.model.kind() == Kind::Count { way.plays.as_ref()?.finite()? } else { RBig::ONE };
                    Number::from_exact(reward * plays, self.numbers())?
                }
                infinity => Number::Infinity { negative: *infinity == Quantity::NegativeInfinity },
            };
            *number = number.plus(&earlier, self.numbers());
        }
        Some(value)
    }

    /// The result of a play that has ended, or whose `turn` has no options. `None` if it has no result.
    pub fn result(&self, progress: &Progress, turn: Option<&Turn>) -> Option<Datum> {
        let players = &self.job.model.rules.players;
        match turn {
            None if progress.place == Place::End => self.job.result(self.game, progress.rewards.clone()),
            None => None,
            Some(turn) => match &turn.actor {
                _ if turn.winner.is_some() => turn.winner.clone(),
                Actor::Player(player) => Some(players[usize::from(*player == players[0])].clone()),
                Actor::Maximizer | Actor::Minimizer => {
                    Some(Datum::Infinity { negative: turn.actor == Actor::Maximizer })
                }
                Actor::Chance | Actor::Each => None,
            },
        }
    }

    pub fn wording(&self, place: &Place, turn: &Turn) -> Result<Wording, Setback> {
        let entry = self.job.model.rules.span;
        match place {
            Place::State(state) => {
                let description = self.game.describe(state)?;
                let span = description.edges.iter().flatten().next().map_or(description.span, |pick| pick.span);
                let options = description.edges.into_iter().map(|mut picks| match picks.len() {
                    1 => picks.remove(0).option,
                    _ => Datum::Tuple(picks.into_iter().map(|pick| pick.option).collect()),
                });
                let variables = description.variables.into_iter().map(|(name, value)| (name.to_string(), value));
                Ok(Wording { span, variables: variables.collect(), options: options.collect() })
            }
            Place::Sum { parts, .. } => {
                let options = turn.ways.iter().flat_map(|way| &way.change).map(|(part, leaves)| {
                    let part = Part { copies: 1, ..part.clone() };
                    Datum::Other(format!("{} -> {}", self.sum(&[part]), self.sum(leaves)))
                });
                let variables = vec![("position".to_owned(), Datum::Other(self.sum(parts)))];
                Ok(Wording { span: entry, variables, options: options.collect() })
            }
            _ => Ok(Wording { span: entry, variables: Vec::new(), options: Vec::new() }),
        }
    }

    /// `2 * row(3) + row(5)`, as the model would write it.
    pub fn sum(&self, parts: &[Part]) -> String {
        let terms = parts.iter().map(|part| {
            let call = self.game.call(&part.state);
            if part.copies == 1 { call } else { format!("{} * {call}", part.copies) }
        });
        if parts.is_empty() { "0".to_owned() } else { terms.collect::<Vec<_>>().join(" + ") }
    }
}
