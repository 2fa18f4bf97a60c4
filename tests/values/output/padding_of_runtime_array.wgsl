// out: 9 9 9 9 9 9 9 9 1 9 9 9 2 3 4 9 1 9 9 9 2 3 4 9 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<Item>;
struct Item { tag: i32, dir: vec3i }
@compute @workgroup_size(1) fn main() {
    o[n[1]] = Item(n[1], vec3(2, 3, 4));
    o[2] = o[n[1]];
}
