// The quad domain: a grid by the inner levels, whose outermost cells are replaced by a ring that
// joins it to the edges. The ring's triangles and the edges' vertices are numbered first.
//
// The sides are in the order of the outer levels: u = 0, v = 0, u = 1, v = 1. They run from (0, 1)
// through (0, 0), (1, 0) and (1, 1).

// A point of a grid. A vertex on an edge uses that edge's subdivision for both axes.
struct Vertex {
    subdivisions: vec2i,
    index: vec2i,
}

fn prepare(outer: vec4f, inner: vec2f) -> Patch {
    if !(are_positive(outer.xy) & are_positive(outer.zw)) {
        return Patch();
    }
    let edges = vec4i(
        fixed_level(outer.x),
        fixed_level(outer.y),
        fixed_level(outer.z),
        fixed_level(outer.w),
    );
    let grid = vec2i(fixed_level(inner.x), fixed_level(inner.y));
    let highest = max(max(edges.xy, edges.zw), grid);
    let highest_level = max(highest.x, highest.y);
    return Patch(
        vec4i(subdivide(edges.x), subdivide(edges.y), subdivide(edges.z), subdivide(edges.w)),
        vec2i(subdivide_inner(grid.x, highest_level), subdivide_inner(grid.y, highest_level)),
    );
}

fn grid_size(subdivisions: vec2i) -> vec2i {
    return subdivisions >> vec2u(SEGMENTS_SHIFT);
}

fn strip_lengths(levels: Patch) -> vec4i {
    return outer_segments(levels) + grid_size(levels.inner).yxyx - 2;
}

// The cells inside the ring. If all levels are 1, there is no ring, and one cell.
fn cell_counts(levels: Patch) -> vec2i {
    return abs(grid_size(levels.inner) - 2);
}

fn count_primitives(levels: Patch) -> i32 {
    let cells = cell_counts(levels);
    return sum(strip_lengths(levels)) + 2 * cells.x * cells.y;
}

fn count_vertices(levels: Patch) -> i32 {
    let inside = grid_size(levels.inner) - 1;
    return sum(outer_segments(levels)) + inside.x * inside.y;
}

fn corner_vertex(levels: Patch, primitive: i32, corner: i32) -> Vertex {
    let lengths = strip_lengths(levels);
    if primitive >= sum(lengths) {
        return Vertex(levels.inner, cell_corner(levels, primitive - sum(lengths), corner));
    }
    let triangle = find_side(lengths, primitive);
    let outer = of_side(outer_segments(levels), triangle.side);
    let inner = of_side(grid_size(levels.inner).yxyx, triangle.side);
    return ring_vertex(levels, triangle.side, strip_corner(outer, inner, triangle.index, corner));
}

// A corner of a triangle inside the ring. The cells are numbered row by row.
fn cell_corner(levels: Patch, triangle: i32, corner: i32) -> vec2i {
    let size = grid_size(levels.inner);
    let columns = cell_counts(levels).x;
    let row = quotient(triangle >> 1, columns);
    let cell = vec2i((triangle >> 1) - row * columns, row) + i32(size.x > 1);

    // Diagonals point to the center of the patch. They rise in a middle column, and fall in a
    // middle row.
    let from_center = 2 * cell + 1 - size;
    let is_rising = (from_center.y != 0) & (from_center.x * from_center.y >= 0);
    // Three of the cell's corners in a row, out of (0, 0), (1, 0), (1, 1) and (0, 1).
    let around = corner + 2 * (triangle & 1) + i32(!is_rising);
    return cell + ((vec2i(around + 1, around) >> vec2u(1)) & vec2i(1));
}

fn ring_vertex(levels: Patch, side: i32, point: StripPoint) -> Vertex {
    let subdivisions = select(vec2i(of_side(levels.outer, side)), levels.inner, point.is_inner);
    let inset = i32(point.is_inner);
    let index = select(vec2i(inset, point.index), vec2i(point.index, inset), (side & 1) == 1);
    let is_from_far_end = vec2(side >= 2, (side == 0) | (side == 3));
    return Vertex(subdivisions, select(index, grid_size(subdivisions) - index, is_from_far_end));
}

fn nth_vertex(levels: Patch, index: i32) -> Vertex {
    let edges = outer_segments(levels);
    if index < sum(edges) {
        let point = find_side(edges, index);
        return ring_vertex(levels, point.side, StripPoint(false, point.index));
    }
    let inside = index - sum(edges);
    let columns = segments(levels.inner.x) - 1;
    let row = quotient(inside, columns);
    return Vertex(levels.inner, vec2i(inside - row * columns, row) + 1);
}

fn index_of(levels: Patch, vertex: Vertex) -> i32 {
    let edges = outer_segments(levels);
    let near = vertex.index;
    let far = grid_size(vertex.subdivisions) - near;
    // The last point of a side counts as the first of the next.
    let on_edge = side_starts(edges) + vec4i(far.y, near.x, near.y, far.x);
    var index = sum(edges) + (near.y - 1) * (segments(levels.inner.x) - 1) + near.x - 1;
    index = select(index, on_edge.y, near.y == 0);
    index = select(index, on_edge.z, far.x == 0);
    index = select(index, on_edge.w, far.y == 0);
    return select(index, on_edge.x, (near.x == 0) & (near.y != 0));
}

fn position(levels: Patch, vertex: Vertex) -> vec3i {
    let u = point_at(vertex.subdivisions.x, vertex.index.x);
    let v = point_at(vertex.subdivisions.y, vertex.index.y);
    return vec3i(u, v, 0);
}
