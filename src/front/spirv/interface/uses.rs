//! What an entry point's code touches of its inputs and outputs.

use std::collections::HashSet;

use indexmap::IndexSet;
use rspirv::spirv::{Op, StorageClass};

use crate::{
    Result,
    front::spirv::binary::{Binary, Entry, Id},
};

/// An input or output variable.
#[derive(Clone, Copy)]
pub(in crate::front::spirv) struct Variable {
    pub id: Id,
    /// What it holds, or with `is_per_vertex` what each of its elements does.
    pub ty: Id,
    pub is_output: bool,
    /// Whether it is a tessellation or geometry stage's array over the vertices.
    pub is_per_vertex: bool,
}

#[derive(Default)]
pub(in crate::front::spirv) struct Uses {
    variables: IndexSet<Id>,
    /// Those that are used without an index.
    whole: HashSet<Id>,
    /// For the first and the second index of a pointer: its value, or none if it can be any.
    parts: [HashSet<(Id, Option<u32>)>; 2],
}

impl Uses {
    pub fn of(binary: &Binary, function: Id) -> Result<Self> {
        let mut uses = Self::default();
        for function in binary.reachable([function])? {
            for instruction in binary.function(function)?.instructions() {
                let indices = match instruction.parts() {
                    (Op::AccessChain, [_, indices @ ..]) => indices,
                    _ => &[],
                };
                for id in instruction.ids().filter(|id| binary.globals.contains(id)) {
                    if binary.definition(id)?.op != Op::Variable {
                        continue;
                    }
                    uses.variables.insert(id);
                    uses.whole.extend(indices.is_empty().then_some(id));
                    for (depth, parts) in uses.parts.iter_mut().enumerate() {
                        let index = indices.get(depth);
                        parts.insert((id, index.and_then(|&index| binary.constant_value(index))));
                    }
                }
            }
        }
        Ok(uses)
    }

    /// The inputs that `entry` uses, and all its outputs.
    pub fn interface(&self, binary: &Binary, entry: &Entry) -> Result<Vec<Variable>> {
        let listed = entry.variables.iter().filter(|id| binary.globals.contains(*id));
        let mut interface = Vec::new();
        for id in listed.chain(&self.variables).copied().collect::<IndexSet<Id>>() {
            let (class, ty) = binary.pointer(id)?;
            let is_output = class == StorageClass::Output;
            if is_output || class == StorageClass::Input && self.is_used(id) {
                interface.push(Variable { id, ty, is_output, is_per_vertex: false });
            }
        }
        Ok(interface)
    }

    pub fn is_used(&self, variable: Id) -> bool {
        self.variables.contains(&variable)
    }

    pub fn is_used_whole(&self, variable: Id) -> bool {
        self.whole.contains(&variable)
    }

    /// Whether the code uses `variable`, or with a `member` that member of its block.
    pub(super) fn touch(&self, variable: Id, member: Option<u32>, is_per_vertex: bool) -> bool {
        let parts = &self.parts[usize::from(is_per_vertex)];
        match member {
            Some(_) => [None, member].iter().any(|&part| parts.contains(&(variable, part))),
            None => self.is_used(variable),
        }
    }
}
