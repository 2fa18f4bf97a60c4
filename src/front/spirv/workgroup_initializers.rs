//! Initializers of workgroup variables, which naga's IR does not allow.
//!
//! A target can be told not to zero workgroup memory, so the shader does it itself:
//!
//! ```glsl
//! shared int total = {};                                    // before
//! if (gl_LocalInvocationIndex == 0) total = 0; barrier();   // after, at the start of `main`
//! ```

use std::collections::HashMap;

use indexmap::IndexSet;
use rspirv::spirv::{BuiltIn, MemorySemantics, Op, Scope, StorageClass};

use crate::{
    Result,
    front::spirv::binary::{Binary, Block, Code, Id, Instruction, Numeric},
};

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let mut initializers = HashMap::new();
    for (variable, ty) in binary.variables(StorageClass::Workgroup)? {
        if let Some(&value) = binary.definition(variable)?.operands.get(1) {
            initializers.insert(variable, value);
            binary.retype_variable(variable, StorageClass::Workgroup, ty);
        }
    }
    if initializers.is_empty() {
        return Ok(());
    }
    for entry in binary.entry_functions() {
        let mut stores = IndexSet::new();
        for function in binary.reachable([entry])? {
            let used = binary.function(function)?.instructions().flat_map(Instruction::ids);
            stores.extend(used.filter_map(|id| Some([id, *initializers.get(&id)?])));
        }
        if !stores.is_empty() {
            store_first(binary, entry, &stores)?;
        }
    }
    Ok(())
}

/// Starts `entry` with `stores`, each a variable and its value, which one invocation runs.
fn store_first(binary: &mut Binary, entry: Id, stores: &IndexSet<[Id; 2]>) -> Result<()> {
    binary.prepend(entry, |code| {
        let scope = code.uint(Scope::Workgroup as u32);
        let memory = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let memory = code.uint(memory.bits());
        code.push(Instruction::effect(Op::ControlBarrier, &[scope, scope, memory]));
        Ok(())
    })?;
    binary.with_function(entry, |binary, function| {
        let Some(start) = function.blocks.first().map(|block| block.label) else { return Ok(()) };
        let mut code = Code::new(binary, &mut function.variables);
        let index =
            code.declare_builtin("local_index", BuiltIn::LocalInvocationIndex, Numeric::UINT);
        let (index, zero) = (code.load(index, &[])?, code.uint(0));
        let is_first = code.compute(Op::IEqual, Numeric::BOOL, &[index, zero]);
        let (test, store) = (code.fresh_id(), code.fresh_id());
        let body = stores.iter().map(|operands| Instruction::effect(Op::Store, operands)).collect();
        let blocks = [
            Block { body: code.finish(), ..Block::test(test, is_first, store, start) },
            Block { body, ..Block::jump(store, start) },
        ];
        function.blocks.splice(..0, blocks);
        Ok(())
    })
}
