//! Which memory outside the invocation a statement writes, and an expression reads.

use naga::{AddressSpace, Expression, Function, ImageClass, Module, Statement, TypeInner};

use crate::{
    intrinsics::{Effects, Intrinsic},
    ir::{self, Global, Value},
};

/// A storage buffer or a texture, or one struct member of a buffer. The elements of an array are
/// not told apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Region {
    /// `None` for a texture that is a parameter, which may be any.
    variable: Option<Global>,
    /// The index of each struct member on the way, outermost first.
    members: Vec<u32>,
}

impl Region {
    /// What `target`, a pointer or a texture, refers to, unless that is the invocation's own memory.
    pub(super) fn of(module: &Module, function: &Function, mut target: Value) -> Option<Self> {
        if let Expression::FunctionArgument(index) = function.expressions[target] {
            // Only `function` and `private` pointers can be arguments.
            let ty = &module.types[function.arguments.get(index as usize)?.ty].inner;
            let is_texture =
                matches!(ty, TypeInner::Image { class: ImageClass::Storage { .. }, .. });
            return is_texture.then(|| Self { variable: None, members: Vec::new() });
        }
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
        Some(Self { variable: Some(variable), members })
    }

    pub(super) fn overlaps(&self, other: &Self, module: &Module) -> bool {
        if self.variable == other.variable {
            return self.members.iter().zip(&other.members).all(|(own, other)| own == other);
        }
        match [self, other].map(|region| region.variable.map(|each| &module.global_variables[each]))
        {
            [Some(own), Some(other)] => own.binding == other.binding,
            either => either.iter().flatten().all(|each| each.space == AddressSpace::Handle),
        }
    }
}

/// The pointer or the texture that `statement` writes to.
pub(super) fn write_target(module: &Module, statement: &Statement) -> Option<Value> {
    match *statement {
        Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => Some(pointer),
        Statement::CooperativeStore { data, .. } => Some(data.pointer),
        Statement::ImageStore { image, .. } | Statement::ImageAtomic { image, .. } => Some(image),
        Statement::Call { ref arguments, .. } => {
            let writes = Intrinsic::called_by(module, statement)?.effects() == Effects::Writes;
            arguments.first().copied().filter(|_| writes)
        }
        _ => None,
    }
}

/// Whether `statement` has an effect outside the invocation.
pub(super) fn has_side_effect(module: &Module, function: &Function, statement: &Statement) -> bool {
    matches!(statement, Statement::DebugPrintf { .. })
        || write_target(module, statement)
            .is_some_and(|to| Region::of(module, function, to).is_some())
}
