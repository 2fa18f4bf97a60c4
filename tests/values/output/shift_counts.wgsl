// out: 6 1
@group(0) @binding(0) var<storage> n: array<u32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<u32, 64>;
@compute @workgroup_size(1) fn main() { o[0] = n[3] << n[33]; o[1] = n[4] >> n[34]; }
