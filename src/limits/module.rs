//! The limits on a module, checked before anything recurses into it.

use naga::{Binding, Block, Expression, Function, Module, Span, Statement, TypeInner};

use super::{
    MAX_ARGUMENTS, MAX_BLOCK_DEPTH, MAX_CONSTANT_VALUES, MAX_FUNCTIONS, MAX_LOCATIONS,
    MAX_STRUCT_MEMBERS, MAX_SWITCH_CASES, MAX_TYPE_DEPTH, too_many,
};
use crate::{
    Error, ErrorKind, Result,
    ir::{self, Value, walk},
};

/// Checks a module that need not be valid, and gives the depth of its blocks.
///
/// Every `@location` must be below `location_limit`.
pub(crate) fn check(module: &Module, location_limit: u32) -> Result<usize> {
    // naga's validator keeps a table of functions by global variables.
    if module.functions.len() + module.entry_points.len() > MAX_FUNCTIONS {
        return Err(too_many(MAX_FUNCTIONS, "functions", Span::UNDEFINED));
    }
    if module.global_variables.len() > MAX_FUNCTIONS {
        return Err(too_many(MAX_FUNCTIONS, "global variables", Span::UNDEFINED));
    }
    super::names::check(module)?;
    check_types(module, location_limit)?;
    check_constants(module)?;
    if let Some(long) = module.functions.fetch_if(|each| each.arguments.len() > MAX_ARGUMENTS) {
        let span = module.functions.get_span(long);
        return Err(too_many(MAX_ARGUMENTS, "arguments to one function", span));
    }
    for function in module.entry_points.iter().map(|entry_point| &entry_point.function) {
        let arguments = function.arguments.iter().map(|argument| &argument.binding);
        let result = function.result.iter().map(|result| &result.binding);
        arguments.chain(result).try_for_each(|binding| {
            check_location(binding.as_ref(), location_limit, Span::UNDEFINED)
        })?;
    }
    ir::functions(module)
        .try_fold(0, |deepest, (_, function)| Ok(block_depth(&function.body)?.max(deepest)))
}

/// How a type nests. The element of an array counts once.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    members: usize,
}

fn check_types(module: &Module, location_limit: u32) -> Result<()> {
    let mut nestings: Vec<Nesting> = Vec::with_capacity(module.types.len());
    for (handle, ty) in module.types.iter() {
        let span = module.types.get_span(handle);
        let mut own = Nesting::default();
        let mut hold = |part: naga::Handle<naga::Type>| {
            let Nesting { depth, members } =
                nestings.get(part.index()).copied().unwrap_or_default();
            own.depth = own.depth.max(depth + 1);
            own.members = own.members.saturating_add(members.max(1));
        };
        match ty.inner {
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => hold(base),
            TypeInner::Struct { ref members, .. } => {
                for member in members {
                    check_location(member.binding.as_ref(), location_limit, span)?;
                    hold(member.ty);
                }
            }
            // In a uniform buffer, naga's SPIR-V writer may make a member of each column.
            TypeInner::Matrix { columns, .. } => own.members = columns as usize,
            _ => {}
        }
        if own.depth > MAX_TYPE_DEPTH {
            return Err(too_many(MAX_TYPE_DEPTH, "arrays and structs inside one another", span));
        }
        if own.members > MAX_STRUCT_MEMBERS {
            return Err(too_many(
                MAX_STRUCT_MEMBERS,
                "members in one struct, nested ones too",
                span,
            ));
        }
        nestings.push(own);
    }
    Ok(())
}

/// The text writers write a part of a constant again each time it occurs.
fn check_constants(module: &Module) -> Result<()> {
    let mut sizes: Vec<usize> = Vec::with_capacity(module.global_expressions.len());
    for (value, expression) in module.global_expressions.iter() {
        let size_of = |part: &Value| sizes.get(part.index()).copied().unwrap_or(1);
        let size = match expression {
            Expression::Compose { components, .. } => {
                components.iter().map(size_of).fold(0, usize::saturating_add)
            }
            _ => 1,
        };
        if size > MAX_CONSTANT_VALUES {
            let span = module.global_expressions.get_span(value);
            return Err(too_many(MAX_CONSTANT_VALUES, "numbers in one constant", span));
        }
        sizes.push(size);
    }
    Ok(())
}

/// naga's validator allocates a bit for every location up to the highest.
fn check_location(binding: Option<&Binding>, limit: u32, span: Span) -> Result<()> {
    match binding {
        Some(&Binding::Location { location, .. }) if location >= limit => {
            let message =
                format!("`@location({location})` is past the last location, {}", MAX_LOCATIONS - 1);
            Err(Error::new(ErrorKind::Limit, message).label(span, "declared here"))
        }
        _ => Ok(()),
    }
}

/// How many blocks are inside one another in `body`, itself included.
fn block_depth(body: &Block) -> Result<usize> {
    let mut deepest = 0;
    let mut waiting = vec![(body, 1)];
    while let Some((block, depth)) = waiting.pop() {
        deepest = depth.max(deepest);
        for (statement, &span) in block.span_iter() {
            if matches!(statement, Statement::Switch { cases, .. } if cases.len() > MAX_SWITCH_CASES + 1)
            {
                return Err(too_many(MAX_SWITCH_CASES, "cases in one `switch`", span));
            }
            for inner in walk::blocks(statement) {
                if depth == MAX_BLOCK_DEPTH {
                    return Err(too_many(MAX_BLOCK_DEPTH, "blocks inside one another", span)
                        .note("each `else if` is one deeper than the last; a `switch` is not"));
                }
                waiting.push((inner, depth + 1));
            }
        }
    }
    Ok(deepest)
}

/// The text writers recurse into an expression's operands, and put brackets around each.
const DEEPEST_WRITTEN_EXPRESSION: u32 = 24;

/// Names enough expressions of a valid module that none is written deeply nested. That protects
/// the writers' stack, and Metal's compiler stops at 256 brackets.
pub(crate) fn break_up_deep_expressions(module: &mut Module) {
    for Function { expressions, named_expressions, .. } in ir::functions_mut(module) {
        let mut depths = vec![0; expressions.len()];
        for (value, expression) in expressions.iter() {
            // The base of an access may be a pointer, which cannot be named. Types bound those.
            let pointer = match *expression {
                Expression::Access { base: pointer, .. }
                | Expression::AccessIndex { base: pointer, .. }
                | Expression::Load { pointer }
                | Expression::ArrayLength(pointer) => Some(pointer),
                _ => None,
            };
            let mut depth = 0;
            walk::operands(expression, |operand: Value| {
                let own = &mut depths[operand.index()];
                if *own >= DEEPEST_WRITTEN_EXPRESSION && Some(operand) != pointer {
                    named_expressions.entry(operand).or_insert_with(|| "partial".to_owned());
                    *own = 0;
                }
                depth = depth.max(*own + 1);
            });
            let is_written_apart = named_expressions.contains_key(&value)
                || matches!(expression, Expression::Load { .. });
            depths[value.index()] = if is_written_apart { 0 } else { depth };
        }
    }
}
