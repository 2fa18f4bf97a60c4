// out: 0 0 0 9 1073741824 1073741824 1073741824 9 1073741824 1073741824 1073741824 9 9 0 9 9 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<mat2x3f, 2>;
@compute @workgroup_size(1) fn main() {
    // 1073741824 is the bits of 2.0.
    o[0] = mat2x3(vec3(0.0), vec3(f32(n[2])));
    o[1][n[0]] = o[0] * vec2(1.0);
    o[1][1].y = 0.0;
}
