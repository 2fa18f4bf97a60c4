//! User passes.
