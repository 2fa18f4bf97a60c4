// expect: wgsl
// The index must stay uniform, so the entry point gets no wrapper.
enable wgpu_binding_array;
struct Cell { value: u32 }
@group(0) @binding(0) var<storage, read_write> cells: binding_array<Cell, 4>;
@compute @workgroup_size(1) fn cs(@builtin(workgroup_id) group: vec3u) { cells[group.x].value = 1u; }
