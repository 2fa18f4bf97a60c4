// out: 2 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
override fancy = false;
@compute @workgroup_size(1) fn main() { if fancy { o[1] = n[1]; return; } o[0] = n[2]; }
