//! Calls that become [intrinsics](crate::intrinsics) once naga has read the module.

use rspirv::spirv::Op;

use super::{Binary, Block, Code, Function, Id, Instruction};
use crate::{Result, intrinsics::Intrinsic};

/// The calls that one function stands in for.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Signature {
    intrinsic: Intrinsic,
    resources: Vec<Id>,
    parameters: Vec<Id>,
    result: Id,
}

impl Code<'_> {
    /// Calls a function that stands in for `intrinsic` on the variables `resources`.
    ///
    /// The reader mishandles textures as arguments. So the first argument is the result of a plain
    /// read or sample, whose texture, sampler and coordinate the intrinsic is given.
    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: Id,
        resources: &[Id],
        arguments: &[Id],
    ) -> Result<Id> {
        let parameters = arguments.iter().map(|&it| self.type_of(it)).collect::<Result<_>>()?;
        let signature = Signature { intrinsic, resources: resources.to_vec(), parameters, result };
        let function = match self.stand_ins.get(&signature) {
            Some(&function) => function,
            None => self.declare_stand_in(result, arguments)?,
        };
        self.stand_ins.insert(signature, function);
        Ok(self.op(Op::FunctionCall, result, &[&[function], arguments].concat()))
    }
}

impl Binary {
    /// A function that takes values like `arguments`, and gives a zero of the type `result`.
    pub fn declare_stand_in(&mut self, result: Id, arguments: &[Id]) -> Result<Id> {
        let mut function = Function { result, ..Function::default() };
        for &argument in arguments {
            let ty = self.type_of(argument)?;
            let parameter = Instruction::new(Op::FunctionParameter, ty, self.fresh_id(), &[]);
            self.define(parameter.clone());
            function.parameters.push(parameter);
        }
        let exit = Instruction::effect(Op::ReturnValue, &[self.zero(result)]);
        function.blocks.push(Block { label: self.fresh_id(), body: Vec::new(), merge: None, exit });
        let id = self.fresh_id();
        self.functions.insert(id, function);
        Ok(id)
    }

    /// The functions that stand in for intrinsics.
    pub fn stand_ins(&self) -> impl Iterator<Item = (Id, Intrinsic)> {
        self.stand_ins.iter().map(|(signature, &id)| (id, signature.intrinsic))
    }
}
