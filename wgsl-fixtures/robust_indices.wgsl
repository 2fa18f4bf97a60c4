// expect: wgsl msl
// Every kind of dynamic index is clamped, and equal clamps are shared.
struct Table { count: atomic<u32>, rows: array<vec3f> }
@group(0) @binding(0) var<storage, read_write> table: Table;
@group(0) @binding(1) var<uniform> i: i32;
var<workgroup> hits: array<atomic<u32>, 8>;
@compute @workgroup_size(1) fn cs() {
    let turn = mat2x3f();
    table.rows[i] = turn[i] + table.rows[i] * table.rows[5][i];
    atomicAdd(&hits[i], arrayLength(&table.rows));
}
