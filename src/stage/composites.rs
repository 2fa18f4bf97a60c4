//! Assembles a declared value from its leaves, and splits one into them.
//!
//! Both walk a type in the order in which [`Interface`](super::Interface) lists its leaves.

use naga::{ArraySize, Binding, Handle, Interpolation, Type, TypeInner};

use crate::ir::{Builder, Value, types};

/// The direct parts of a composite: each one's type, and its binding if that decides its leaves.
type Parts = Vec<(Handle<Type>, Option<Binding>)>;

/// What a value of `ty` splits into, or `None` if it is a leaf.
fn parts(b: &Builder<'_>, ty: Handle<Type>, binding: Option<&Binding>) -> Option<Parts> {
    if let Some(Binding::BuiltIn(_)) = binding {
        return None;
    }
    b.with_module(|module| match module.types[ty].inner {
        TypeInner::Struct { ref members, .. } => Some(
            members
                .iter()
                .map(|member| (member.ty, binding.or(member.binding.as_ref()).cloned()))
                .collect(),
        ),
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            Some(vec![(base, binding.cloned()); length.get() as usize])
        }
        TypeInner::Matrix { columns, rows, scalar } => {
            let column = types::intern(module, TypeInner::Vector { size: rows, scalar });
            Some(vec![(column, binding.cloned()); columns as usize])
        }
        _ => None,
    })
}

/// The value of an input, built from as many of `leaves` as it takes.
pub(super) fn assemble(
    b: &Builder<'_>,
    ty: Handle<Type>,
    binding: Option<&Binding>,
    leaves: &mut std::slice::Iter<'_, Value>,
) -> Option<Value> {
    let Some(parts) = parts(b, ty, binding) else { return leaves.next().copied() };
    let components = match binding {
        Some(Binding::Location { interpolation: Some(Interpolation::PerVertex), .. }) => {
            // Each leaf is an array over the vertices, and so is the value: the two are transposed.
            let start = leaves.clone();
            let vertices = (0..).zip(&parts).map(|(vertex, &(ty, _))| {
                *leaves = start.clone();
                assemble_vertex(b, ty, vertex, leaves)
            });
            vertices.collect::<Option<_>>()
        }
        _ => parts.iter().map(|(ty, binding)| assemble(b, *ty, binding.as_ref(), leaves)).collect(),
    };
    Some(b.compose(ty, components?))
}

fn assemble_vertex(
    b: &Builder<'_>,
    ty: Handle<Type>,
    vertex: u32,
    leaves: &mut std::slice::Iter<'_, Value>,
) -> Option<Value> {
    let Some(parts) = parts(b, ty, None) else { return Some(b.field(*leaves.next()?, vertex)) };
    let components = parts.iter().map(|&(ty, _)| assemble_vertex(b, ty, vertex, leaves));
    Some(b.compose(ty, components.collect::<Option<_>>()?))
}

/// An entry point's result.
pub(super) enum Returned {
    Whole(Value),
    /// The members of a struct that was only made to be returned.
    Members(Vec<Value>),
}

/// Appends the leaves of an output to `leaves`.
pub(super) fn disassemble(
    b: &Builder<'_>,
    returned: Returned,
    ty: Handle<Type>,
    binding: Option<&Binding>,
    leaves: &mut Vec<Value>,
) {
    let parts = parts(b, ty, binding);
    let values = match (returned, &parts) {
        (Returned::Members(members), _) => members,
        (Returned::Whole(value), None) => return leaves.push(value),
        (Returned::Whole(base), Some(parts)) => {
            (0..parts.len() as u32).map(|index| b.field(base, index)).collect()
        }
    };
    for (value, (ty, binding)) in values.into_iter().zip(parts.into_iter().flatten()) {
        disassemble(b, Returned::Whole(value), ty, binding.as_ref(), leaves);
    }
}
