// Which patch a vertex of the final draw belongs to, and where it lies in that patch.

// One primitive of the final draw.
struct Output {
    item: u32,
    // Among those of the item.
    primitive: u32,
}

// Entry `g` of the guide is the item that holds primitive `g << shift`. So the item of any
// primitive lies between two entries, which are mostly the same.
fn find_output(primitive: u32) -> Output {
    let entry = guide_address(primitive >> scratch[GUIDE_SHIFT]);
    var item = scratch[entry];
    let last = scratch[entry + 1];
    if last > item {
        for (var stride = 1u << firstLeadingBit(last - item); stride > 0; stride >>= 1) {
            let next = min(item + stride, last);
            item = select(item, next, scratch[start_address(next)] <= primitive);
        }
    }
    return Output(item, primitive - scratch[start_address(item)]);
}

// A geometry stage's `PrimitiveId`: how many primitives the instance's patches gave before this one.
fn tessellated_primitive_id(output: Output) -> u32 {
    let first_item = output.item - primitive_id(output.item);
    return scratch[start_address(output.item)] - scratch[start_address(first_item)] + output.primitive;
}

fn tess_coord(output: Output, corner: u32) -> vec3f {
    let at = record_address(output.item);
    let outer = vec4i(vec4(scratch[at], scratch[at + 1], scratch[at + 2], scratch[at + 3]));
    let inner = vec2i(vec2(scratch[at + 4], scratch[at + 5]));
    return coordinate(Patch(outer, inner), output.primitive, corner);
}
