//! In its own entry points, naga has invocation 0 zero the workgroup's memory, and launch a task's
//! meshes. If the invocation's index is a struct's member, naga reads it under the member's name,
//! though it gives the argument another whenever anything else has that name.

use naga::{Binding, BuiltIn, Module, StructMember, TypeInner};

use crate::ir::types::{self, members};
use crate::limits::names;

/// Gives the member a name that nothing else has.
///
/// ```wgsl
/// struct In { @builtin(local_invocation_index) index: u32 }       // before
/// struct In { @builtin(local_invocation_index) laneIndex: u32 }   // after
/// ```
pub(super) fn rename(module: &mut Module) {
    let entry_point = &module.entry_points[0];
    let is_index = |member: &StructMember| {
        member.binding == Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex))
    };
    let holder = entry_point.function.arguments.iter().find_map(|argument| {
        let position = members(&module.types[argument.ty].inner).iter().position(is_index)?;
        Some((argument.ty, position))
    });
    let Some((ty, position)) = holder else { return };

    let mut inner = module.types[ty].inner.clone();
    if let TypeInner::Struct { members, .. } = &mut inner {
        members[position].name = Some(unused_name(module));
    }
    types::reshape(module, ty, inner);
}

/// naga changes the digits and underscores around a name, so none may even contain this one.
fn unused_name(module: &Module) -> String {
    const STEM: &str = "laneIndex";
    let longest_clash =
        names::all(module).filter(|name| name.contains(STEM)).map(String::len).max();
    format!("{STEM:X<0$}", longest_clash.map_or(0, |length| length + 1))
}
