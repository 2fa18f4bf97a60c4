//! Hides constants from naga's reader, which copies every constant into every function.
//!
//! That takes time in proportion to constants times functions. So a function gets an `OpUndef` for
//! each constant that it only uses as a plain operand, and the constant replaces that after
//! reading.

use std::collections::HashMap;

use indexmap::IndexSet;
use naga::{Constant, Expression, Handle, Literal, Module, Range, Span, Statement, Type};
use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::{
        Handles,
        binary::{Binary, Id, Instruction},
        errors::malformed,
    },
    ir::types,
};

/// The constants that the reader does not see, and their parts.
pub(in crate::front::spirv) struct Placeholders(HashMap<Id, Instruction>);

pub(in crate::front::spirv) fn fix(binary: &mut Binary) -> Result<Placeholders> {
    let mut candidates = IndexSet::new();
    for id in binary.global_dependencies(binary.globals.clone())? {
        let constant = binary.definition(id)?;
        if is_plain(binary, constant) && constant.ids().all(|part| candidates.contains(&part)) {
            candidates.insert(id);
        }
    }
    let definitions = candidates.iter().map(|&id| Ok((id, binary.definition(id)?.clone())));
    let definitions = definitions.collect::<Result<_>>()?;

    let inspected = binary.instructions().filter(|each| !only_computes(each.op));
    let others = binary.globals.iter().copied().filter(|id| !candidates.contains(id));
    let needed_by_reader =
        binary.global_dependencies(inspected.flat_map(Instruction::ids).chain(others))?;
    candidates.retain(|id| !needed_by_reader.contains(id));

    // The reader keeps each function's values apart, so placeholders can have their constant's id.
    for function in binary.functions.keys().copied().collect::<Vec<_>>() {
        let used = binary.function(function)?.instructions().flat_map(Instruction::ids);
        let used: IndexSet<Id> = used.filter(|id| candidates.contains(id)).collect();
        binary.prepend(function, |code| {
            for id in used {
                let ty = code.type_of(id)?;
                code.push(Instruction::new(Op::Undef, ty, id, &[]));
            }
            Ok(())
        })?;
    }
    binary.globals.retain(|id| !candidates.contains(id));
    Ok(Placeholders(definitions))
}

/// Whether `constant` is a nameless one that [`Placeholders::constant`] can build.
fn is_plain(binary: &Binary, constant: &Instruction) -> bool {
    let is_word = || binary.numeric(constant.ty).is_ok_and(|ty| ty.bits == 32);
    binary.name(constant.id).is_none()
        && (constant.op == Op::ConstantComposite || constant.op == Op::Constant && is_word())
}

/// Whether the reader passes the operands of `op` on without looking for constants among them.
fn only_computes(op: Op) -> bool {
    (Op::VectorExtractDynamic..=Op::Transpose).contains(&op)
        || (Op::ConvertFToU..=Op::FwidthCoarse).contains(&op)
        || matches!(op, Op::ExtInst | Op::Store | Op::FunctionCall | Op::ReturnValue)
}

impl Placeholders {
    pub(in crate::front::spirv) fn finish(
        self,
        module: &mut Module,
        handles: &Handles,
    ) -> Result<()> {
        let mut built = HashMap::new();
        let mut functions = std::mem::take(&mut module.functions);
        for (_, function) in functions.iter_mut() {
            let mut last = None;
            for (handle, expression, &span) in function.expressions.iter_mut_span() {
                if let Expression::ZeroValue(ty) = *expression
                    && let Some(id) = handles.id_at(span).filter(|id| self.0.contains_key(id))
                {
                    *expression = Expression::Constant(self.constant(module, &mut built, id, ty)?);
                    last = Some(handle);
                }
            }
            // The reader puts the placeholders in its first `Emit`, where no constant may be.
            if let (Some(last), Some(Statement::Emit(first))) = (last, function.body.first_mut()) {
                let rest = last.index() as u32 + 1..first.index_range().end;
                *first = Range::from_index_range(rest, &function.expressions);
            }
        }
        module.functions = functions;
        Ok(())
    }

    fn constant(
        &self,
        module: &mut Module,
        built: &mut HashMap<Id, Handle<Constant>>,
        id: Id,
        ty: Handle<Type>,
    ) -> Result<Handle<Constant>> {
        if let Some(&constant) = built.get(&id) {
            return Ok(constant);
        }
        let mismatch = || malformed(format!("the constant %{id} does not match its type"));
        let shape = module.types[ty].inner.clone();
        let value = match (self.0.get(&id).ok_or_else(mismatch)?.parts(), shape.scalar()) {
            ((Op::Constant, &[bits]), Some(naga::Scalar::F32)) => {
                Expression::Literal(Literal::F32(f32::from_bits(bits)))
            }
            ((Op::Constant, &[bits]), Some(naga::Scalar::I32)) => {
                Expression::Literal(Literal::I32(bits.cast_signed()))
            }
            ((Op::Constant, &[bits]), _) => Expression::Literal(Literal::U32(bits)),
            ((_, parts), _) => {
                let mut components = Vec::with_capacity(parts.len());
                for (index, &part) in parts.iter().enumerate() {
                    let part_type = match shape.component_type(index).ok_or_else(mismatch)? {
                        naga::proc::TypeResolution::Handle(handle) => handle,
                        naga::proc::TypeResolution::Value(inner) => types::intern(module, inner),
                    };
                    let part = Expression::Constant(self.constant(module, built, part, part_type)?);
                    components.push(module.global_expressions.append(part, Span::UNDEFINED));
                }
                Expression::Compose { ty, components }
            }
        };
        let init = module.global_expressions.append(value, Span::UNDEFINED);
        let constant = module.constants.append(Constant { name: None, ty, init }, Span::UNDEFINED);
        Ok(*built.entry(id).or_insert(constant))
    }
}
