// The output in point mode: each vertex is a primitive.

fn primitive_count(levels: Patch) -> u32 {
    return vertex_count(levels);
}

fn vertex_of(levels: Patch, primitive: u32, corner: u32) -> u32 {
    return primitive;
}

fn coordinate(levels: Patch, primitive: u32, corner: u32) -> vec3f {
    return vertex_coordinate(levels, primitive);
}
