//! Two classic problems that have algorithms of their own: the nimbers of [`octal`] games, and graphs with a given
//! number of perfect [`matchings`].

pub mod matchings;
pub mod octal;
