//! A state machine to native code that implements Game.
