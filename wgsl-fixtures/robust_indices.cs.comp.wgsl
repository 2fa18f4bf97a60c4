struct Table {
    count: atomic<u32>,
    rows: array<vec3<f32>>,
}

@group(0) @binding(0)
var<storage, read_write> table: Table;
@group(0) @binding(1)
var<uniform> i: i32;
var<workgroup> hits: array<atomic<u32>, 8>;

fn cs_inner() {
    let _e5 = i;
    let _e11 = min(u32(_e5), (max(arrayLength((&table.rows)), 1u) - 1u));
    let _e18 = table.rows[_e11];
    let _e30 = table.rows[min(5u, (max(arrayLength((&table.rows)), 1u) - 1u))][min(u32(_e5), 2u)];
    table.rows[_e11] = (mat2x3<f32>()[min(u32(_e5), 1u)] + (_e18 * _e30));
    let _e38 = atomicAdd((&hits[min(u32(_e5), 7u)]), arrayLength((&table.rows)));
    return;
}

@compute @workgroup_size(1, 1, 1)
fn cs() {
    cs_inner();
    return;
}
