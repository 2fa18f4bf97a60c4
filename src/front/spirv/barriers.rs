//! The scope of barriers.
//!
//! naga's reader ignores the scope, and its writers infer it from the memory that the barrier
//! orders. So `subgroupBarrier()` would wait for the whole workgroup, even if some subgroups never
//! reach it.

use rspirv::spirv::{Decoration, ExecutionModel, MemorySemantics, Op, Scope};

use super::{
    binary::{Binary, Edit, Instruction},
    errors::unsupported,
};
use crate::Result;

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let works_in_groups = [ExecutionModel::GLCompute, ExecutionModel::TessellationControl];
    for entry in binary.entries.iter().filter(|entry| !works_in_groups.contains(&entry.model)) {
        for function in binary.reachable([entry.function])? {
            let mut ops = binary.function(function)?.instructions().map(|each| each.op);
            if let Some(op) = ops.find(|op| matches!(op, Op::ControlBarrier | Op::MemoryBarrier)) {
                return Err(unsupported(format!("a barrier (`Op{op:?}`) outside a compute stage"))
                    .note("a tessellation control stage can have one too"));
            }
        }
    }

    // A barrier only makes writes visible to other invocations for these buffers.
    let is_coherent =
        |id| binary.has(id, Decoration::Coherent) || binary.has(id, Decoration::Volatile);
    let coherent = binary.globals.iter().copied().find(|&id| is_coherent(id));

    binary.rewrite(|code, instruction| {
        let (op @ (Op::ControlBarrier | Op::MemoryBarrier), &[ref scopes @ .., semantics]) =
            instruction.parts()
        else {
            return Ok(Edit::Keep);
        };
        let scope = code.constant_value(instruction.operand(0)?).and_then(Scope::from_u32);
        let Some((scope, semantics)) = scope.zip(code.constant_value(semantics)) else {
            return Err(unsupported("a barrier whose scope or memory is not a constant"));
        };
        let memory = MemorySemantics::from_bits_retain(semantics);
        let orders_buffers = memory.contains(MemorySemantics::UNIFORM_MEMORY);
        let memory = match (scope, coherent.filter(|_| orders_buffers)) {
            (Scope::Subgroup, None) => MemorySemantics::SUBGROUP_MEMORY,
            (Scope::Subgroup, Some(buffer)) => {
                let name = code.describe(buffer);
                return Err(unsupported(format!(
                    "a subgroup barrier for the coherent buffer {name}"
                ))
                .note("pass the values through workgroup memory, or by subgroup operations"));
            }
            _ if op == Op::ControlBarrier && scope != Scope::Workgroup => {
                return Err(unsupported(format!("a barrier of the scope `{scope:?}`")));
            }
            _ => memory - MemorySemantics::SUBGROUP_MEMORY,
        };
        let operands = [scopes, &[code.uint(memory.bits())]].concat();
        code.push(Instruction::effect(op, &operands));
        Ok(Edit::Remove)
    })
}
