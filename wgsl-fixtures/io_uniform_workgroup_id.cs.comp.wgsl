enable wgpu_binding_array;

struct Cell {
    value: u32,
}

@group(0) @binding(0)
var<storage, read_write> cells: binding_array<Cell, 4>;

@compute @workgroup_size(1, 1, 1)
fn cs(@builtin(workgroup_id) group: vec3<u32>) {
    cells[min(group.x, 3u)].value = 1u;
    return;
}
