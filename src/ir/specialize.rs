//! Specializes a function for each access chain that it is called with, so that the pointer itself
//! need not be passed.
//!
//! Copying the value in and out instead would go wrong as soon as the callee reaches the same
//! memory another way too.

use naga::{
    AddressSpace, Arena, Expression, FastIndexMap, Function, FunctionArgument, Handle, Module,
    Scalar, Statement, Type, TypeInner,
};

use super::{
    Builder, FunctionId, Global, Rules, Value,
    walk::{self, Reference},
};
use crate::{
    Error, ErrorKind, Result, intrinsics::Intrinsic, ir, limits::MAX_SPECIALIZED_EXPRESSIONS,
};

/// The arguments that cannot be passed as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unpassable {
    /// Pointers to a part of a variable, and elements of binding arrays. Only the functions that an
    /// entry point calls are kept.
    Parts,
    /// Pointers into any memory but `function` and `private`. A function that takes one is kept only
    /// if it is called. The module need not have been validated.
    SharedMemory,
}

/// Makes each callee rebuild its `unpassable` arguments, from a whole variable and indices.
///
/// ```wgsl
/// fn bump(p: ptr<function, f32>) { *p += 1.0; }                            // before
/// bump(&a[i].x);
///
/// fn bump(p: ptr<function, array<S, 4>>, i: u32) { (*p)[i].x += 1.0; }     // after
/// bump(&a, u32(i));
/// ```
///
/// A global variable is not passed at all: the copy names it.
pub(crate) fn specialize_calls(module: &mut Module, unpassable: Unpassable) -> Result<()> {
    let takes_one = |function: &Function| {
        function.arguments.iter().any(|each| unpassable.concerns(&module.types[each.ty].inner))
    };
    let passes_one = |(_, function): (_, &Function)| {
        walk::statements(&function.body).any(|statement| match statement {
            Statement::Call { function: callee, arguments, .. } => {
                unpassable.is_in_call(module, function, *callee, arguments)
            }
            _ => false,
        })
    };
    if module.functions.fetch_if(takes_one).is_none()
        || (unpassable == Unpassable::Parts && !ir::functions(module).any(passes_one))
    {
        return Ok(());
    }
    let mut budget = MAX_SPECIALIZED_EXPRESSIONS
        + module.functions.iter().map(|(_, each)| each.expressions.len() + 1).sum::<usize>();

    // Callers come first, and ask for the copies of their callees.
    let mut copies = Copies::default();
    if unpassable == Unpassable::SharedMemory {
        let plain = module.functions.iter().filter(|(_, function)| !takes_one(function));
        let calls = plain.map(|(callee, function)| Call {
            callee,
            arguments: function.arguments.iter().map(|each| Path::passed(each.ty)).collect(),
        });
        for call in calls.collect::<Vec<_>>() {
            reserve_copy(module, &mut copies, call);
        }
    }
    for index in 0..module.entry_points.len() {
        let mut rules = Specialize { unpassable, copies: &mut copies, arguments: None };
        ir::rewrite(module, FunctionId::EntryPoint(index), &mut rules);
    }
    let mut written = 0;
    while let Some((call, &handle)) = copies.get_index(written) {
        let call = call.clone();
        let size = module.functions[call.callee].expressions.len() + 1;
        budget = budget.checked_sub(size).ok_or_else(|| too_many_copies(module, call.callee))?;
        module.functions[handle] = write_copy(module, unpassable, &call, &mut copies);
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

/// How a copy gets one of the original's arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    root: Root,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    /// The next parameter, which has this type.
    Parameter(Handle<Type>),
    /// The root of an earlier argument. SPIR-V assumes that two parameters do not alias.
    SameAs(usize),
    Global(Global),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Fixed(u32),
    /// By the next parameter.
    Indexed,
}

impl Path {
    /// An argument that is passed as it is.
    fn passed(ty: Handle<Type>) -> Self {
        Self { root: Root::Parameter(ty), steps: Vec::new() }
    }
}

impl Unpassable {
    /// Whether a parameter of this type may be given such an argument.
    fn concerns(self, ty: &TypeInner) -> bool {
        match (self, ty.pointer_space()) {
            (Self::Parts, space) => space.is_some() || ty.is_handle(),
            (_, None | Some(AddressSpace::Function | AddressSpace::Private)) => false,
            (Self::SharedMemory, Some(_)) => true,
        }
    }

    fn is_in_call(
        self,
        module: &Module,
        caller: &Function,
        callee: Handle<Function>,
        given: &[Value],
    ) -> bool {
        // The target replaces the whole call, and can take any texture.
        if Intrinsic::of(&module.functions[callee]).is_some() {
            return false;
        }
        module.functions[callee].arguments.iter().zip(given).any(|(parameter, &value)| {
            self.concerns(&module.types[parameter.ty].inner)
                && (self == Self::SharedMemory || ir::access_base(caller, value).is_some())
        })
    }
}

/// The function that is, or will be, the copy for `call`.
fn reserve_copy(module: &mut Module, copies: &mut Copies, call: Call) -> Handle<Function> {
    let callee = call.callee;
    *copies.entry(call).or_insert_with(|| {
        let result = module.functions[callee].result.clone();
        let span = module.functions.get_span(callee);
        module.functions.append(Function { result, ..Function::default() }, span)
    })
}

struct Specialize<'a> {
    unpassable: Unpassable,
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
        let (call, passed) = take_apart(b, self.unpassable, callee, &arguments);
        let copy = b.with_module(|module| reserve_copy(module, self.copies, call));
        b.call(copy, passed)
    }
}

/// The form of a call, and what to pass to the copy of that form.
fn take_apart(
    b: &Builder<'_>,
    unpassable: Unpassable,
    callee: Handle<Function>,
    given: &[Value],
) -> (Call, Vec<Value>) {
    let expression = |value: Value| b.inspect(|_, function| function.expressions[value].clone());
    let is_special =
        b.inspect(|module, caller| unpassable.is_in_call(module, caller, callee, given));
    let (mut arguments, mut passed, mut roots) = (Vec::new(), Vec::new(), Vec::new());

    for (position, mut value) in given.iter().copied().enumerate() {
        let declared = b.inspect(|module, _| module.functions[callee].arguments[position].ty);
        if !is_special || !b.inspect(|module, _| unpassable.concerns(&module.types[declared].inner))
        {
            arguments.push(Path::passed(declared));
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

fn write_copy(
    module: &mut Module,
    unpassable: Unpassable,
    call: &Call,
    copies: &mut Copies,
) -> Function {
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

    // A name would make the writers bind a texture with `let`.
    let Function { named_expressions, expressions, .. } = &mut original;
    named_expressions
        .retain(|&value, _| !matches!(expressions[value], Expression::FunctionArgument(_)));
    let mut rules = Specialize { unpassable, copies, arguments: Some(arguments) };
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
        "pointer arguments need more than {MAX_SPECIALIZED_EXPRESSIONS} expressions of copied code"
    );
    Error::new(ErrorKind::Limit, message)
        .label(module.functions.get_span(function), "copied for each part that it is given")
        .note("pass values, or whole `function` and `private` variables: those need no copies")
}
