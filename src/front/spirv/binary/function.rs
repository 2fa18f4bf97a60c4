//! Functions and their blocks.

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::{Binary, Id, Instruction, NO_ID};
use crate::Result;

#[derive(Clone, Default)]
pub(in crate::front::spirv) struct Function {
    /// The type that it returns.
    pub result: Id,
    pub parameters: Vec<Instruction>,
    pub variables: Vec<Instruction>,
    pub blocks: Vec<Block>,
}

#[derive(Clone)]
pub(in crate::front::spirv) struct Block {
    pub label: Id,
    pub body: Vec<Instruction>,
    /// What the block is the header of.
    pub merge: Option<Merge>,
    pub exit: Instruction,
}

#[derive(Clone, Copy)]
pub(in crate::front::spirv) enum Merge {
    Selection { merge: Id },
    Loop { merge: Id, continuing: Id },
}

impl Function {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let blocks = self.blocks.iter().flat_map(|block| block.body.iter().chain([&block.exit]));
        self.parameters.iter().chain(&self.variables).chain(blocks)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        let blocks = self.blocks.iter_mut();
        let blocks = blocks.flat_map(|block| block.body.iter_mut().chain([&mut block.exit]));
        self.parameters.iter_mut().chain(&mut self.variables).chain(blocks)
    }
}

impl Block {
    /// A block that only goes on to `target`.
    pub fn jump(label: Id, target: Id) -> Self {
        let exit = Instruction::effect(Op::Branch, &[target]);
        Self { label, body: Vec::new(), merge: None, exit }
    }

    /// A block that goes to `accept` if `condition` holds, and else straight to `merge`.
    pub fn test(label: Id, condition: Id, accept: Id, merge: Id) -> Self {
        let exit = Instruction::effect(Op::BranchConditional, &[condition, accept, merge]);
        Self { label, body: Vec::new(), merge: Some(Merge::Selection { merge }), exit }
    }

    /// The blocks that this one branches to.
    pub fn targets(&self) -> impl Iterator<Item = Id> {
        self.exit.ids().skip(values_before_targets(self.exit.op))
    }

    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        let values = values_before_targets(self.exit.op);
        self.exit.ids_mut().skip(values)
    }
}

fn values_before_targets(exit: Op) -> usize {
    usize::from(exit != Op::Branch)
}

impl Merge {
    /// The merge block, then the continue target if there is one.
    pub fn labels(self) -> impl Iterator<Item = Id> {
        let (merge, continuing) = match self {
            Self::Selection { merge } => (merge, None),
            Self::Loop { merge, continuing } => (merge, Some(continuing)),
        };
        [merge].into_iter().chain(continuing)
    }
}

impl Binary {
    /// A copy of a function, with fresh ids for its values and blocks.
    pub fn copy_of_function(&mut self, original: Id) -> Result<Function> {
        let mut function = self.function(original)?.clone();
        let results = function.instructions().map(|instruction| instruction.id);
        let defined = results.chain(function.blocks.iter().map(|block| block.label));
        let mut fresh = HashMap::new();
        for old in defined.filter(|&id| id != NO_ID) {
            let new = self.fresh_id();
            self.copy_name(old, new);
            fresh.insert(old, new);
        }

        let renumber = |id: &mut Id| *id = fresh.get(id).copied().unwrap_or(*id);
        for instruction in function.instructions_mut() {
            renumber(&mut instruction.id);
            instruction.ids_mut().for_each(renumber);
            self.define(instruction.clone());
        }
        for block in &mut function.blocks {
            renumber(&mut block.label);
            match &mut block.merge {
                Some(Merge::Selection { merge }) => renumber(merge),
                Some(Merge::Loop { merge, continuing }) => {
                    [merge, continuing].into_iter().for_each(renumber)
                }
                None => {}
            }
        }
        Ok(function)
    }
}
