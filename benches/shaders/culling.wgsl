// Frustum and occlusion culling that writes indirect draws, with a level of detail per object.

struct View {
    planes: array<vec4f, 6>,
    view_projection: mat4x4f,
    eye: vec3f,
    object_count: u32,
}

struct Object {
    place: mat4x4f,
    centre: vec3f,
    radius: f32,
    mesh: u32,
}

struct Detail {
    first_index: u32,
    index_count: u32,
    until: f32,
}

struct Mesh {
    details: array<Detail, 4>,
    detail_count: u32,
    base_vertex: i32,
}

struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

struct Draws {
    count: atomic<u32>,
    all: array<Draw>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> objects: array<Object>;
@group(0) @binding(2) var<storage> meshes: array<Mesh>;
@group(0) @binding(3) var<storage, read_write> draws: Draws;
@group(0) @binding(4) var depth_pyramid: texture_2d<f32>;

fn is_in_frustum(centre: vec3f, radius: f32) -> bool {
    for (var i = 0; i < 6; i++) {
        if dot(view.planes[i].xyz, centre) + view.planes[i].w < -radius {
            return false;
        }
    }
    return true;
}

fn is_hidden(centre: vec3f, radius: f32) -> bool {
    var low = vec3f(1.0);
    var high = vec3f(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let side = vec3f(vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u)) * 2.0 - 1.0;
        let projected = view.view_projection * vec4f(centre + side * radius, 1.0);
        let on_screen = projected.xyz / projected.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
        low = min(low, on_screen);
        high = max(high, on_screen);
    }
    let extent = (high.xy - low.xy) * vec2f(textureDimensions(depth_pyramid));
    let level = u32(ceil(log2(max(max(extent.x, extent.y), 1.0))));
    let first = vec2i(low.xy * vec2f(textureDimensions(depth_pyramid, level)));

    var farthest = 0.0;
    for (var texel = 0; texel < 4; texel++) {
        farthest = max(farthest, textureLoad(depth_pyramid, first + vec2i(texel & 1, texel >> 1u), level).r);
    }
    return low.z > farthest;
}

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= view.object_count {
        return;
    }
    let place = objects[id.x].place;
    let centre = (place * vec4f(objects[id.x].centre, 1.0)).xyz;
    let scale = max(length(place[0].xyz), max(length(place[1].xyz), length(place[2].xyz)));
    let radius = objects[id.x].radius * scale;
    if !is_in_frustum(centre, radius) || is_hidden(centre, radius) {
        return;
    }

    let mesh = objects[id.x].mesh;
    var level = 0u;
    while level + 1u < meshes[mesh].detail_count && distance(centre, view.eye) > meshes[mesh].details[level].until {
        level++;
    }
    let detail = meshes[mesh].details[level];
    let draw = Draw(detail.index_count, 1u, detail.first_index, meshes[mesh].base_vertex, id.x);
    draws.all[atomicAdd(&draws.count, 1u)] = draw;
}
