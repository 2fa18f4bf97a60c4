// expect: error
// The pipeline file has Rust's spelling of a key.
@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner, 1.0); }
