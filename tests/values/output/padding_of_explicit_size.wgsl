// out: 1 9 9 2 9 9 9 9 3 3 3 9 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: S;
struct S { @size(12) a: i32, b: i32, @align(32) c: vec3i }
@compute @workgroup_size(1) fn main() {
    o = S(n[1], 2, vec3(3));
}
