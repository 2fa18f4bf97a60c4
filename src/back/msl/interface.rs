//! naga's MSL writer takes an entry point's structs apart by itself, so most need no wrapper.

use naga::{Binding, BuiltIn, Interpolation, Module, StructMember};

use crate::ir::types;

/// Whether the entry point takes a struct with a member that the writer would misname.
pub(super) fn needs_wrapper(module: &Module) -> bool {
    let arguments = &module.entry_points[0].function.arguments;
    arguments.iter().flat_map(|each| types::members(&module.types[each.ty].inner)).any(is_misnamed)
}

fn is_misnamed(member: &StructMember) -> bool {
    matches!(
        member.binding,
        // Read under the name of the whole argument.
        Some(Binding::Location { interpolation: Some(Interpolation::PerVertex), .. })
            // Declared among the varyings, and read as if it were an argument.
            | Some(Binding::BuiltIn(BuiltIn::Barycentric { .. }))
    )
}
