enable wgpu_binding_array;

struct List {
    items: array<u32>,
}

struct fs_outputs {
    @location(0) color: u32,
}

@group(0) @binding(0)
var<storage> lists: binding_array<List>;

fn fs_inner(i_1: u32) -> u32 {
    let _e12 = lists[min(i_1, 5u)].items[min(i_1, (max(arrayLength((&lists[min(i_1, 5u)].items)), 1u) - 1u))];
    return _e12;
}

@fragment
fn fs(@location(0) @interpolate(flat) i: u32) -> fs_outputs {
    let _e1 = fs_inner(i);
    return fs_outputs(_e1);
}
