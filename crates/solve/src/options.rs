//! What to compute, and in which numbers.

use dashu_int::UBig;
use dashu_ratio::RBig;

/// The settings of one run. The default asks for the exact value alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub numbers: Numbers,
    pub method: Method,
    /// Also find the law of the result.
    pub distribution: bool,
    /// Also find the variance of the result.
    pub variance: bool,
    /// What an endless play scores, on top of its rewards.
    pub endless: Option<RBig>,
    /// In an impartial game, the last move loses.
    pub misere: bool,
}

/// The form of every number in an [`Answer`](crate::Answer).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Numbers {
    #[default]
    Exact,
    /// Residues modulo any positive integer.
    Modulo(UBig),
    /// Guaranteed bounds, at most `10^-digits` of the value apart.
    Float { digits: u32 },
}

/// How to solve. It changes the cost, never the value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Auto,
    /// Every reachable state.
    Graph,
    /// Alpha-beta, which hands over to the graph on chance or repetition.
    Search,
}
