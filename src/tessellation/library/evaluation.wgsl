// Where a vertex of the final draw lies in its patch.

fn tess_coord(output: Output, corner: u32) -> vec3f {
    let at = record_address(output.item);
    let outer = vec4i(vec4(scratch[at], scratch[at + 1], scratch[at + 2], scratch[at + 3]));
    let inner = vec2i(vec2(scratch[at + 4], scratch[at + 5]));
    return coordinate(Patch(outer, inner), output.primitive, corner);
}
