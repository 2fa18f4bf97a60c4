// out: 1 0 2 0 3 0 9 9 1 0 5 0 3 0 9 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<vec3<i64>, 2>;
@compute @workgroup_size(1) fn main() {
    o[0] = vec3(i64(n[1]), 2, 3);
    o[1] = o[0];
    o[1][n[1]] = 5;
}
