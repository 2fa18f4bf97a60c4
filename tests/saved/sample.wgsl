// Has most of what a reflection can describe.
enable clip_distances;

override gain = 1.0;

struct Camera { projection: mat4x4f }

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> weights: array<f32>;
@group(1) @binding(0) var colors: texture_2d_array<f32>;
@group(1) @binding(1) var linear: sampler;
@group(1) @binding(2) var shadows: texture_depth_cube;
@group(1) @binding(3) var compare: sampler_comparison;
@group(1) @binding(4) var heights: texture_2d<f32>;
@group(1) @binding(5) var ids: texture_multisampled_2d<u32>;
@group(1) @binding(6) var marks: texture_storage_3d<r32sint, write>;

struct Out {
    @builtin(position) @invariant position: vec4f,
    @builtin(clip_distances) distances: array<f32, 2>,
    @location(0) @interpolate(linear, centroid) uv: vec2f,
    @location(1) @interpolate(flat, either) layer: u32,
}

@vertex
fn vs(@location(0) at: vec3f, @builtin(instance_index) instance: u32) -> Out {
    let height = textureLoad(heights, vec2u(at.xy), 0).x + textureLoad(colors, vec2u(), 0, 0).x;
    let position = camera.projection * vec4f(at * weights[instance], height);
    return Out(position, array(at.x, at.y), at.xy, instance);
}

@fragment
fn fs(
    @location(0) @interpolate(linear, centroid) uv: vec2f,
    @location(1) @interpolate(flat, either) layer: u32,
) -> @location(0) vec4f {
    textureStore(marks, vec3u(layer), vec4i(textureLoad(ids, vec2u(uv), 1)));
    let light = textureSampleCompare(shadows, compare, uv.xyx, 0.5);
    return textureSample(colors, linear, uv, layer) * light * gain;
}

var<workgroup> total: atomic<u32>;

@compute @workgroup_size(8, 4)
fn count(@builtin(local_invocation_id) id: vec3u) {
    textureStore(marks, id, vec4i(i32(atomicAdd(&total, 1u))));
}
