//! A flow graph to a state machine with small states.
