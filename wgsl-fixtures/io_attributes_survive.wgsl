// expect: wgsl msl
// Blend sources, the early depth test and the workgroup size stay on the wrapper.
enable dual_source_blending;
struct Blend { @location(0) @blend_src(1) weight: vec4f, @location(0) @blend_src(0) color: vec4f }
@fragment @early_depth_test(force) fn fs() -> Blend { return Blend(vec4f(0.5), vec4f(1.0)); }
@compute @workgroup_size(4, 2) fn cs() {}
