//! A model's state machine as native code that implements [`Game`].

use std::sync::Arc;

use foregone_lang::bytecode::{FunctionId, Name};
use foregone_lang::{Datum, Fault, Model, Span};
use foregone_solve::{Budget, Edges, Game, Halt, Move, Node, Shape};

/// What to compile.
#[derive(Clone, Debug)]
pub struct Request {
    pub model: Arc<Model>,
    /// [`Model::main`], or a histogram's.
    pub main: FunctionId,
    pub purpose: Purpose,
    /// The names of the reductions to leave out, from [`REDUCTIONS`].
    pub without: Vec<&'static str>,
    pub budget: Budget,
}

/// The name of every reduction of the state.
pub const REDUCTIONS: &[&str] = &[];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Only the mean is wanted, so the game may have [`Node::Sum`].
    Mean,
    /// The law or the variance of the result.
    Law,
    /// States and options will be shown under the model's own names.
    Strategy,
    /// Every result is a label, whatever its type.
    Labels,
}

#[derive(Clone, Debug)]
pub enum Error {
    /// Something is wrong with the model, whatever the play.
    Fault(Box<Fault>),
    /// These cases share nothing, or cannot be compiled together: compile each alone.
    Unshared,
    /// The [`Budget`] ran out.
    Budget,
}

/// What the rewards of a game stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Results {
    Number,
    Bool,
    /// A tuple of numbers, one per column.
    Tuple,
    /// One column, in which a result is a whole number for [`Native::label`]. Only its law has a meaning.
    Labels,
}

/// Sorts cases, each a value for every argument, into groups that may be compiled together.
pub fn groups(cases: &[Vec<Datum>]) -> Vec<Vec<usize>> {
    (0..cases.len()).map(|case| vec![case]).collect()
}

/// Some cases of a model, compiled. The cases of the [`Game`] are those given to [`Native::compile`].
pub struct Native {}

/// One draw or choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pick {
    /// The call in the model.
    pub span: Span,
    /// The option as the model sees it.
    pub option: Datum,
}

/// A state, or the start of a case, in the model's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// Where the play stands.
    pub span: Span,
    pub variables: Vec<(Name, Datum)>,
    /// For each edge, the picks that it is made of. A forced step has none. An impartial game's variables are
    /// its function's parameters, and `span` is that function's.
    pub edges: Vec<Vec<Pick>>,
}

/// What the compiler did, for `--verbose` and for the message at a limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Each place where states are kept, with the variables that they hold.
    pub sites: Vec<(Span, Vec<Name>)>,
    pub tallies: Vec<Name>,
    /// A sentence for each reduction applied.
    pub reductions: Vec<String>,
    /// Variables that could not be reduced, each with the line that prevented it.
    pub obstacles: Vec<(Name, Span)>,
}

impl Native {
    /// `cases` are one of the [`groups`].
    pub fn compile(_request: &Request, _cases: &[&[Datum]]) -> Result<Self, Error> {
        Err(Error::Fault(Box::new(Fault::new("the compiler is not built yet", Span::default()))))
    }

    /// Builds the game anew after a solver's `Error::Rebuild`. Keys and [`Native::results`] may change.
    pub fn rebuild(&mut self) -> Result<(), Error> {
        Ok(())
    }

    pub fn results(&self) -> Results {
        Results::Number
    }

    /// The result behind a reward under [`Results::Labels`].
    pub fn label(&self, _reward: i64) -> Datum {
        Datum::None
    }

    /// The variables of a state. It is cheap enough for thousands of states.
    pub fn variables(&self, _state: &[u64]) -> Vec<(Name, Datum)> {
        Vec::new()
    }

    pub fn describe(&self, _state: &[u64]) -> Result<Description, Error> {
        Err(Error::Budget)
    }

    /// The fault at the end of a solver's `Error::Fault`, and the picks that lead to it.
    pub fn fault(&self, _case: usize, _play: &[Move]) -> Result<(Fault, Vec<Pick>), Error> {
        Err(Error::Budget)
    }

    pub fn report(&self) -> Report {
        Report::default()
    }
}

impl Game for Native {
    type Scratch = ();

    fn shape(&self) -> Shape {
        unreachable!()
    }

    fn scratch(&self) {}

    fn start(&self, _scratch: &mut (), _case: usize, _out: &mut Edges) -> Result<(), Halt> {
        Err(Halt::Budget)
    }

    fn expand(&self, _scratch: &mut (), _state: &[u64], _out: &mut Edges) -> Result<Node, Halt> {
        Err(Halt::Budget)
    }
}

/// One case of a chance model, compiled to play at random. It also takes continuous draws.
pub struct Simulator {}

/// Why a [`Simulator`] stopped.
#[derive(Clone, Debug)]
pub enum Interruption {
    /// Call [`Simulator::rebuild`] and start again.
    Rebuild,
    Fault(Box<Fault>),
    Budget,
}

impl Simulator {
    pub fn compile(_request: &Request, _case: &[Datum]) -> Result<Self, Error> {
        Err(Error::Fault(Box::new(Fault::new("the compiler is not built yet", Span::default()))))
    }

    pub fn rebuild(&mut self) -> Result<(), Error> {
        Ok(())
    }

    pub fn results(&self) -> Results {
        Results::Number
    }

    pub fn columns(&self) -> usize {
        1
    }

    pub fn label(&self, _result: f64) -> Datum {
        Datum::None
    }

    /// Plays `trials` times, and appends the columns of each play that passes its requirements. The same seed gives
    /// the same plays. Many threads may call it at once.
    pub fn run(&self, _seed: u64, _trials: usize, _out: &mut Vec<f64>) -> Result<(), Interruption> {
        Err(Interruption::Budget)
    }
}
