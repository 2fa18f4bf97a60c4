// One direction of a Gaussian blur, through a tile in workgroup memory, and a luminance histogram.

const RADIUS = 4;
const WIDTH = 64u;

struct Settings {
    direction: vec2i,
    exposure: f32,
    weights: array<vec4f, 3>,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var blurred: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var<storage, read_write> histogram: array<atomic<u32>>;

var<workgroup> tile: array<vec3f, WIDTH + 2 * RADIUS>;
var<workgroup> bins: array<atomic<u32>, 64>;

fn weight(tap: u32) -> f32 {
    return settings.weights[tap / 4u][tap % 4u];
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

@compute @workgroup_size(WIDTH)
fn blur(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let along = settings.direction;
    let origin = along * i32(group.x * WIDTH) + along.yx * i32(group.y);
    for (var i = lane; i < WIDTH + 2 * RADIUS; i += WIDTH) {
        tile[i] = textureLoad(source, origin + along * (i32(i) - RADIUS), 0).rgb;
    }
    workgroupBarrier();

    var sum = vec3f();
    for (var tap = 0u; tap <= 2 * RADIUS; tap++) {
        sum += tile[lane + tap] * weight(tap);
    }
    textureStore(blurred, origin + along * i32(lane), vec4f(sum, 1.0));
}

@compute @workgroup_size(8, 8)
fn measure(@builtin(global_invocation_id) pixel: vec3u, @builtin(local_invocation_index) lane: u32) {
    if all(pixel.xy < textureDimensions(source)) {
        let stops = log2(luminance(textureLoad(source, pixel.xy, 0).rgb) * settings.exposure + 1e-4);
        atomicAdd(&bins[u32(saturate(stops / 16.0 + 0.5) * 63.0)], 1u);
    }
    workgroupBarrier();
    atomicAdd(&histogram[lane], atomicLoad(&bins[lane]));
}
