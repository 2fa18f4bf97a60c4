// expect: wgsl msl spirv
// The last vertex needs 12 bytes, not a whole stride of 32.
@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner, 1.0); }
