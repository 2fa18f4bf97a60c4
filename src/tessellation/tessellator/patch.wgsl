// What all domains share. The file of each domain defines `prepare`, a type `Vertex`, and:
//
//   count_primitives(Patch), count_vertices(Patch)    for a patch that is not culled
//   corner_vertex(Patch, primitive, corner) -> Vertex  triangles have a positive area in (u, v)
//   nth_vertex(Patch, index) -> Vertex                 and its inverse, index_of(Patch, Vertex)
//   position(Patch, Vertex) -> vec3i                   in fixed point

// A `Subdivision` for each tessellation level. All zeros if the patch is culled.
struct Patch {
    outer: vec4i,
    inner: vec2i,
}

fn is_culled(levels: Patch) -> bool {
    return levels.outer.x == 0;
}

fn vertex_count(levels: Patch) -> u32 {
    return select(u32(count_vertices(levels)), 0u, is_culled(levels));
}

fn vertex_coordinate(levels: Patch, vertex: u32) -> vec3f {
    return to_float(position(levels, nth_vertex(levels, i32(vertex))));
}

fn to_float(fixed_point: vec3i) -> vec3f {
    return vec3f(fixed_point) * (1.0 / ONE);
}
