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
    let _e12 = i;
    let _e18 = min(u32(_e12), (max(arrayLength((&table.rows)), 1u) - 1u));
    let _e20 = i;
    let _e28 = table.rows[_e18];
    let _e37 = i;
    let _e42 = table.rows[min(5u, (max(arrayLength((&table.rows)), 1u) - 1u))][min(u32(_e37), 2u)];
    table.rows[_e18] = (mat2x3<f32>()[min(u32(_e20), 1u)] + (_e28 * _e42));
    let _e45 = i;
    let _e52 = atomicAdd((&hits[min(u32(_e45), 7u)]), arrayLength((&table.rows)));
    return;
}

@compute @workgroup_size(1, 1, 1)
fn cs() {
    cs_inner();
    return;
}
