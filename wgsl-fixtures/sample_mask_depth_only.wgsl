// expect: wgsl msl
// A depth-only pipeline gets a fragment stage to carry its mask.
@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner, 1.0); }
@fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }
