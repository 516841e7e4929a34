//! What goes in and what comes out.

use dashu_ratio::RBig;

/// The answers of a sweep.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The names of the integer arguments.
    pub arguments: Vec<String>,
    /// In any order.
    pub rows: Vec<Row>,
    /// What to call the first player in a rule, such as `Paul`. Without it, "the first player".
    pub first_player: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// One for each of [`Table::arguments`].
    pub arguments: Vec<i64>,
    /// `None` if the case has no value, or an infinite one.
    pub value: Option<RBig>,
    /// Whether the first player wins, if the case has a winner or is drawn. A rule needs it in every row.
    pub first_wins: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub kind: Kind,
    /// The pattern in words and symbols, on one line.
    pub text: String,
    /// An expression in the arguments, `Fraction` and the names of `math` that gives the value; for a rule, whether the
    /// first player wins.
    pub python: Option<String>,
    /// How far the pattern was checked.
    pub status: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Period,
    Formula,
    Recurrence,
    Rule,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Period => "period",
            Self::Formula => "formula",
            Self::Recurrence => "recurrence",
            Self::Rule => "rule",
        }
    }
}
