//! What naga lacks for writing passes: a builder, a rewriter and a walker.
//!
//! - [`walk`] knows where every handle sits in an expression or statement. Nothing else does.
//! - [`Builder`] writes new code, and manages `Emit` statements and spans.
//! - [`rewrite()`] rebuilds a function through a [`Builder`], with a pass's [`Rules`] deciding what
//!   each expression and statement becomes.
//! - [`extract()`] copies one entry point and what it reaches into a module of its own.
//! - [`validate()`] is naga's validator, with the check of operand scope that it leaves out.

mod builder;
mod extract;
mod functions;
mod link;
mod operations;
mod rewrite;
mod specialize;
pub mod types;
mod typing;
mod validate;
pub mod walk;

pub use builder::{Builder, Operand, Scope};
pub use extract::extract;
pub use functions::{
    FunctionId, access_base, access_root, binding_array_access, constant_integer, constant_scalar,
    expressions, functions, functions_mut, global_part, is_runtime_array, only_entry_point,
    root_global, stage_name,
};
pub(crate) use link::link;
pub use rewrite::{Rules, copy_body, rewrite, rewrite_where};
pub(crate) use specialize::{Unpassable, specialize_calls};
pub use typing::TypeCache;
pub use validate::validate;
pub(crate) use validate::{UnemittedFields, check_assumptions, check_scopes};

/// An expression of the function at hand.
pub type Value = naga::Handle<naga::Expression>;

/// A global variable of the module at hand.
pub type Global = naga::Handle<naga::GlobalVariable>;
