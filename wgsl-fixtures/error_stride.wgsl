// expect: error
// A stride is a multiple of 4.
@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner, 1.0); }
