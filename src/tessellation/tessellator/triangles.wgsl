// The triangle domain: concentric triangles, each with two segments fewer on a side than the one
// around it, down to a point or a single triangle. The outermost ring's triangles and the edges'
// vertices are numbered first, and the rest from the center outwards.
//
// The sides are in the order of the outer levels: u = 0, v = 0, w = 0. They run from v = 1 through
// w = 1 and u = 1.

struct Vertex {
    // Which concentric triangle it is on. 0 is the edge of the patch.
    depth: i32,
    side: i32,
    // Counts from the start of that side. The last point of a side is the first of the next.
    index: i32,
}

fn prepare(outer: vec4f, inner: vec2f) -> Patch {
    if !(are_positive(outer.xy) & is_positive(outer.z)) {
        return Patch();
    }
    let edges = vec3i(fixed_level(outer.x), fixed_level(outer.y), fixed_level(outer.z));
    let highest_level = max(max(edges.x, edges.y), edges.z);
    return Patch(
        vec4i(subdivide(edges.x), subdivide(edges.y), subdivide(edges.z), 0),
        vec2i(subdivide_inner(fixed_level(inner.x), highest_level), 0),
    );
}

// The triangles inside a concentric triangle with `size` segments on a side.
fn triangles_inside(size: i32) -> i32 {
    return (3 * size * size) >> 1;
}

// The vertices inside it, without its own.
fn vertices_inside(size: i32) -> i32 {
    return select((3 * (size - 1) * (size - 1) + 3) >> 2, 0, size == 0);
}

// The largest size of a concentric triangle that is at most `limit`.
fn size_below(levels: Patch, limit: f32) -> i32 {
    return i32(limit) - ((i32(limit) ^ segments(levels.inner.x)) & 1);
}

fn strip_lengths(levels: Patch) -> vec4i {
    return vec4i(outer_segments(levels).xyz + segments(levels.inner.x) - 2, 0);
}

// If all levels are 1, the strips are empty, and a size of -1 gives the one triangle.
fn count_primitives(levels: Patch) -> i32 {
    return sum(strip_lengths(levels)) + triangles_inside(segments(levels.inner.x) - 2);
}

fn count_vertices(levels: Patch) -> i32 {
    return sum(outer_segments(levels)) + vertices_inside(segments(levels.inner.x));
}

fn corner_vertex(levels: Patch, primitive: i32, corner: i32) -> Vertex {
    let full_size = segments(levels.inner.x);
    var size = full_size;
    var outer = outer_segments(levels);
    var in_ring = primitive;
    let inside = primitive - sum(strip_lengths(levels));
    if inside >= 0 {
        // Inverts `triangles_inside`, with a margin for the error of `sqrt`.
        size = size_below(levels, sqrt((f32(inside) + 0.75) * (2.0 / 3.0))) + 2;
        outer = vec4i(size);
        in_ring = inside - triangles_inside(size - 2);
    }
    let depth = (full_size - size) >> 1;
    if size == 1 {
        return Vertex(depth, corner, 0);
    }

    let triangle = find_side(outer + size - 2, in_ring);
    let edge = of_side(outer, triangle.side);
    let point = strip_corner(edge, size, triangle.index, corner);
    let inset = i32(point.is_inner);
    if point.index == select(edge, size - 1, point.is_inner) {
        return Vertex(depth + inset, select(triangle.side + 1, 0, triangle.side == 2), 0);
    }
    return Vertex(depth + inset, triangle.side, point.index - inset);
}

fn nth_vertex(levels: Patch, index: i32) -> Vertex {
    var edges = outer_segments(levels);
    var depth = 0;
    var in_ring = index;
    let inside = index - sum(edges);
    if inside >= 0 {
        // Inverts `vertices_inside`, with a margin for the error of `sqrt`.
        let size = size_below(levels, sqrt((f32(inside) + 0.125) * (4.0 / 3.0)) + 1);
        edges = vec4i(size);
        depth = (segments(levels.inner.x) - size) >> 1;
        in_ring = inside - vertices_inside(size);
    }
    let point = find_side(edges, in_ring);
    return Vertex(depth, point.side, point.index);
}

fn index_of(levels: Patch, vertex: Vertex) -> i32 {
    let edges = outer_segments(levels);
    let size = segments(levels.inner.x) - 2 * vertex.depth;
    let side_start = select(
        sum(edges) + vertices_inside(size) + vertex.side * size,
        of_side(side_starts(edges), vertex.side),
        vertex.depth == 0,
    );
    return side_start + vertex.index;
}

fn position(levels: Patch, vertex: Vertex) -> vec3i {
    const THIRD = ONE / 3;
    let subdivision = select(levels.inner.x, of_side(levels.outer, vertex.side), vertex.depth == 0);
    // Each vertex lies on the perpendicular through a point of the subdivided edge. For a corner,
    // two of those meet, which sets the distance from the edge.
    let away = (point_at(subdivision, vertex.depth) * (2 * THIRD) + HALF) >> 16;
    let foot = point_at(subdivision, vertex.depth + vertex.index);
    let along = select(ONE - foot, foot, vertex.side == 1) - ((away + 1) >> 1);

    var uv = vec2i(away, along);
    uv = select(uv, uv.yx, vertex.side == 1);
    uv = select(uv, vec2i(along, ONE - along - away), vertex.side == 2);
    uv = select(uv, vec2i(THIRD), 2 * vertex.depth == segments(subdivision));
    return vec3i(uv, ONE - uv.x - uv.y);
}
