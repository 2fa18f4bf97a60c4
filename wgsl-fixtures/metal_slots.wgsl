// expect: msl reflection
// Slots come from the map, and the entry point gets a name that Metal allows.
@group(0) @binding(3) var image: texture_2d<f32>;
@group(0) @binding(4) var smoothly: sampler;
@group(2) @binding(0) var<storage, read_write> result: vec4f;
var<workgroup> sum: f32;
@compute @workgroup_size(2) fn main() { result = textureSampleLevel(image, smoothly, vec2f(), sum); }
