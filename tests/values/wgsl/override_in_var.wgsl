// out: 3 1056964608 4
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
override t: f32 = 0.5;
@compute @workgroup_size(1) fn main() {
    var m = mix(2.0, 4.0, t);
    var bits = vec2(bitcast<i32>(t), 0);
    var sum = t + t + t + t + t + t + t + t + 0 * (t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t + t);
    o[0] = i32(m);
    o[1] = bits.x;
    o[2] = i32(sum);
}
