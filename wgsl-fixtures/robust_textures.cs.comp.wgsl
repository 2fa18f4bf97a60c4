@group(0) @binding(0)
var layers: texture_2d_array<f32>;
@group(0) @binding(1)
var samples: texture_multisampled_2d<f32>;
@group(0) @binding(2)
var result: texture_storage_2d_array<rgba8unorm,write>;
@group(0) @binding(3)
var<uniform> at: vec4<i32>;

fn cs_inner() {
    let _e10 = at;
    let _e11 = _e10.xy;
    let _e13 = at.z;
    let _e14 = at;
    let _e17 = at.z;
    let _e19 = at.w;
    let _e20 = textureNumLevels(layers);
    let _e24 = min(u32(_e19), (_e20 - 1u));
    let _e25 = textureDimensions(layers, _e24);
    let _e31 = textureNumLayers(layers);
    let _e36 = textureLoad(layers, min(vec2<u32>(_e14.xy), (_e25 - vec2(1u))), min(u32(_e17), (_e31 - 1u)), _e24);
    let _e37 = at;
    let _e40 = at.w;
    let _e41 = textureDimensions(samples);
    let _e47 = textureNumSamples(samples);
    let _e52 = textureLoad(samples, min(vec2<u32>(_e37.xy), (_e41 - vec2(1u))), min(u32(_e40), (_e47 - 1u)));
    let _e55 = textureDimensions(result);
    let _e59 = textureNumLayers(result);
    if (all((vec2<u32>(_e11) < _e55)) && (u32(_e13) < _e59)) {
        textureStore(result, _e11, _e13, (_e36 + _e52));
    }
    return;
}

@compute @workgroup_size(1, 1, 1)
fn cs() {
    cs_inner();
    return;
}
