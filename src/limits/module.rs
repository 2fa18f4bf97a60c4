//! The limits on a module, checked before anything recurses into it.

use naga::{Binding, Block, Expression, Function, Module, Span, TypeInner};

use super::{MAX_BLOCK_DEPTH, MAX_FUNCTIONS, MAX_LOCATIONS, MAX_TYPE_DEPTH};
use crate::{
    Error, ErrorKind, Result,
    ir::{self, Value, walk},
};

fn too_many(limit: usize, what: &str, span: Span) -> Error {
    Error::new(ErrorKind::Limit, format!("the shader has more than {limit} {what}"))
        .label(span, "the limit is passed here")
}

/// Checks a module that need not be valid, and gives the depth of its blocks.
pub(crate) fn check(module: &Module) -> Result<usize> {
    // naga's validator keeps a table of functions by global variables.
    if module.functions.len() + module.entry_points.len() > MAX_FUNCTIONS {
        return Err(too_many(MAX_FUNCTIONS, "functions", Span::UNDEFINED));
    }
    if module.global_variables.len() > MAX_FUNCTIONS {
        return Err(too_many(MAX_FUNCTIONS, "global variables", Span::UNDEFINED));
    }
    check_types(module)?;
    for function in module.entry_points.iter().map(|entry_point| &entry_point.function) {
        let arguments = function.arguments.iter().map(|argument| &argument.binding);
        let result = function.result.iter().map(|result| &result.binding);
        arguments
            .chain(result)
            .try_for_each(|binding| check_location(binding.as_ref(), Span::UNDEFINED))?;
    }
    ir::functions(module)
        .try_fold(0, |deepest, (_, function)| Ok(block_depth(&function.body)?.max(deepest)))
}

fn check_types(module: &Module) -> Result<()> {
    let mut depths: Vec<usize> = Vec::with_capacity(module.types.len());
    for (handle, ty) in module.types.iter() {
        let span = module.types.get_span(handle);
        let around =
            |part: naga::Handle<naga::Type>| depths.get(part.index()).map_or(0, |depth| depth + 1);
        let depth = match ty.inner {
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => around(base),
            TypeInner::Struct { ref members, .. } => {
                members
                    .iter()
                    .try_for_each(|member| check_location(member.binding.as_ref(), span))?;
                members.iter().map(|member| around(member.ty)).max().unwrap_or(0)
            }
            _ => 0,
        };
        if depth > MAX_TYPE_DEPTH {
            return Err(too_many(MAX_TYPE_DEPTH, "arrays and structs inside one another", span));
        }
        depths.push(depth);
    }
    Ok(())
}

/// naga's validator allocates a bit for every location up to the highest.
fn check_location(binding: Option<&Binding>, span: Span) -> Result<()> {
    match binding {
        Some(&Binding::Location { location: location @ MAX_LOCATIONS.., .. }) => {
            let message =
                format!("`@location({location})` is past the last location, {}", MAX_LOCATIONS - 1);
            Err(Error::new(ErrorKind::Limit, message).label(span, "declared here"))
        }
        _ => Ok(()),
    }
}

/// How many blocks are inside one another in `body`, itself included.
pub(crate) fn block_depth(body: &Block) -> Result<usize> {
    let mut deepest = 0;
    let mut waiting = vec![(body, 1)];
    while let Some((block, depth)) = waiting.pop() {
        deepest = depth.max(deepest);
        for (statement, &span) in block.span_iter() {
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

/// Names enough expressions of a valid module that none is written deeply nested. That spares the
/// writers' stack, and Metal's compiler, which stops at 256 brackets.
pub(crate) fn break_up_deep_expressions(module: &mut Module) {
    let ordinary = module.functions.iter_mut().map(|(_, function)| function);
    let entry_points = module.entry_points.iter_mut().map(|entry_point| &mut entry_point.function);
    for Function { expressions, named_expressions, .. } in ordinary.chain(entry_points) {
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
