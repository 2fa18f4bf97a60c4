//! naga ignores the flags of a ray query that cull faces or skip a kind of geometry.
//!
//! Nothing in its IR reaches the query's parameters, so this adds to its text.

use naga::{Module, RayFlag};

/// The start of the last line on which naga sets a parameter from `desc.flags`.
const LAST_PARAMETER: &str = "params.accept_any_intersection((desc.flags & ";

/// Each flag, with the mode that it sets and its value.
const MODES: [(RayFlag, &str, &str); 4] = [
    (RayFlag::CULL_BACK_FACING, "triangle_cull_mode", "back"),
    (RayFlag::CULL_FRONT_FACING, "triangle_cull_mode", "front"),
    (RayFlag::SKIP_TRIANGLES, "geometry_cull_mode", "triangle"),
    (RayFlag::SKIP_AABBS, "geometry_cull_mode", "bounding_box"),
];

/// Sets the missing parameters wherever a query is initialized.
///
/// ```text
/// if ((desc.flags & 16) != 0) { params.set_triangle_cull_mode(triangle_cull_mode::back); }
/// ```
pub(in crate::back::msl) fn add_cull_modes(module: &Module, code: &mut String) {
    if module.special_types.ray_desc.is_none() {
        return;
    }
    let mut completed = String::with_capacity(code.len());
    for line in code.split_inclusive('\n') {
        completed.push_str(line);
        let (indent, statement) = line.split_at(line.len() - line.trim_start().len());
        if statement.starts_with(LAST_PARAMETER) {
            completed.extend(MODES.map(|(flag, mode, value)| {
                let call = format!("params.set_{mode}(metal::raytracing::{mode}::{value});");
                format!("{indent}if ((desc.flags & {}) != 0) {{ {call} }}\n", flag.bits())
            }));
        }
    }
    *code = completed;
}
