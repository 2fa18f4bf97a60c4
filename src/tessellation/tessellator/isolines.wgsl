// The isoline domain. The first outer level counts the lines, which lie at equal steps of v
// short of 1. The second divides each line along u.

// The indices of a point along u and v.
alias Vertex = vec2i;

fn prepare(outer: vec4f, inner: vec2f) -> Patch {
    if !are_positive(outer.xy) {
        return Patch();
    }
    let lines = subdivide_equally(fixed_level(outer.x));
    return Patch(vec4i(lines, subdivide(fixed_level(outer.y)), 0, 0), vec2i());
}

fn count_primitives(levels: Patch) -> i32 {
    return segments(levels.outer.x) * segments(levels.outer.y);
}

fn count_vertices(levels: Patch) -> i32 {
    return segments(levels.outer.x) * (segments(levels.outer.y) + 1);
}

fn corner_vertex(levels: Patch, primitive: i32, corner: i32) -> Vertex {
    let per_line = segments(levels.outer.y);
    let line = quotient(primitive, per_line);
    return Vertex(primitive - line * per_line + corner, line);
}

fn nth_vertex(levels: Patch, index: i32) -> Vertex {
    let per_line = segments(levels.outer.y) + 1;
    let line = quotient(index, per_line);
    return Vertex(index - line * per_line, line);
}

fn index_of(levels: Patch, vertex: Vertex) -> i32 {
    return vertex.y * (segments(levels.outer.y) + 1) + vertex.x;
}

fn position(levels: Patch, vertex: Vertex) -> vec3i {
    return vec3i(point_at(levels.outer.y, vertex.x), point_at(levels.outer.x, vertex.y), 0);
}
