// expect: wgsl msl
// The user has taken the names that the passes would choose.
struct vs_outputs { value: f32 }
var<private> vertex_index: u32;
fn vs_inner() -> vs_outputs { return vs_outputs(f32(vertex_index)); }
@vertex fn vs(@location(0) position: f32) -> @builtin(position) vec4f {
    if position < 0.0 { return vec4f(); }
    return vec4f(vs_inner().value);
}
