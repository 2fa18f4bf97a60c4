// docs/tessellation.md has the names that the three stages in the middle take and return.

override PATCHES: f32;

const PATCH_SIDE = 2.0;
const SKY = vec3f(0.012, 0.015, 0.025);

struct Camera { eye: vec3f, aspect: f32 }
@group(0) @binding(0) var<uniform> camera: Camera;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
}

// Four vertices make a patch of flat ground, and each instance is a row of patches.
@vertex
fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Point {
    let cell = vec2f(vec2u(index / 4 + index % 2, row + index / 2 % 2));
    return Point(vec4f(), vec3f(cell.x - PATCHES / 2, 0, cell.y) * PATCH_SIDE);
}

struct Patch { point: Point, outer: vec4f, inner: vec2f }

// An edge's level depends on that edge alone, so both of its patches agree and no crack opens.
fn edge_level(a: Point, b: Point) -> f32 {
    return 60 / distance(camera.eye, (a.world + b.world) / 2);
}

fn choose_levels(points: array<Point, 4>, invocation_id: u32) -> Patch {
    let outer = vec4f(
        edge_level(points[0], points[2]),
        edge_level(points[0], points[1]),
        edge_level(points[1], points[3]),
        edge_level(points[2], points[3]),
    );
    return Patch(points[invocation_id], outer, (outer.yx + outer.wz) / 2);
}

fn displace(points: array<Point, 4>, tess_coord: vec3f) -> Point {
    let ground = points[0].world.xz + tess_coord.xy * PATCH_SIDE;
    let world = vec3f(ground.x, height(ground), ground.y);
    return Point(project(world), world);
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) @interpolate(flat) normal: vec3f,
    @location(2) barycentric: vec3f,
}

struct Triangle { vertices: array<Surface, 3> }

// Only a geometry stage sees a whole triangle: it gives each its normal, and marks its corners.
fn add_wireframe(vertices: array<Point, 3>) -> Triangle {
    let across = cross(vertices[1].world - vertices[0].world, vertices[2].world - vertices[0].world);
    let normal = normalize(across) * sign(across.y);
    var triangle: Triangle;
    for (var i = 0; i < 3; i++) {
        let barycentric = vec3f(vec3(i) == vec3(0, 1, 2));
        triangle.vertices[i] = Surface(vertices[i].clip, vertices[i].world, normal, barycentric);
    }
    return triangle;
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    let altitude = surface.world.y;
    var color = mix(vec3f(0.02, 0.16, 0.3), vec3f(0.07, 0.3, 0.1), smoothstep(0.0, 0.12, altitude));
    color = mix(color, vec3f(0.36, 0.22, 0.11), smoothstep(0.5, 1.4, altitude));
    color = mix(color, vec3f(0.9, 0.92, 1.0), smoothstep(2.0, 2.6, altitude));
    let sun = max(dot(surface.normal, normalize(vec3f(-0.7, 0.6, -0.2))), 0);
    color *= vec3f(0.1, 0.13, 0.2) + sun * vec3f(1.2, 1.05, 0.85);

    let pixels_to_edges = surface.barycentric / fwidth(surface.barycentric);
    let nearest = min(pixels_to_edges.x, min(pixels_to_edges.y, pixels_to_edges.z));
    color *= mix(0.2, 1.0, smoothstep(0.1, 0.8, nearest));

    let fog = smoothstep(8.0, PATCHES * PATCH_SIDE, distance(camera.eye, surface.world));
    return vec4f(mix(color, SKY, fog), 1);
}

// The camera looks along z, and a little down.
fn project(world: vec3f) -> vec4f {
    let offset = world - camera.eye;
    let up = dot(offset, vec3f(0, 0.96, 0.28));
    let away = dot(offset, vec3f(0, -0.28, 0.96));
    return vec4f(2.2 * vec2f(offset.x / camera.aspect, up), away - 0.1, away);
}

// Ridges on both sides of a winding lake.
fn height(ground: vec2f) -> f32 {
    var ridges = 0.0;
    var at = ground * 0.17;
    for (var amplitude = 1.0; amplitude > 0.1; amplitude *= 0.45) {
        ridges += amplitude * (1 - abs(2 * noise(at) - 1));
        at = mat2x2f(1.6, 1.2, -1.2, 1.6) * at;
    }
    let valley = smoothstep(-1.0, 6.0, abs(ground.x - 2.5 * sin(0.25 * ground.y - 1.5)));
    return max(1.5 * ridges * ridges * valley - 0.5, 0);
}

fn noise(at: vec2f) -> f32 {
    let cell = vec2i(floor(at));
    let t = smoothstep(vec2f(0), vec2f(1), fract(at));
    let near = mix(random(cell), random(cell + vec2(1, 0)), t.x);
    let far = mix(random(cell + vec2(0, 1)), random(cell + vec2(1, 1)), t.x);
    return mix(near, far, t.y);
}

fn random(cell: vec2i) -> f32 {
    let seed = dot(vec2u(cell), vec2u(0x9e3779b1, 0x85ebca77)) + 12345;
    return f32(((seed ^ (seed >> 15)) * 0x2c1b3c6d) >> 16) / 65536;
}
