// expect: msl spirv
// In SPIR-V both sample masks are arrays of one element.
struct O { @location(0) c: vec4f, @builtin(sample_mask) keep: u32 }
@fragment fn fs(@builtin(sample_mask) covered: u32) -> O { return O(vec4f(1.0), covered & 5u); }
