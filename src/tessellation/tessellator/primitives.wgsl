// The output as triangles or lines.

fn primitive_count(levels: Patch) -> u32 {
    return select(u32(count_primitives(levels)), 0u, is_culled(levels));
}

fn vertex_of(levels: Patch, primitive: u32, corner: u32) -> u32 {
    return u32(index_of(levels, wound_vertex(levels, primitive, corner)));
}

fn coordinate(levels: Patch, primitive: u32, corner: u32) -> vec3f {
    return to_float(position(levels, wound_vertex(levels, primitive, corner)));
}

// Applies the winding, by swapping corners 1 and 2.
fn wound_vertex(levels: Patch, primitive: u32, corner: u32) -> Vertex {
    let wound = select(corner, 3 - corner, NEGATIVE_AREA & (corner != 0));
    return corner_vertex(levels, i32(primitive), i32(wound));
}
