// out: 1 2 3 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: vec3i;
@compute @workgroup_size(1) fn main() {
    o = vec3(n[1], 2, 7);
    o[n[2]] = o.x + o.y;
}
