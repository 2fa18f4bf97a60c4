//! Errors for valid WGSL that naga's parser cannot read. Its own would blame the shader.

use naga::{Expression, Literal, Module, Scalar, Span};

use crate::{Error, ErrorKind, Result, ir};

const SWIZZLE_ASSIGNMENT: &str =
    "assign each component by itself, or the whole vector: `v = vec3(a, v.z)` for `v.xy = a`";
const LINEAR_INDEXING: &str =
    "compute the index from `global_invocation_id` or `workgroup_id`, and `num_workgroups`";

/// Extensions of WGSL: the directive, the name and the way out.
const EXTENSIONS: [(&str, &str, &str); 4] = [
    ("requires", "swizzle_assignment", SWIZZLE_ASSIGNMENT),
    ("requires", "linear_indexing", LINEAR_INDEXING),
    (
        "requires",
        "uniform_buffer_standard_layout",
        "use a `var<storage>`, or align the buffer's arrays and structs to 16 bytes",
    ),
    ("enable", "subgroup_size_control", "read `@builtin(subgroup_size)`, and work with any size"),
];

/// The functions that take abstract numbers, and that naga does not evaluate.
const NOT_EVALUATED: [&str; 5] = ["mix", "smoothstep", "ldexp", "determinant", "transpose"];

const CONSTANT_FAILURES: [&str; 3] =
    ["Division by zero", "Remainder by zero", "Cannot access at the index"];

fn not_yet(what: &str, span: Span, way_out: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{what} is valid WGSL, but is not supported yet"))
        .label(span, "used here")
        .note(way_out)
}

/// Refuses a directive that names an extension which is not supported.
pub(super) fn check_extension(directive: &str, name: &str, span: Span) -> Result<()> {
    match EXTENSIONS.iter().find(|each| (each.0, each.1) == (directive, name)) {
        Some((.., way_out)) => Err(not_yet(&format!("`{directive} {name}`"), span, way_out)),
        None => Ok(()),
    }
}

/// Rewords an error of the parser, if it is about valid WGSL. naga keeps the kinds of its errors
/// private, so they are told by their text.
pub(super) fn explain(error: Error, source: &str) -> Error {
    let Some((span, _)) = error.labels().next() else { return error };
    let (text, message) = (text_at(source, span), error.message());
    let notes_say = |words: &str| error.notes().iter().any(|note| note.contains(words));

    if message.starts_with("Not implemented as constant expression") {
        let way_out = "compute the value in a `let` inside a function, or write out its result";
        not_yet(&format!("`{text}` in a constant expression"), span, way_out)
    } else if notes_say("Subexpression(s) are not constant") && NOT_EVALUATED.contains(&text) {
        abstract_call(text, span)
    } else if CONSTANT_FAILURES.contains(&message) && follows_short_circuit(source, span) {
        error
            .note("if a constant on the left of `&&` or `||` skips this, the WGSL is valid, but is not supported yet")
            .note("then copy the divisor or the index into a `let` first")
    } else if notes_say("assignments to swizzles") && names_each_component_once(text) {
        not_yet("assignment to a swizzle", span, SWIZZLE_ASSIGNMENT)
    } else if message.starts_with("unknown builtin")
        && matches!(text, "global_invocation_index" | "workgroup_index")
    {
        not_yet(&format!("`@builtin({text})`"), span, LINEAR_INDEXING)
    } else {
        error
    }
}

/// `v.xx = a` is not valid.
fn names_each_component_once(target: &str) -> bool {
    let swizzle = target.rsplit('.').next().unwrap_or_default();
    swizzle.chars().all(|component| swizzle.matches(component).count() == 1)
}

/// Refuses a call that the parser has left to run time, though its arguments have no concrete type.
pub(super) fn check_abstract_calls(module: &Module, source: &str) -> Result<()> {
    for (_, function) in ir::functions(module) {
        let is_abstract = |value| match function.expressions[value] {
            Expression::Literal(literal) => matches!(literal, Literal::AbstractFloat(_)),
            Expression::Splat { value, .. } => {
                matches!(
                    function.expressions[value],
                    Expression::Literal(Literal::AbstractFloat(_))
                )
            }
            Expression::Compose { ty, .. } => {
                module.types[ty].inner.scalar() == Some(Scalar::ABSTRACT_FLOAT)
            }
            _ => false,
        };
        let is_call = |each: &_| matches!(*each, Expression::Math { arg, .. } if is_abstract(arg));
        if let Some(call) = function.expressions.fetch_if(is_call) {
            let span = function.expressions.get_span(call);
            return Err(abstract_call(text_at(source, span), span));
        }
    }
    Ok(())
}

fn abstract_call(function: &str, span: Span) -> Error {
    let what = format!("`{function}` of constants without a concrete type");
    not_yet(&what, span, "give the first argument a type, as in `1.0f` or `vec3f(1, 2, 3)`")
}

fn follows_short_circuit(source: &str, span: Span) -> bool {
    let before = span.to_range().and_then(|range| source.get(..range.start)).unwrap_or_default();
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    statement.contains("&&") || statement.contains("||")
}

fn text_at(source: &str, span: Span) -> &str {
    span.to_range().and_then(|range| source.get(range)).unwrap_or_default()
}
