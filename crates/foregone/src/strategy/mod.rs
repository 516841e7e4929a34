//! Why a case has its value: its first options, a best play and the whole strategy.

mod dot;
mod guide;
mod line;
mod play;
mod table;

pub(crate) use guide::{Detail, Guide, Place, Progress, Turn};
pub use play::Seat;

use crate::solving::{Job, Setback};
use crate::{Datum, Error, Kind, Method, Model, Number, Question, Run, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Show {
    /// The value of each first option
    Moves,
    /// One best play to the end
    Line,
    /// The best option in every state that best play can meet
    Strategy,
}

/// Who picks an option.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Actor {
    Chance,
    /// One of `PLAYERS`; in an impartial game, `"first"` or `"second"`.
    Player(Datum),
    Maximizer,
    Minimizer,
    Each,
}

/// An option in a state.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// The call that branches, such as `line 12`.
    pub place: String,
    pub actor: Actor,
    pub variables: Vec<(String, Datum)>,
    /// As the model sees it, or a tuple if several draws are made at once. `None` if there is no good one.
    pub option: Option<Datum>,
    pub probability: Option<Number>,
    /// The value of the case if this option is taken. In an impartial game's strategy, the position's nimber.
    pub value: Option<Value>,
    /// The winner if this option is taken.
    pub winner: Option<Datum>,
    /// Among first options: whether this is the one that best play takes.
    pub best: Option<bool>,
}

/// What [`Show`] asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub show: Show,
    pub moves: Vec<Move>,
    /// What the play of [`Show::Line`] returns. `None` if it goes on for ever, or there is no such play.
    pub result: Option<Datum>,
}

impl Job<'_> {
    /// `method` is the one that solved `case`.
    pub(crate) fn show(&self, case: &[Datum], method: Method, show: Show) -> Result<Shown, Error> {
        self.guide(case, method, |guide| {
            let (moves, result) = match show {
                Show::Moves => (guide.first_moves()?, None),
                Show::Line => guide.line()?,
                Show::Strategy => (guide.table()?, None),
            };
            Ok(Shown { show, moves, result })
        })
    }
}

impl Model {
    /// Everybody who can have a choice.
    fn sides(&self) -> Vec<Actor> {
        let rules = &self.rules;
        match rules.kind {
            Kind::Duel => rules.players.clone().map(Actor::Player).into(),
            Kind::Impartial => ["first", "second"].map(|order| Actor::Player(Datum::Str(order.into()))).into(),
            _ => [rules.maximizes.then_some(Actor::Maximizer), rules.minimizes.then_some(Actor::Minimizer)]
                .into_iter()
                .flatten()
                .collect(),
        }
    }

    /// Refuses a model in which nobody has a choice, for `what` needs one.
    pub(crate) fn needs_players(&self, what: &str) -> Result<(), Error> {
        match self.kind() {
            Kind::Chance | Kind::Count => Err(Error::usage(format!("{what} needs a model with a player"))
                .help("players come from `choose`, `maximize`, `minimize` and `@impartial`")),
            _ => Ok(()),
        }
    }

    /// How the one case is best solved. Only a try shows whether search will do, and it never does under chance.
    fn method_for(&self, question: &Question, run: &Run) -> Result<Method, Error> {
        self.check(&question.options)?;
        let may_search = self.has_players() && !self.rules.chance;
        Ok(if may_search { self.solve(question, run)?[0].method } else { Method::Graph })
    }

    pub(crate) fn only_case(&self, what: &str) -> Result<&[Datum], Error> {
        match self.cases().len() {
            1 => Ok(self.cases().get(0)),
            _ => Err(Error::usage(format!("{what} takes one case, not a sweep"))),
        }
    }
}

impl Guide<'_> {
    fn first_moves(&mut self) -> Result<Vec<Move>, Setback> {
        let (progress, Some(turn)) = self.settle(Progress::at(Place::Start), Detail::Values)? else {
            return Ok(Vec::new());
        };
        let mut moves = self.moves(&progress.place, &turn, 0..turn.ways.len())?;
        for (index, (shown, way)) in moves.iter_mut().zip(&turn.ways).enumerate() {
            shown.value = self.total(&progress, way);
            shown.winner = way.winner.clone().or_else(|| self.winner(shown.value.as_ref()?));
            shown.best = (!matches!(turn.actor, Actor::Chance | Actor::Each)).then_some(turn.best == Some(index));
        }
        Ok(moves)
    }

    /// Some ways of a turn, without their values.
    fn moves(&self, place: &Place, turn: &Turn, ways: std::ops::Range<usize>) -> Result<Vec<Move>, Setback> {
        let (wording, probabilities) = (self.wording(place, turn)?, turn.probabilities());
        let place = self.job.model.place(wording.span);
        let shown = |way: usize| Move {
            place: place.clone(),
            actor: turn.actor.clone(),
            variables: wording.variables.clone(),
            option: wording.options.get(way).cloned(),
            probability: probabilities.as_ref().and_then(|all| Number::from_exact(all[way].clone(), self.numbers())),
            value: None,
            winner: None,
            best: None,
        };
        Ok(ways.map(shown).collect())
    }

    /// Who wins a duel without chance that has this value.
    fn winner(&self, value: &Value) -> Option<Datum> {
        let rules = &self.job.model.rules;
        let [score, _] = value.single().filter(|_| rules.kind == Kind::Duel && !rules.chance)?.interval()?;
        Some(if score.is_int() { rules.players[usize::from(score.is_zero())].clone() } else { Datum::None })
    }
}

impl Actor {
    /// `Alice`, `player 0`, `the maximizer`.
    pub(crate) fn name(&self, kind: Kind) -> String {
        match self {
            Self::Player(Datum::Str(order)) if kind == Kind::Impartial => format!("the {order} player"),
            Self::Player(player) => Model::player_name(player),
            Self::Chance => "chance".into(),
            Self::Maximizer => "the maximizer".into(),
            Self::Minimizer => "the minimizer".into(),
            Self::Each => "each".into(),
        }
    }

    /// As in JSON: the player, or the name of the call.
    pub(crate) fn word(&self) -> Result<&Datum, &'static str> {
        match self {
            Self::Player(player) => Ok(player),
            Self::Chance => Err("chance"),
            Self::Maximizer => Err("maximize"),
            Self::Minimizer => Err("minimize"),
            Self::Each => Err("each"),
        }
    }
}
