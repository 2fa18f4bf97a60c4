//! Specializes functions that take a texture, a sampler, or a pointer to a resource or stage input.
//!
//! A function is copied for each resource that it is called with, and the copy uses the resource
//! directly:
//!
//! ```glsl
//! vec4 tap(sampler2D from, vec2 at) { return texture(from, at); }   // tap(maps[i], uv)
//! vec4 tap(vec2 at, int i) { return texture(maps[i], at); }         // after
//! ```
//!
//! Callees are also specialized in the IR, for pointer arguments, but that would come too late
//! here. The IR has no combined image samplers, and naga's reader does not find out that a
//! parameter is a depth or storage texture. And the steps that split samplers, lay out buffers and
//! interpolate inputs all run before the reader, and must see which variable each instruction uses.

use std::collections::HashMap;

use indexmap::IndexSet;
use rspirv::spirv::{Op, StorageClass};

use super::{
    binary::{Binary, Code, Edit, Id, Instruction, Type},
    errors::malformed,
    pointers::{self, Derivation},
};
use crate::Result;

/// A function, and for each resource argument how the specialized copy computes it.
type Variant = (Id, Vec<Option<Derivation>>);

/// Also runs [`pointers::fix`], which has to see a caller before its callees are copied.
pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let mut copies: HashMap<Variant, Id> = HashMap::new();
    let mut called: IndexSet<Id> = binary.entry_functions();
    let mut next = 0;
    while let Some(&caller) = called.get_index(next) {
        next += 1;
        pointers::fix(binary, caller)?;
        binary.rewrite_function(caller, |code, call| {
            let (Op::FunctionCall, &[callee, ref arguments @ ..]) = call.parts() else {
                return Ok(Edit::Keep);
            };
            let (mut plain, mut indices, mut derivations) = (Vec::new(), Vec::new(), Vec::new());
            for &argument in arguments {
                derivations.push(if is_resource(code, argument)? {
                    Some(Derivation::of(code, argument, &mut indices)?)
                } else {
                    plain.push(argument);
                    None
                });
            }
            if derivations.iter().all(Option::is_none) {
                called.insert(callee);
                return Ok(Edit::Keep);
            }

            let variant = (callee, derivations);
            let copy = match copies.get(&variant) {
                Some(&copy) => copy,
                None => specialize(code, &variant, &indices)?,
            };
            copies.insert(variant, copy);
            called.insert(copy);
            let operands = [vec![copy], plain, indices].concat();
            code.push(Instruction { operands, ..call.clone() });
            Ok(Edit::Remove)
        })?;
    }
    binary.drop_unused_functions()
}

fn is_resource(binary: &Binary, value: Id) -> Result<bool> {
    let ty = binary.type_of(value)?;
    match binary.ty(ty)? {
        Type::Pointer { class, .. } => {
            Ok(!matches!(class, StorageClass::Function | StorageClass::Private))
        }
        _ => binary.is_handle(ty),
    }
}

/// Adds the copy for a variant. It takes its plain arguments, and then values like `indices`.
fn specialize(
    binary: &mut Binary,
    (original, derivations): &Variant,
    indices: &[Id],
) -> Result<Id> {
    let mut function = binary.copy_of_function(*original)?;
    if function.parameters.len() != derivations.len() {
        return Err(malformed(format!("a call does not match {}", binary.describe(*original))));
    }
    let mut added = Vec::new();
    for &index in indices {
        let (ty, id) = (binary.type_of(index)?, binary.fresh_id());
        let parameter = Instruction::new(Op::FunctionParameter, ty, id, &[]);
        binary.define(parameter.clone());
        added.push(parameter);
    }

    let mut code = Code::new(binary, &mut function.variables);
    let mut values = added.iter().map(|parameter| parameter.id);
    let mut kept = Vec::new();
    for (parameter, derivation) in function.parameters.drain(..).zip(derivations) {
        match derivation {
            Some(derivation) => {
                let resource = derivation.follow(&mut code, &mut values)?;
                code.alias(&parameter, resource);
            }
            None => kept.push(parameter),
        }
    }
    let prologue = code.finish();
    function.parameters = [kept, added].concat();
    if let Some(first) = function.blocks.first_mut() {
        first.body.splice(..0, prologue);
    }

    let id = binary.fresh_id();
    binary.copy_name(*original, id);
    binary.functions.insert(id, function);
    Ok(id)
}
