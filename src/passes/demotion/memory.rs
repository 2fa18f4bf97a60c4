//! Which memory outside the invocation a statement writes, and an expression reads.

use naga::{AddressSpace, Expression, Function, Module, Statement, TypeInner};

use crate::ir::{self, Global, Value};

/// A storage buffer or a texture, or one struct member of a buffer. The elements of an array are
/// not told apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Region {
    variable: Global,
    /// The index of each struct member on the way, outermost first.
    members: Vec<u32>,
}

impl Region {
    /// What `target`, a pointer or a texture, refers to, unless that is the invocation's own memory.
    pub(super) fn of(module: &Module, function: &Function, mut target: Value) -> Option<Self> {
        // Only `function` and `private` pointers can be arguments, so the root tells the space.
        let variable = ir::root_global(function, target)?;
        let space = module.global_variables[variable].space;
        if !matches!(space, AddressSpace::Storage { .. } | AddressSpace::Handle) {
            return None;
        }
        let mut members = Vec::new();
        while let Some(base) = ir::access_base(function, target) {
            if let Expression::AccessIndex { index, .. } = function.expressions[target]
                && let Some(ty) = ir::global_part(module, function, base)
                && let TypeInner::Struct { .. } = module.types[ty].inner
            {
                members.push(index);
            }
            target = base;
        }
        members.reverse();
        Some(Self { variable, members })
    }

    pub(super) fn overlaps(&self, other: &Self, module: &Module) -> bool {
        if self.variable == other.variable {
            return self.members.iter().zip(&other.members).all(|(own, other)| own == other);
        }
        let binding = |region: &Self| module.global_variables[region.variable].binding;
        binding(self) == binding(other)
    }
}

/// The pointer or the texture that `statement` writes to.
pub(super) fn write_target(statement: &Statement) -> Option<Value> {
    match *statement {
        Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => Some(pointer),
        Statement::CooperativeStore { data, .. } => Some(data.pointer),
        Statement::ImageStore { image, .. } | Statement::ImageAtomic { image, .. } => Some(image),
        _ => None,
    }
}

/// Whether `statement` has an effect outside the invocation.
pub(super) fn has_side_effect(module: &Module, function: &Function, statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::ImageStore { .. } | Statement::ImageAtomic { .. } | Statement::DebugPrintf { .. }
    ) || write_target(statement).is_some_and(|to| Region::of(module, function, to).is_some())
}
