// out: 1 1 1 9 9 2 9 9 1 1 1 9 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<vec3i>;
@compute @workgroup_size(1) fn main() {
    o[n[0]] = vec3(n[1]);
    o[1][n[1]] = 2;
    o[2] = select(o[1], o[0], n[1] == 1);
}
