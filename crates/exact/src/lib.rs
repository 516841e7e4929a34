//! Exact and bounded arithmetic at word speed.
