// expect: wgsl msl
// Loads are clamped, and stores are skipped.
@group(0) @binding(0) var layers: texture_2d_array<f32>;
@group(0) @binding(1) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(2) var result: texture_storage_2d_array<rgba8unorm, write>;
@group(0) @binding(3) var<uniform> at: vec4i;
@compute @workgroup_size(1) fn cs() {
    textureStore(result, at.xy, at.z, textureLoad(layers, at.xy, at.z, at.w) + textureLoad(samples, at.xy, at.w));
}
