//! Octal games and graphs with a given number of perfect matchings.
