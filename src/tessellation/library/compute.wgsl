// What the compute steps share: finding their work, and assembling primitives.

fn group_number(group: vec3u) -> u32 { return group.y * GROUPS_PER_ROW + group.x; }
fn invocation_number(group: vec3u, lane: u32) -> u32 { return group_number(group) * LANES + lane; }

var<workgroup> shared_item_count: u32;

// For a stage with barriers, which WGSL only allows behind a test of a provably uniform value.
fn uniform_item_count(lane: u32) -> u32 {
    if lane == 0 { shared_item_count = item_count(); }
    return workgroupUniformLoad(&shared_item_count);
}

fn index_at(position: u32) -> u32 {
    let byte = scratch[INDEX_OFFSET] + (scratch[2] + position) * scratch[INDEX_SIZE];
    let word = indices[byte / 4];
    return select(word, (word >> (byte % 4 * 8)) & 0xffff, scratch[INDEX_SIZE] == 2);
}

fn is_restart(position: u32) -> bool {
    return STRIPS && is_indexed()
        && index_at(position) == select(0xffffffffu, 0xffffu, scratch[INDEX_SIZE] == 2);
}

// The vertex stage runs once for each position of the draw in each instance.
fn has_vertex(vertex: u32) -> bool {
    return vertex < draw_count() * instance_count() && !is_restart(vertex % draw_count());
}

fn vertex_index(vertex: u32) -> u32 {
    let position = vertex % draw_count();
    if is_indexed() { return base_vertex() + index_at(position); }
    return base_vertex() + position;
}

fn instance_index(vertex: u32) -> u32 { return first_instance() + vertex / draw_count(); }

const LAST_OF_STRIP = 0x80000000u;

// The address of the vertex stage's outputs for one corner of an item's input primitive.
fn input_address(item: u32, corner: u32) -> u32 {
    let primitive = primitive_id(item);
    var position = primitive * INPUT_CORNERS + corner;
    if STRIPS {
        let entry = strip_address(primitive);
        let number = scratch[entry + 1];
        position = scratch[entry] + input_corner(number & ~LAST_OF_STRIP, number >= LAST_OF_STRIP, corner);
    }
    let instance = item / INVOCATIONS / primitives_per_instance();
    return vertex_address(instance * draw_count() + position);
}

// Which vertex of its strip is `corner` of primitive `n`, by Vulkan's rules.
fn input_corner(n: u32, is_last: bool, corner: u32) -> u32 {
    if INPUT_CORNERS == 3 { return n + strip_triangle_offset(n, corner); }
    if INPUT_CORNERS != 6 { return n + corner; }
    let first = 2 * n;
    let behind = select(first - 2, 1u, n == 0);
    let ahead = first + select(6u, 5u, is_last);
    let even = array(first, behind, first + 2, ahead, first + 4, first + 3);
    let odd = array(first, first + 3, first + 4, ahead, first + 2, behind);
    return select(even[corner], odd[corner], n % 2 == 1);
}

// No invocation goes through all of a draw: that is slow on a GPU, and lavapipe ends an
// invocation's loops after 65,535 iterations. So the work is cut into blocks.
fn block_count(count: u32) -> u32 { return (count + BLOCK_ITEMS - 1) / BLOCK_ITEMS; }

fn block_range(block: u32, count: u32) -> vec2u {
    return min(vec2(block, block + 1) * BLOCK_ITEMS, vec2(count));
}

// The part of `count` things that one lane of a single workgroup goes through.
fn share_of(lane: u32, count: u32) -> vec2u {
    let each = count / LANES + 1;
    return min(vec2(lane, lane + 1) * each, vec2(count));
}

var<workgroup> lane_sums: array<u32, LANES>;

// The sum of `value` over the lanes before this one.
fn sum_before(lane: u32, value: u32) -> u32 {
    lane_sums[lane] = value;
    workgroupBarrier();
    var sum = 0u;
    for (var other = 0u; other < lane; other++) { sum += lane_sums[other]; }
    return sum;
}
