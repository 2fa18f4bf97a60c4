@group(0) @binding(0)
var layers: texture_2d_array<f32>;
@group(0) @binding(1)
var samples: texture_multisampled_2d<f32>;
@group(0) @binding(2)
var result: texture_storage_2d_array<rgba8unorm,write>;
@group(0) @binding(3)
var<uniform> at: vec4<i32>;

fn cs_inner() {
    let _e9 = at;
    let _e10 = _e9.xy;
    let _e12 = at.z;
    let _e15 = at.w;
    let _e16 = textureNumLevels(layers);
    let _e19 = min(u32(_e15), (_e16 - 1u));
    let _e20 = textureDimensions(layers, _e19);
    let _e25 = textureNumLayers(layers);
    let _e30 = textureLoad(layers, vec2<i32>(min(vec2<u32>(_e9.xy), (_e20 - vec2(1u)))), min(u32(_e12), (_e25 - 1u)), _e19);
    let _e32 = textureDimensions(samples);
    let _e37 = textureNumSamples(samples);
    let _e42 = textureLoad(samples, vec2<i32>(min(vec2<u32>(_e9.xy), (_e32 - vec2(1u)))), min(u32(_e15), (_e37 - 1u)));
    let _e45 = textureDimensions(result);
    if all((vec2<u32>(_e10) < _e45)) {
        textureStore(result, _e10, _e12, (_e30 + _e42));
    }
    return;
}

@compute @workgroup_size(1, 1, 1)
fn cs() {
    cs_inner();
    return;
}
