//! Fast paths that value states as they meet them, and store no edges.
//!
//! Each handles the usual case in one kind of word-sized number. At anything unusual (a fault, an infinity, a cycle that
//! it cannot close, a total without an inverse, an overflow, bounds too wide) it gives up, and the general method starts.

mod backward;
mod doubles;
mod forward;
mod integers;
mod residues;
mod sweep;
mod tide;

use doubles::Doubles;
use foregone_exact::{Modulus, Stopped};
use integers::Integers;
use residues::Residues;

use crate::{Answer, Budget, Error, Game, Halt, Kind, Method, Numbers, Options, Quantity, Value};

/// Doubles cannot prove more digits than this.
const MOST_DIGITS: u32 = 13;

/// `None` if no fast path finds the answers.
pub(crate) fn solve<G: Game>(
    game: &G,
    cases: usize,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Vec<Answer>>, Error> {
    let shape = game.shape();
    if options.distribution || options.variance || shape.columns != 1 {
        return Ok(None);
    }
    let is_linear = matches!(shape.kind, Kind::Chance | Kind::Count);
    let is_whole = shape.kind == Kind::Count || !shape.chance;
    let goes_forward = is_linear && shape.descending;
    let goes_backward = !shape.rejects || shape.kind == Kind::Count;
    let modulus = match &options.numbers {
        Numbers::Modulo(modulus) => u64::try_from(modulus).ok().and_then(Modulus::new).filter(|_| is_linear),
        _ => None,
    };
    let run = Run { game, cases, numbers: &options.numbers, budget };
    match (modulus, &options.numbers) {
        (Some(modulus), _) => {
            run.both(&Residues::new(game, modulus), goes_forward, goes_backward && Residues::<G>::fits(modulus))
        }
        (_, &Numbers::Float { digits: digits @ ..=MOST_DIGITS }) if shape.chance || is_linear => {
            run.both(&Doubles::new(game, digits), goes_forward, goes_backward)
        }
        _ if is_whole => run.both(&Integers::new(game), goes_forward, goes_backward),
        _ => Ok(None),
    }
}

struct Run<'a, G> {
    game: &'a G,
    cases: usize,
    numbers: &'a Numbers,
    budget: &'a Budget,
}

impl<G: Game> Run<'_, G> {
    fn both<A: forward::Flow + backward::Valuer>(
        &self,
        algebra: &A,
        forward: bool,
        backward: bool,
    ) -> Result<Option<Vec<Answer>>, Error> {
        let mut outcome = match (forward, self.cases) {
            (true, 1) => forward::solve(self, algebra),
            (true, _) => sweep::solve(self, algebra),
            (false, _) => Err(Exit::Unordered),
        };
        if backward && matches!(outcome, Err(Exit::Unordered)) {
            outcome = backward::solve(self, algebra.clone());
        }
        match outcome {
            Ok(answers) => Ok(Some(answers)),
            Err(Exit::Error(error)) => Err(*error),
            Err(_) => Ok(None),
        }
    }

    /// The answer of a case that has neither draws by chance nor endless play.
    fn answer(&self, found: Found, states: u64) -> Result<Answer, Exit> {
        let exact =
            |value: i128| Value::new(Quantity::Finite(value.into()), self.numbers, 0).map_err(|_| Exit::Unusual);
        let is_duel = self.game.shape().kind == Kind::Duel;
        let value = match found {
            Found::Whole(half_points) if is_duel => {
                return Answer::certain_duel(half_points as u8, self.numbers, 0, states).map_err(|_| Exit::Unusual);
            }
            Found::Whole(number) => exact(number)?,
            Found::Value(value) => value,
        };
        Ok(Answer { draw: is_duel.then(|| exact(0)).transpose()?, ..Answer::new(vec![value], Method::Graph, states) })
    }
}

/// The value of a case.
enum Found {
    /// Exactly this, on the game's own scale.
    Whole(i128),
    Value(Value),
}

/// Why a fast path ends without answers.
enum Exit {
    /// The general method has to take over.
    Unusual,
    /// The keys do not suit the forward pass.
    Unordered,
    Error(Box<Error>),
}

impl From<Halt> for Exit {
    #[cold]
    fn from(halt: Halt) -> Self {
        Self::Error(Box::new(halt.into()))
    }
}

impl From<Stopped> for Exit {
    #[cold]
    fn from(_: Stopped) -> Self {
        Halt::Budget.into()
    }
}

impl Exit {
    /// Adds a sample to a limit, and takes back the progress of a path that hands over.
    fn ending(self, budget: &Budget, reported: u64, sample: impl FnOnce() -> Vec<Vec<u64>>) -> Self {
        match self {
            Self::Error(error) => Self::Error(Box::new(error.with_sample(sample))),
            other => {
                budget.remove_states(reported);
                other
            }
        }
    }
}

/// What an algebra has made of the game's handles.
#[derive(Clone)]
struct Handles<T>(rustc_hash::FxHashMap<u64, T>);

impl<T: Copy> Handles<T> {
    fn new() -> Self {
        Self(rustc_hash::FxHashMap::default())
    }

    #[inline(never)]
    fn get<G: Game>(&mut self, game: &G, handle: u64, convert: impl FnOnce(Quantity) -> T) -> T {
        *self.0.entry(handle).or_insert_with(|| convert(game.resolve(handle)))
    }
}
