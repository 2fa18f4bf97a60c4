// The draw that the host has described, and where things are in the scratch buffer.
//
// An *item* is what one invocation of the control or geometry stage produces primitives for: a
// patch, or an input primitive and an invocation id. All addresses count words.

// The header. The host writes the first eight words: the arguments of an indirect draw, and these.
const INDEX_SIZE = 5u;
const INDEX_OFFSET = 6u;
const CAPACITY = 7u;
// The steps write the rest: the arguments of the final draw, and these.
const FINAL_DRAW = 8u;
const NEEDED_CAPACITY = 12u;
const STRIP_PRIMITIVES = 13u;
const GUIDE_SHIFT = 14u;

fn is_indexed() -> bool { return scratch[INDEX_SIZE] != 0; }
fn draw_count() -> u32 { return scratch[0]; }
fn base_vertex() -> u32 { return select(scratch[2], scratch[3], is_indexed()); }
fn first_instance() -> u32 { return select(scratch[3], scratch[4], is_indexed()); }

fn draw_fits() -> bool {
    return draw_count() == 0 || scratch[1] <= scratch[CAPACITY] / draw_count();
}

// A draw that does not fit is skipped as a whole, and reported in `NEEDED_CAPACITY`.
fn instance_count() -> u32 { return select(0u, scratch[1], draw_fits()); }

fn primitives_per_instance() -> u32 {
    if STRIPS { return scratch[STRIP_PRIMITIVES]; }
    return draw_count() / INPUT_CORNERS;
}

fn item_count() -> u32 { return primitives_per_instance() * instance_count() * INVOCATIONS; }

// `PrimitiveId` starts again with each instance.
fn primitive_id(item: u32) -> u32 { return item / INVOCATIONS % primitives_per_instance(); }

// Behind the header are arrays with room for as many items as the capacity allows.
fn region(words_before: u32) -> u32 {
    return HEADER_WORDS + scratch[CAPACITY] / VERTICES_PER_PRIMITIVE * INVOCATIONS * words_before;
}

// An item's number of primitives, which the prefix sum replaces by the index of its first one.
fn start_address(item: u32) -> u32 { return HEADER_WORDS + item; }
fn guide_address(entry: u32) -> u32 { return region(2) + entry; }
fn strip_address(primitive: u32) -> u32 { return region(STRIPS_REGION) + 2 * primitive; }
fn record_address(item: u32) -> u32 { return region(RECORDS_REGION) + item * RECORD_WORDS; }
fn vertex_address(vertex: u32) -> u32 { return region(WORDS_PER_ITEM) + vertex * VERTEX_WORDS; }

// How many vertices `corner` of a strip's triangle `n` is behind vertex `n`. This keeps the winding,
// and has vertex `n` provoke.
fn strip_triangle_offset(n: u32, corner: u32) -> u32 {
    return select(corner, 3 - corner, (n % 2 == 1) & (corner != 0));
}
