// expect: error
// Doubles are not pulled.
@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner, 1.0); }
