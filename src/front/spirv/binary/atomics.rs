//! Finds the variables that atomic operations point into.

use indexmap::IndexMap;
use rspirv::spirv::Op;

use super::{Binary, Id, Type};
use crate::Result;

/// What a variable's atomic operations point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::front::spirv) enum Atomics {
    /// Only scalars of their own.
    Scalars,
    /// Also components of vectors or matrices.
    InVectors,
}

impl Binary {
    /// The variables that have atomic operations, other than images.
    pub fn atomic_variables(&self) -> Result<IndexMap<Id, Atomics>> {
        let mut variables = IndexMap::new();
        for atomic in self.instructions().filter(|instruction| instruction.is_atomic()) {
            let place = self.place(atomic.operand(0)?)?;
            if self.definition(place.root)?.op != Op::Variable {
                continue;
            }
            let atomics = variables.entry(place.root).or_insert(Atomics::Scalars);
            let mut ty = self.pointee(place.root)?;
            for index in place.indices {
                let member = self.constant_value(index).unwrap_or(0) as usize;
                match self.ty(ty)? {
                    Type::Array { element, .. } => ty = element,
                    Type::Struct(members) => ty = members.get(member).copied().unwrap_or(ty),
                    _ => *atomics = Atomics::InVectors,
                }
            }
        }
        Ok(variables)
    }
}
