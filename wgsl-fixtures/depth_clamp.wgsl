// expect: wgsl msl
// The depth range joins the shader's own immediates.
var<immediate> bias: f32;
@fragment fn fs(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 { return at.z + bias; }
