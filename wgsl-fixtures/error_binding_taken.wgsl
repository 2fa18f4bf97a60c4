// expect: error
// The fragment stage has the binding that vertex buffer 0 would get.
@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner, 1.0); }
@group(1) @binding(0) var<uniform> tint: vec4f;
@fragment fn fs() -> @location(0) vec4f { return tint; }
