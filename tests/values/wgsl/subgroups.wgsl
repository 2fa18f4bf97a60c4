// out: 3 4 5 6 7 1
// wgpu offers subgroups only on newer versions of lavapipe, and the Metal harness has none.
// skip: naga wgsl msl
enable subgroups;
requires subgroup_id, pointer_composite_access;
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
@compute @workgroup_size(1) fn main() {
    o[0] = subgroupShuffle(subgroupAdd(n[3]), n[0]);
    o[1] = subgroupBroadcast(n[4], 0);
    o[2] = subgroupShuffleXor(n[5], 0);
    o[3] = subgroupShuffleDown(n[6], 0);
    o[4] = subgroupShuffleUp(n[7], 0);
    o[5] = i32(subgroupElect());
}
