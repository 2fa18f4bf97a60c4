// out: 3 4 1 2
enable f16;
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
@compute @workgroup_size(1) fn main() {
    var parts = frexp(vec2(f16(n[12])));
    o[0] = i32(4 * parts.fract.x);
    o[1] = i32(parts.exp.y);
    let split = modf(f16(n[9]) / 4);
    o[2] = i32(4 * split.fract);
    o[3] = i32(split.whole);
}
