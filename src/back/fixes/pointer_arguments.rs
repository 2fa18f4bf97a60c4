//! SPIR-V can pass a pointer to a variable, but not to a part of one. naga's writer panics on
//! `f(&a[i])` and `f(&s.member)`, and passes `f(textures[i])` with the wrong type.
//!
//! Copying the part in and out would go wrong as soon as the callee reaches it another way too. So
//! the callee is copied instead, once for each way into a variable that it is called with.

use naga::{
    Arena, Expression, FastIndexMap, Function, FunctionArgument, Handle, Module, Scalar, Statement,
    Type, TypeInner,
};

use crate::{
    Error, ErrorKind, Result,
    ir::{
        self, Builder, FunctionId, Global, Rules, Value,
        walk::{self, Reference},
    },
    limits::MAX_SPECIALIZED_EXPRESSIONS,
};

/// ```wgsl
/// fn bump(p: ptr<function, f32>) { *p += 1.0; }                            // before
/// bump(&a[i].x);
///
/// fn bump(p: ptr<function, array<S, 4>>, i: u32) { (*p)[i].x += 1.0; }     // after
/// bump(&a, u32(i));
/// ```
pub(in crate::back) fn pass_whole_variables(module: &mut Module) -> Result<()> {
    let takes_reference = |(_, function): (_, &Function)| {
        function.arguments.iter().any(|each| is_reference(&module.types[each.ty].inner))
    };
    let passes_part = |(_, function): (_, &Function)| {
        walk::statements(&function.body).any(|statement| match statement {
            Statement::Call { function: callee, arguments, .. } => {
                has_part(module, function, *callee, arguments)
            }
            _ => false,
        })
    };
    if !module.functions.iter().any(takes_reference) || !ir::functions(module).any(passes_part) {
        return Ok(());
    }

    // Callers come first, and ask for the copies of their callees.
    let mut copies = Copies::default();
    for index in 0..module.entry_points.len() {
        let mut rules = Specialize { copies: &mut copies, arguments: None };
        ir::rewrite(module, FunctionId::EntryPoint(index), &mut rules);
    }
    let mut budget = MAX_SPECIALIZED_EXPRESSIONS
        + module.functions.iter().map(|(_, each)| each.expressions.len() + 1).sum::<usize>();
    let mut written = 0;
    while let Some((call, &handle)) = copies.get_index(written) {
        let call = call.clone();
        let size = module.functions[call.callee].expressions.len() + 1;
        budget = budget.checked_sub(size).ok_or_else(|| too_many_copies(module, call.callee))?;
        module.functions[handle] = write_copy(module, &call, &mut copies);
        written += 1;
    }
    keep_only(module, copies);
    Ok(())
}

/// Each function in each form that it is called in.
type Copies = FastIndexMap<Call, Handle<Function>>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Call {
    callee: Handle<Function>,
    arguments: Vec<Path>,
}

/// How a copy comes by one of the original's arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    root: Root,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    /// The next parameter, which has this type.
    Parameter(Handle<Type>),
    /// The root of an earlier argument. SPIR-V takes two parameters never to be one variable.
    SameAs(usize),
    Global(Global),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Fixed(u32),
    /// By the next parameter.
    Indexed,
}

fn is_reference(ty: &TypeInner) -> bool {
    ty.pointer_space().is_some() || ty.is_handle()
}

fn has_part(module: &Module, caller: &Function, callee: Handle<Function>, given: &[Value]) -> bool {
    module.functions[callee].arguments.iter().zip(given).any(|(parameter, &value)| {
        is_reference(&module.types[parameter.ty].inner)
            && matches!(
                caller.expressions[value],
                Expression::Access { .. } | Expression::AccessIndex { .. }
            )
    })
}

struct Specialize<'a> {
    copies: &'a mut Copies,
    /// In a copy, what the original's arguments are.
    arguments: Option<Vec<Value>>,
}

impl Rules for Specialize<'_> {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        match (expression, &self.arguments) {
            (Expression::FunctionArgument(index), Some(arguments)) => arguments[index as usize],
            // Never used: `statement` gives the result of the new call in its place.
            (Expression::CallResult(_), _) => b.value(false),
            (other, _) => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        let Statement::Call { function: callee, arguments, .. } = statement else {
            b.push(statement);
            return None;
        };
        let (call, passed) = take_apart(b, callee, &arguments);
        let copy = self.copies.entry(call).or_insert_with(|| {
            b.with_module(|module| {
                let result = module.functions[callee].result.clone();
                let span = module.functions.get_span(callee);
                module.functions.append(Function { result, ..Function::default() }, span)
            })
        });
        b.call(*copy, passed)
    }
}

/// The form of a call, and what to pass to the copy of that form.
fn take_apart(b: &Builder<'_>, callee: Handle<Function>, given: &[Value]) -> (Call, Vec<Value>) {
    let expression = |value: Value| b.inspect(|_, function| function.expressions[value].clone());
    let is_special = b.inspect(|module, caller| has_part(module, caller, callee, given));
    let (mut arguments, mut passed, mut roots) = (Vec::new(), Vec::new(), Vec::new());

    for (position, mut value) in given.iter().copied().enumerate() {
        let declared = b.inspect(|module, _| module.functions[callee].arguments[position].ty);
        if !is_special || !b.inspect(|module, _| is_reference(&module.types[declared].inner)) {
            arguments.push(Path { root: Root::Parameter(declared), steps: Vec::new() });
            passed.push(value);
            continue;
        }

        let (mut steps, mut indices) = (Vec::new(), Vec::new());
        loop {
            let (base, index) = match expression(value) {
                Expression::Access { base, index } => (base, b.to_u32(index)),
                // One copy serves every element of an array.
                Expression::AccessIndex { base, index } if points_at_array(b, base) => {
                    (base, b.value(index))
                }
                Expression::AccessIndex { base, index } => {
                    steps.push(Step::Fixed(index));
                    value = base;
                    continue;
                }
                _ => break,
            };
            steps.push(Step::Indexed);
            indices.push(index);
            value = base;
        }
        steps.reverse();

        let variable = expression(value);
        let root = match (&variable, roots.iter().find(|(other, _)| *other == variable)) {
            (&Expression::GlobalVariable(global), _) => Root::Global(global),
            (_, Some(&(_, earlier))) => Root::SameAs(earlier),
            _ => {
                roots.push((variable, position));
                passed.push(value);
                Root::Parameter(b.shape_of(value).map_or(declared, |ty| b.ty(ty)))
            }
        };
        passed.extend(indices.into_iter().rev());
        arguments.push(Path { root, steps });
    }
    (Call { callee, arguments }, passed)
}

fn points_at_array(b: &Builder<'_>, pointer: Value) -> bool {
    let Some(TypeInner::Pointer { base, .. }) = b.shape_of(pointer) else { return false };
    b.inspect(|module, _| matches!(module.types[base].inner, TypeInner::Array { .. }))
}

fn write_copy(module: &mut Module, call: &Call, copies: &mut Copies) -> Function {
    let mut original = module.functions[call.callee].clone();
    let signature = Function {
        name: original.name.clone(),
        result: original.result.clone(),
        diagnostic_filter_leaf: original.diagnostic_filter_leaf,
        ..Function::default()
    };
    let b = Builder::new(module, signature);
    let parameter = |name, ty| b.argument(FunctionArgument { name, ty, binding: None });

    let (mut roots, mut arguments) = (Vec::new(), Vec::new());
    for (path, declared) in call.arguments.iter().zip(&original.arguments) {
        let root = match path.root {
            Root::Parameter(ty) => parameter(declared.name.clone(), ty),
            Root::SameAs(earlier) => roots[earlier],
            Root::Global(global) => b.global(global),
        };
        roots.push(root);
        arguments.push(path.steps.iter().fold(root, |base, step| match *step {
            Step::Fixed(index) => b.field(base, index),
            Step::Indexed => {
                let ty = b.ty(TypeInner::Scalar(Scalar::U32));
                b.element(base, parameter(Some("index".to_owned()), ty))
            }
        }));
    }

    // A name would have the writers bind a texture with `let`.
    let Function { named_expressions, expressions, .. } = &mut original;
    named_expressions
        .retain(|&value, _| !matches!(expressions[value], Expression::FunctionArgument(_)));
    let mut rules = Specialize { copies, arguments: Some(arguments) };
    ir::copy_body(&b, original, &mut rules);
    b.finish()
}

/// Puts the copies in the place of their originals, which keeps callees before their callers.
fn keep_only(module: &mut Module, mut copies: Copies) {
    copies.sort_by(|a, _, c, _| a.callee.cmp(&c.callee));
    let mut old = std::mem::replace(&mut module.functions, Arena::new());
    let mut moved = vec![None; old.len()];
    let follow = |function: &mut Function, moved: &[Option<_>]| {
        walk::function(function, |reference| {
            if let Reference::Function(callee) = reference {
                *callee = moved[callee.index()].unwrap_or(*callee);
            }
        });
    };
    for handle in copies.into_values() {
        let mut function = std::mem::take(&mut old[handle]);
        follow(&mut function, &moved);
        moved[handle.index()] = Some(module.functions.append(function, old.get_span(handle)));
    }
    module.entry_points.iter_mut().for_each(|each| follow(&mut each.function, &moved));
}

fn too_many_copies(module: &Module, function: Handle<Function>) -> Error {
    let message = format!(
        "pointers to parts of variables need more than {MAX_SPECIALIZED_EXPRESSIONS} expressions \
         of copied code"
    );
    Error::new(ErrorKind::Limit, message)
        .label(module.functions.get_span(function), "copied for each part that it is given")
        .note("SPIR-V can only pass whole variables: pass those, or values")
}
