//! Errors for valid WGSL that naga's parser cannot read. Its own would blame the shader.

use naga::Span;

use crate::{Error, ErrorKind, Result};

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
    let text = span.to_range().and_then(|range| source.get(range)).unwrap_or_default();
    let message = error.message();

    if message.starts_with("Not implemented as constant expression") {
        let function = text.split(|each: char| !each.is_alphanumeric()).next().unwrap_or_default();
        let way_out = "compute the value in a `let` inside a function, or write out its result";
        not_yet(&format!("`{function}` in a constant expression"), span, way_out)
    } else if error.notes().iter().any(|note| note.contains("assignments to swizzles"))
        && names_each_component_once(text)
    {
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
