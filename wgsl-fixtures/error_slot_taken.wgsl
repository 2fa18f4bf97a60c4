// expect: error
// The buffer of sizes cannot share a slot.
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn cs() { data[1] = 0u; }
