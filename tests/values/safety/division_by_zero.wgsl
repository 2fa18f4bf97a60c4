// out: 7 0
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
@compute @workgroup_size(1) fn main() { o[0] = n[7] / n[0]; o[1] = n[7] % n[0]; }
