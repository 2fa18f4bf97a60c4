// Rings of triangles, for the triangle and quad domains.
//
// A ring has one strip for each side. The strip joins an outer row of points to an inner row,
// whose first and last points are left out because they belong to no inner ring:
//
//           1---2---3          inner row, 4 segments
//         /  \  |  /  \
//       0-------1-------2      outer row, 2 segments

// Vulkan treats an inner level of 1 as just above 1, unless all levels of the patch are 1.
fn subdivide_inner(level: i32, highest_level: i32) -> Subdivision {
    return subdivide(max(level, ONE + i32(highest_level > ONE)));
}

fn outer_segments(levels: Patch) -> vec4i {
    return levels.outer >> vec4u(SEGMENTS_SHIFT);
}

fn sum(values: vec4i) -> i32 {
    return values.x + values.y + values.z + values.w;
}

fn of_side(values: vec4i, side: i32) -> i32 {
    let pair = select(values.xy, values.zw, side >= 2);
    return select(pair.x, pair.y, (side & 1) == 1);
}

// How many items come before each side, when they are numbered side after side.
fn side_starts(counts: vec4i) -> vec4i {
    return vec4i(0, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z);
}

struct OnSide {
    side: i32,
    index: i32,
}

// Finds an item in that numbering.
fn find_side(counts: vec4i, item: i32) -> OnSide {
    let starts = side_starts(counts);
    let side = i32(item >= starts.y) + i32(item >= starts.z) + i32(item >= starts.w);
    return OnSide(side, item - of_side(starts, side));
}

struct StripPoint {
    is_inner: bool,
    index: i32,
}

// A corner of a triangle in the strip between rows of `outer` and `inner` segments. The strip has
// `outer + inner - 2` triangles. Each has a segment of one row as its base, and its apex in the
// other row.
fn strip_corner(outer: i32, inner: i32, triangle: i32, corner: i32) -> StripPoint {
    // The second half mirrors the first.
    let from_last = outer + inner - 3 - triangle;
    let is_mirrored = from_last < triangle;
    // The 1 stands for the inner row's first segment, which has no triangle.
    let rank = min(triangle, from_last) + 1;
    let halves = vec2i(outer, inner) >> vec2u(1);

    // The middle segments of odd rows, of which the inner comes first.
    var base = Merged(((inner & 1) == 1) & !is_mirrored, halves);
    if rank < halves.x + halves.y {
        base = merge_halves(halves.x, halves.y, rank);
    }

    // The outer row runs with the winding, and the inner row against it.
    let is_apex = corner == select(2, 1, base.is_inner);
    let is_inner = base.is_inner != is_apex;
    let is_far_end = !is_apex & ((corner != 0) != is_mirrored);
    let index = select(base.before.x, base.before.y, is_inner) + i32(is_far_end);
    return StripPoint(is_inner, select(index, select(outer, inner, is_inner) - index, is_mirrored));
}

// A segment in the merged order of two rows.
struct Merged {
    is_inner: bool,
    // How many segments of the outer and of the inner row come before it.
    before: vec2i,
}

// Finds the segment at `rank` when half rows of `outer` and `inner` segments are merged.
//
// The order is that of bisection, so that a rising level adds triangles and flips no edge. A half
// of 2^k + e segments is taken as 2^k equal parts whose first e are split in two. Segments are
// sorted by where they start, the inner one first in a tie.
fn merge_halves(outer: i32, inner: i32, rank: i32) -> Merged {
    let coarse = min(outer, inner);
    let fine = max(outer, inner);
    let coarse_parts = power_of_two_below(coarse);
    let fine_parts = power_of_two_below(fine);
    let coarse_splits = max(coarse - coarse_parts, 0);
    let fine_splits = fine - fine_parts;
    let ratio = quotient(fine_parts, coarse_parts);

    // Coarse segment s starts together with a fine one, and the first of the two has the rank
    // `s + min(start, fine_splits + start / 2)`, with `start` as below. That is made of four linear
    // functions of s. Solving each gives the last s whose rank is at most `rank`.
    let s = max(
        min(quotient(rank, ratio + 1), quotient(rank + 2 * ratio * coarse_splits, 2 * ratio + 1)),
        min(
            quotient(2 * (rank - fine_splits), ratio + 2),
            quotient(rank - fine_splits + ratio * coarse_splits, ratio + 1),
        ),
    );
    let start = ratio * max(s, 2 * (s - coarse_splits));
    let inner_is_coarse = inner <= outer;
    let coarse_rank = s + min(start, fine_splits + (start >> 1)) + i32(!inner_is_coarse);

    let is_coarse = (coarse > 0) & (rank == coarse_rank);
    let coarse_before = min(s + i32(rank > coarse_rank), coarse);
    let before = vec2i(coarse_before, rank - coarse_before);
    return Merged(is_coarse == inner_is_coarse, select(before, before.yx, inner_is_coarse));
}
