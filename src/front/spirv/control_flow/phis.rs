//! Replaces each `OpPhi` with a variable, so that later steps can redirect branches freely.

use std::collections::HashMap;

use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::binary::{Binary, Code, Function, Id, Instruction},
};

pub(super) fn fix(binary: &mut Binary, function: &mut Function) -> Result<()> {
    let mut code = Code::new(binary, &mut function.variables);
    let mut stores: HashMap<Id, Vec<Instruction>> = HashMap::new();
    let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.body);
    for phi in instructions.filter(|instruction| instruction.op == Op::Phi) {
        let variable = code.variable(phi.ty);
        code.copy_name(phi.id, variable);
        for &[value, from] in phi.operands.as_chunks().0 {
            let store = Instruction::effect(Op::Store, &[variable, value]);
            stores.entry(from).or_default().push(store);
        }
        *phi = Instruction::new(Op::Load, phi.ty, phi.id, &[variable]);
        code.define(phi.clone());
    }
    for block in &mut function.blocks {
        block.body.extend(stores.remove(&block.label).unwrap_or_default());
    }
    Ok(())
}
