// expect: error
// WebGPU forbids a mask output with alpha-to-coverage.
@fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }
