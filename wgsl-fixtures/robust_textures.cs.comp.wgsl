@group(0) @binding(0)
var layers: texture_2d_array<f32>;
@group(0) @binding(1)
var samples: texture_multisampled_2d<f32>;
@group(0) @binding(2)
var result: texture_storage_2d_array<rgba8unorm,write>;
@group(0) @binding(3)
var<uniform> at: vec4<i32>;

fn cs_inner() {
    let _e15 = at;
    let _e16 = _e15.xy;
    let _e18 = at.z;
    let _e19 = at;
    let _e22 = at.z;
    let _e24 = at.w;
    let _e25 = textureNumLevels(layers);
    let _e28 = min(u32(_e24), (_e25 - 1u));
    let _e29 = textureDimensions(layers, _e28);
    let _e34 = textureNumLayers(layers);
    let _e39 = textureLoad(layers, vec2<i32>(min(vec2<u32>(_e19.xy), (_e29 - vec2(1u)))), min(u32(_e22), (_e34 - 1u)), _e28);
    let _e40 = at;
    let _e43 = at.w;
    let _e44 = textureDimensions(samples);
    let _e49 = textureNumSamples(samples);
    let _e54 = textureLoad(samples, vec2<i32>(min(vec2<u32>(_e40.xy), (_e44 - vec2(1u)))), min(u32(_e43), (_e49 - 1u)));
    let _e57 = textureDimensions(result);
    if all((vec2<u32>(_e16) < _e57)) {
        textureStore(result, _e16, _e18, (_e39 + _e54));
    }
    return;
}

@compute @workgroup_size(1, 1, 1)
fn cs() {
    cs_inner();
    return;
}
