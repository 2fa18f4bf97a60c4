//! Constant folding and dead code elimination.
//!
//! Run [`fold_constants`] once overrides have their values, and [`remove_dead_code`] once the entry
//! point returns only the outputs that the next stage reads. The second also removes what the first
//! leaves unused.

mod constants;
mod dead_code;

pub use constants::fold_constants;
pub use dead_code::{Usage, remove_dead_code};
