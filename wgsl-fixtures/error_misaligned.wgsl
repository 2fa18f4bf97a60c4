// expect: error
// A 4-byte format needs a 4-byte offset.
@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner, 1.0); }
