// expect: error
// Depth would be written for samples that the mask drops.
@fragment @early_depth_test(force) fn fs() -> @location(0) vec4f { return vec4f(1.0); }
