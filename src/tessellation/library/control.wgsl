// The start of a patch's record: its levels, as the tessellator has rounded them.

fn store_levels(item: u32, outer: vec4f, inner: vec2f) {
    let levels = prepare(outer, inner);
    let record = record_address(item);
    for (var edge = 0u; edge < 4; edge++) { scratch[record + edge] = u32(levels.outer[edge]); }
    scratch[record + 4] = u32(levels.inner.x);
    scratch[record + 5] = u32(levels.inner.y);
    scratch[start_address(item)] = primitive_count(levels);
}
