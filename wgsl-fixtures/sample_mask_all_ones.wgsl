// expect: wgsl
// A mask that keeps all four samples adds nothing.
@fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }
