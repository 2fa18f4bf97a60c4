// out: 1073757184 2 1073757184 1140867584 4 3 2
enable f16;
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
@compute @workgroup_size(1) fn main() {
    // 1073757184 is the bits of (1h, 2h), and 1140867584 of (3h, 4h).
    let halves = vec4(f16(n[1]), f16(n[2]), f16(n[3]), f16(n[4]));
    o[0] = bitcast<i32>(halves.xy);
    o[1] = i32(bitcast<vec2h>(o[0]).y);
    let words = bitcast<vec2i>(halves);
    o[2] = words.x;
    o[3] = words.y;
    o[4] = i32(bitcast<vec4h>(words).w);
    o[5] = i32(bitcast<vec4h>(bitcast<vec2f>(halves)).z);
    o[6] = i32(bitcast<vec2h>(bitcast<f32>(halves.xy)).y);
}
