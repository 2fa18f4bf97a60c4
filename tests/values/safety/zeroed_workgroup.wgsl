// out: 0 0 0 4
// Arrays in structs in arrays, atomics, a length that is an override, and more elements than invocations.
override COUNT = 7u;
struct Cell { hits: array<atomic<u32>, 3>, corners: array<vec3i, 5>, flag: bool, turn: mat2x2f }
var<workgroup> cells: array<Cell, 3>;
var<workgroup> row: array<i32, COUNT * 3>;
var<workgroup> total: atomic<i32>;
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&total, n[1]);
    workgroupBarrier();
    if id.x != 0u { return; }
    var seen = vec3(0);
    for (var i = 0u; i < 21u; i++) {
        seen.x |= row[i];
        seen.y |= i32(atomicLoad(&cells[i % 3u].hits[i / 7u])) | cells[i % 3u].corners[i % 5u].z;
        seen.z |= i32(cells[i % 3u].flag) | bitcast<i32>(cells[i % 3u].turn[1].y);
    }
    o[0] = seen.x; o[1] = seen.y; o[2] = seen.z; o[3] = atomicLoad(&total);
}
