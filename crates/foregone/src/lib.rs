//! Exact answers for games and random processes written as ordinary Python.
