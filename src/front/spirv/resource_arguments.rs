//! Functions that take a texture, a sampler, or a pointer to a resource or a stage input.
//!
//! naga has no combined image samplers and no such pointer arguments, and its reader does not
//! tell a parameter that it is given a depth or storage texture. So a function is copied for each
//! resource that it is called with, and the copy names the resource itself:
//!
//! ```glsl
//! vec4 tap(sampler2D from, vec2 at) { return texture(from, at); }   // tap(maps[i], uv)
//! vec4 tap(vec2 at, int i) { return texture(maps[i], at); }         // after
//! ```

use std::collections::HashMap;

use indexmap::IndexSet;
use rspirv::spirv::{Op, StorageClass};

use super::{
    binary::{Binary, Code, Edit, Id, Instruction, Type},
    pointers::{self, Recipe},
    refusal::malformed,
};
use crate::Result;

/// A function, and for each argument the recipe that the copy makes it by, if it does.
type Variant = (Id, Vec<Option<Recipe>>);

/// Also runs [`pointers::mend`], which has to see a caller before its callees are copied.
pub(super) fn mend(binary: &mut Binary) -> Result<()> {
    let mut copies: HashMap<Variant, Id> = HashMap::new();
    let mut called: IndexSet<Id> = binary.entry_functions();
    let mut next = 0;
    while let Some(&caller) = called.get_index(next) {
        next += 1;
        pointers::mend(binary, caller)?;
        binary.rewrite_function(caller, |code, call| {
            let (Op::FunctionCall, &[callee, ref arguments @ ..]) = call.parts() else {
                return Ok(Edit::Keep);
            };
            let (mut plain, mut indices, mut recipes) = (Vec::new(), Vec::new(), Vec::new());
            for &argument in arguments {
                recipes.push(if is_resource(code, argument)? {
                    Some(Recipe::of(code, argument, &mut indices)?)
                } else {
                    plain.push(argument);
                    None
                });
            }
            if recipes.iter().all(Option::is_none) {
                called.insert(callee);
                return Ok(Edit::Keep);
            }

            let variant = (callee, recipes);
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
fn specialize(binary: &mut Binary, (original, recipes): &Variant, indices: &[Id]) -> Result<Id> {
    let mut function = binary.copy_of_function(*original)?;
    if function.parameters.len() != recipes.len() {
        return Err(malformed(format!("a call does not fit {}", binary.describe(*original))));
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
    for (parameter, recipe) in function.parameters.drain(..).zip(recipes) {
        match recipe {
            Some(recipe) => {
                let resource = recipe.follow(&mut code, &mut values)?;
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
