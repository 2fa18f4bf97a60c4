//! Reading takes memory in proportion to the module.

use naga_pipeline::Shader;

use crate::glsl;

/// The bytes that are allocated to read `count` functions, each with constants of its own.
fn allocated(count: u32) -> u64 {
    let function =
        |n| format!("vec4 f{n}(vec4 v) {{ return v * {n}.5 + vec4({n}.1, {n}.2, {n}.3, 1); }}");
    let functions: String = (0..count).map(function).collect();
    let calls: String = (0..count).map(|n| format!("c = f{n}(c);")).collect();
    let source = format!("layout(location = 0) out vec4 c; {functions} void main() {{ {calls} }}");
    let module = glsl::compile("frag", &source);
    allocation_counter::measure(|| _ = Shader::from_spirv(&module).unwrap()).bytes_total
}

#[test]
fn constants_are_not_copied_into_every_function() {
    let (small, large) = (allocated(50), allocated(400));
    assert!(large < 10 * small, "{small} bytes for 50 functions, and {large} for 400");
}
