// expect: error
// The stages disagree on a type.
struct Out { @builtin(position) position: vec4f, @location(0) uv: vec2f }
@vertex fn vs() -> Out { return Out(); }
@fragment fn fs(@location(0) uv: vec3f) {}
