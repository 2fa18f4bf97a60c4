// Writes out all that the tessellator says of each patch. One workgroup takes one patch.

struct Corner {
    coordinate: vec3f,
    vertex: u32,
}

struct Tessellated {
    primitives: u32,
    vertices: u32,
    corners: array<Corner, MAX_CORNERS>,
    coordinates: array<vec3f, MAX_VERTICES>,
}

@group(0) @binding(0) var<storage> patches: array<array<f32, 6>>;
@group(0) @binding(1) var<storage, read_write> out: array<Tessellated>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let given = patches[group.x];
    let levels = prepare(vec4(given[0], given[1], given[2], given[3]), vec2(given[4], given[5]));
    if lane == 0 {
        out[group.x].primitives = primitive_count(levels);
        out[group.x].vertices = vertex_count(levels);
    }
    for (var at = lane; at < CORNERS * primitive_count(levels); at += 64) {
        out[group.x].corners[at] = Corner(
            coordinate(levels, at / CORNERS, at % CORNERS),
            vertex_of(levels, at / CORNERS, at % CORNERS),
        );
    }
    for (var at = lane; at < vertex_count(levels); at += 64) {
        out[group.x].coordinates[at] = vertex_coordinate(levels, at);
    }
}
