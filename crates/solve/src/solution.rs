//! Values and best options at any place in a game.

use crate::{Budget, Error, Game, Node, Options, Quantity, Step, Value};

/// A solved game, to be walked from the start of any case.
pub struct Solution<'a, G: Game> {
    _game: &'a G,
}

/// A state, or the start of a case, with its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub node: Node,
    /// The value of the rest of the play, per column, on the scale of [`Answer::values`](crate::Answer::values). It
    /// leaves out the rewards collected so far, and is empty if there is none, as when no play from here passes.
    pub values: Vec<Value>,
    /// In the order of the game's edges.
    pub options: Vec<Choice>,
    /// Under `Max` and `Min`, an option that achieves the value: following these ends the play wherever that is needed.
    /// Under `Each`, an option that counts.
    pub best: Option<usize>,
}

/// One option of a [`Position`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub step: Step,
    /// The state that a [`Step::Goto`] leads to.
    pub state: Vec<u64>,
    pub weight: Quantity,
    /// As the game gave them, but a duel's are halved.
    pub rewards: Vec<Quantity>,
    /// Like [`Position::values`] once this option is taken, its own rewards included.
    pub values: Vec<Value>,
}

impl<'a, G: Game> Solution<'a, G> {
    /// Solves every state that the cases can reach, by the graph method. The game must not be impartial.
    pub fn new(game: &'a G, _cases: usize, _options: &Options, _budget: &Budget) -> Result<Self, Error> {
        Ok(Self { _game: game })
    }

    /// The start of `case`: a forced step.
    pub fn start(&mut self, _case: usize) -> Result<Position, Error> {
        Err(Error::Unsupported("strategies are not built yet"))
    }

    /// `state` is that of a [`Choice`] given earlier.
    pub fn position(&mut self, _state: &[u64]) -> Result<Position, Error> {
        Err(Error::Unsupported("strategies are not built yet"))
    }
}
