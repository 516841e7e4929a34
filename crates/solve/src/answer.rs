//! What a run finds.

use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::{Error, Method, Numbers, Quantity};

/// The solution of one case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// One value per column. A duel's is the first player's score, from 0 to 1. An impartial game has its nimber, or
    /// nothing under misère play.
    pub values: Vec<Value>,
    /// For a duel without chance or with the value 0 or 1, and for an impartial game.
    pub winner: Option<Winner>,
    /// For a duel: the probability of a draw, endless play included. If states were left out and none of the others
    /// leads to a draw, its bounds run from zero to less than `10^-digits`.
    pub draw: Option<Value>,
    /// The probability of endless play, if it is above zero and the game is no duel.
    pub endless: Option<Value>,
    pub distribution: Option<Distribution>,
    /// One variance per column.
    pub variance: Option<Vec<Value>>,
    /// [`Method::Graph`] or [`Method::Search`].
    pub method: Method,
    /// The states that this case added to those of the cases before it.
    pub states: u64,
    /// The ends of plays that a search looked at.
    pub leaves: Option<u64>,
}

impl Answer {
    /// An answer with nothing but its values.
    pub fn new(values: Vec<Value>, method: Method, states: u64) -> Self {
        Self {
            values,
            winner: None,
            draw: None,
            endless: None,
            distribution: None,
            variance: None,
            method,
            states,
            leaves: None,
        }
    }

    /// The graph method's answer to a duel that is sure to end with so many half points for the first player.
    pub(crate) fn certain_duel(half_points: u8, numbers: &Numbers, case: usize, states: u64) -> Result<Self, Error> {
        let value =
            |halves: u8| Value::new(Quantity::Finite(RBig::from_parts(halves.into(), 2_u8.into())), numbers, case);
        let winner = [Winner::Second, Winner::Nobody, Winner::First][usize::from(half_points)];
        let answer = Self::new(vec![value(half_points)?], Method::Graph, states);
        Ok(Self { winner: Some(winner), draw: Some(value(2 * (half_points % 2))?), ..answer })
    }

    /// Cuts the bounds of a value that is a probability down to what it can be.
    pub(crate) fn clamp_probability(&mut self) {
        if let [Value::Bounds { high, .. }] = &mut self.values[..]
            && *high > RBig::ONE
        {
            *high = RBig::ONE;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    /// The maximiser of a duel, or the player to move in an impartial game.
    First,
    Second,
    /// A draw.
    Nobody,
}

/// A number, in the form that [`Numbers`] asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Also the form of an infinity under [`Numbers::Float`].
    Exact(Quantity),
    Residue(UBig),
    /// The true value lies from `low` to `high`, which are at most a quarter of the allowed width apart: that leaves room
    /// to round them outwards to decimals. If it is zero, so are both.
    Bounds {
        low: RBig,
        high: RBig,
    },
}

impl Value {
    /// Puts an exact number in the form of `numbers`.
    ///
    /// # Errors
    /// [`Error::NoResidue`], for `case`, if the number is infinite or its denominator has no inverse.
    pub fn new(exact: Quantity, numbers: &Numbers, case: usize) -> Result<Self, Error> {
        match (exact, numbers) {
            (Quantity::Finite(value), Numbers::Float { .. }) => Ok(Self::Bounds { low: value.clone(), high: value }),
            (Quantity::Finite(value), Numbers::Modulo(modulus)) => foregone_exact::residue(&value, modulus)
                .map(Self::Residue)
                .ok_or(Error::NoResidue { case, value: Quantity::Finite(value) }),
            (value, Numbers::Modulo(_)) => Err(Error::NoResidue { case, value }),
            (value, _) => Ok(Self::Exact(value)),
        }
    }
}

/// The law of the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distribution {
    /// Each result, with one entry per column, and its probability, in order of result. A duel's results are 0, 1/2 and 1.
    pub outcomes: Vec<(Vec<Quantity>, Value)>,
    /// The probability left unlisted: below 1e-9, apart from endless plays that have no score.
    pub rest: Value,
}
