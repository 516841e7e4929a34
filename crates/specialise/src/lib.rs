//! Bytecode to a typed flow graph, by partial evaluation.
