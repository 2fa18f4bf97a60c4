//! Constant folding and dead code elimination.
