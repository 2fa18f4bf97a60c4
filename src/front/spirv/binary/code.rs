//! Writing instructions into functions.

use std::{
    mem,
    ops::{Deref, DerefMut},
};

use rspirv::spirv::{BuiltIn, Decoration, GlslStd450Op, Op, StorageClass, Word};

use super::{Binary, Id, Instruction, Kind, Numeric};
use crate::Result;

/// Builds a sequence of instructions. It dereferences to the [`Binary`], for types and constants.
pub(in crate::front::spirv) struct Code<'a> {
    binary: &'a mut Binary,
    /// The local variables of the function.
    variables: &'a mut Vec<Instruction>,
    body: Vec<Instruction>,
}

/// What to do with the original instruction, after the code that was emitted in front of it.
pub(in crate::front::spirv) enum Edit {
    Keep,
    /// Its result is this value.
    Becomes(Id),
    Remove,
}

impl Binary {
    /// Calls `edit` for each instruction in the blocks of each function.
    pub fn rewrite(
        &mut self,
        mut edit: impl FnMut(&mut Code, &Instruction) -> Result<Edit>,
    ) -> Result<()> {
        let functions: Vec<Id> = self.functions.keys().copied().collect();
        functions.into_iter().try_for_each(|function| self.rewrite_function(function, &mut edit))
    }

    /// Calls `edit` for each instruction in the blocks of one function.
    pub fn rewrite_function(
        &mut self,
        function: Id,
        mut edit: impl FnMut(&mut Code, &Instruction) -> Result<Edit>,
    ) -> Result<()> {
        self.with_function(function, |binary, function| {
            for block in &mut function.blocks {
                let mut code = Code::new(binary, &mut function.variables);
                for instruction in mem::take(&mut block.body) {
                    match edit(&mut code, &instruction)? {
                        Edit::Keep => code.body.push(instruction),
                        Edit::Becomes(value) => code.alias(&instruction, value),
                        Edit::Remove => {}
                    }
                    code.check_size()?;
                }
                block.body = code.finish();
            }
            Ok(())
        })
    }

    /// Makes each input that is `builtin` a private variable, which `value` is stored in before each
    /// load. Only takes effect before the inputs are collected.
    pub fn compute_builtin(
        &mut self,
        builtin: BuiltIn,
        mut value: impl FnMut(&mut Code) -> Result<Id>,
    ) -> Result<()> {
        for (variable, ty) in self.variables(StorageClass::Input)? {
            if self.decoration(variable, Decoration::BuiltIn) != Some(builtin as Word) {
                continue;
            }
            self.retype_variable(variable, StorageClass::Private, ty);
            self.rewrite(|code, instruction| {
                if instruction.op == Op::Load
                    && code.place(instruction.operand(0)?)?.root == variable
                {
                    let (value, wanted) = (value(code)?, code.numeric(ty)?);
                    let value = code.bitcast(value, wanted)?;
                    code.store(variable, &[], value)?;
                }
                Ok(Edit::Keep)
            })?;
        }
        Ok(())
    }

    /// Adds code that runs before all else in a function.
    pub fn prepend(
        &mut self,
        function: Id,
        write: impl FnOnce(&mut Code) -> Result<()>,
    ) -> Result<()> {
        self.with_function(function, |binary, function| {
            let mut code = Code::new(binary, &mut function.variables);
            write(&mut code)?;
            let body = code.finish();
            if let Some(first) = function.blocks.first_mut() {
                first.body.splice(..0, body);
            }
            binary.check_size()
        })
    }

    /// Borrows a function and the rest of the module mutably at the same time.
    pub fn with_function(
        &mut self,
        id: Id,
        change: impl FnOnce(&mut Self, &mut super::Function) -> Result<()>,
    ) -> Result<()> {
        self.function(id)?;
        let mut function = mem::take(self.functions.entry(id).or_default());
        change(self, &mut function)?;
        self.functions.insert(id, function);
        Ok(())
    }
}

impl<'a> Code<'a> {
    pub fn new(binary: &'a mut Binary, variables: &'a mut Vec<Instruction>) -> Self {
        Self { binary, variables, body: Vec::new() }
    }

    pub fn finish(self) -> Vec<Instruction> {
        self.body
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.binary.define(instruction.clone());
        self.body.push(instruction);
    }

    /// Makes `value` the result of `instruction`. A copy costs nothing in naga's IR.
    pub fn alias(&mut self, instruction: &Instruction, value: Id) {
        self.push(Instruction::new(Op::CopyObject, instruction.ty, instruction.id, &[value]));
    }

    pub fn op(&mut self, op: Op, ty: Id, operands: &[Word]) -> Id {
        let id = self.fresh_id();
        self.push(Instruction::new(op, ty, id, operands));
        id
    }

    /// An operation that gives a scalar or vector.
    pub fn compute(&mut self, op: Op, result: Numeric, operands: &[Word]) -> Id {
        let ty = self.numeric_type(result);
        self.op(op, ty, operands)
    }

    pub fn glsl(&mut self, op: GlslStd450Op, result: Numeric, arguments: &[Id]) -> Id {
        let ty = self.numeric_type(result);
        self.glsl_of_type(op, ty, arguments)
    }

    pub fn glsl_of_type(&mut self, op: GlslStd450Op, ty: Id, arguments: &[Id]) -> Id {
        let operands = [&[self.binary.glsl, op as Word], arguments].concat();
        self.op(Op::ExtInst, ty, &operands)
    }

    /// A new variable of the function.
    pub fn variable(&mut self, ty: Id) -> Id {
        let class = StorageClass::Function;
        let pointer = self.pointer_type(class, ty);
        let id = self.fresh_id();
        let variable = Instruction::new(Op::Variable, pointer, id, &[class as Word]);
        self.define(variable.clone());
        self.variables.push(variable);
        id
    }

    /// A pointer to a part of what `root` points to.
    pub fn access(&mut self, root: Id, indices: &[Id]) -> Result<Id> {
        if indices.is_empty() {
            return Ok(root);
        }
        let (class, mut ty) = self.pointer(root)?;
        for &index in indices {
            let index = self.constant_value(index);
            ty = self.part_type(ty, index)?;
        }
        let pointer = self.pointer_type(class, ty);
        Ok(self.op(Op::AccessChain, pointer, &[&[root], indices].concat()))
    }

    pub fn load(&mut self, root: Id, indices: &[Id]) -> Result<Id> {
        let pointer = self.access(root, indices)?;
        let ty = self.pointee(pointer)?;
        Ok(self.op(Op::Load, ty, &[pointer]))
    }

    pub fn store(&mut self, root: Id, indices: &[Id], value: Id) -> Result<()> {
        let pointer = self.access(root, indices)?;
        self.push(Instruction::effect(Op::Store, &[pointer, value]));
        Ok(())
    }

    pub fn extract(&mut self, composite: Id, index: u32) -> Result<Id> {
        let ty = self.type_of(composite)?;
        let part = self.part_type(ty, Some(index))?;
        Ok(self.op(Op::CompositeExtract, part, &[composite, index]))
    }

    /// A `ty` whose parts come from `part`, which is given each one's index and type.
    pub fn construct(
        &mut self,
        ty: Id,
        mut part: impl FnMut(&mut Self, u32, Id) -> Result<Id>,
    ) -> Result<Id> {
        let parts = (0..self.part_count(ty)?).map(|index| {
            let part_type = self.part_type(ty, Some(index))?;
            part(self, index, part_type)
        });
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(self.op(Op::CompositeConstruct, ty, &parts))
    }

    /// The components of a vector, or the scalar itself.
    pub fn components(&mut self, value: Id) -> Result<Vec<Id>> {
        match self.numeric_of(value)?.count {
            1 => Ok(vec![value]),
            count => (0..count).map(|index| self.extract(value, index)).collect(),
        }
    }

    /// The vector of `components`, or the only one.
    pub fn vector(&mut self, scalar: Numeric, components: &[Id]) -> Id {
        match *components {
            [only] => only,
            _ => {
                let vector = scalar.with_count(components.len() as u32);
                self.compute(Op::CompositeConstruct, vector, components)
            }
        }
    }

    /// `value` with its bits taken as a `target`.
    pub fn bitcast(&mut self, value: Id, target: Numeric) -> Result<Id> {
        let same = self.numeric_of(value)? == target;
        Ok(if same { value } else { self.compute(Op::Bitcast, target, &[value]) })
    }

    /// Converts the number `value` to another width.
    pub fn resize(&mut self, value: Id, bits: u32) -> Result<Id> {
        let from = self.numeric_of(value)?;
        let op = match from.kind {
            _ if from.bits == bits => return Ok(value),
            Kind::Float => Op::FConvert,
            Kind::Signed => Op::SConvert,
            Kind::Unsigned | Kind::Bool => Op::UConvert,
        };
        Ok(self.compute(op, Numeric { bits, ..from }, &[value]))
    }

    /// An integer of any width, with `value` in every component.
    pub fn integer(&mut self, ty: Numeric, value: u32) -> Result<Id> {
        let constant = self.splat(Numeric { bits: 32, ..ty }, value);
        self.resize(constant, ty.bits)
    }
}

impl Deref for Code<'_> {
    type Target = Binary;

    fn deref(&self) -> &Binary {
        self.binary
    }
}

impl DerefMut for Code<'_> {
    fn deref_mut(&mut self) -> &mut Binary {
        self.binary
    }
}
