// out: 2139095040 1 1
enable f16;
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
@compute @workgroup_size(1) fn main() {
    // WGSL leaves these values open. IEEE 754 gives infinity and NaN, as the test devices do.
    let big = 3e38f;
    o[0] = bitcast<i32>(big * big);
    let negative = -1.0;
    o[1] = i32((bitcast<u32>(sqrt(negative)) & 0x7fffffff) > 0x7f800000);
    let large = 1e9;
    o[2] = i32(f32(f16(large)) >= 65504);
}
