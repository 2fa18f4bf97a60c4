enable clip_distances;

const ROWS = 48u;
const COLUMNS = 96u;

struct Surface {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) distances: array<f32, 3>,
    @location(0) normal: vec3f,
    @location(1) @interpolate(flat) shell: u32,
}

// Each instance is a sphere inside the one before, and is cut less deeply.
@vertex
fn vs(@builtin(vertex_index) index: u32, @builtin(instance_index) shell: u32) -> Surface {
    let corner = array(vec2u(0, 0), vec2u(1, 0), vec2u(0, 1), vec2u(0, 1), vec2u(1, 0), vec2u(1, 1));
    let cell = vec2u(index / 6 % COLUMNS, index / 6 / COLUMNS) + corner[index % 6];
    let angles = vec2f(cell) / vec2f(vec2u(COLUMNS, ROWS)) * vec2f(6.2831853, 3.1415927);
    let normal = vec3f(sin(angles.y) * cos(angles.x), cos(angles.y), sin(angles.y) * sin(angles.x));
    let world = normal * (1 - 0.26 * f32(shell));

    let depth = 0.07 * f32(shell);
    let distances = array(
        0.2 + depth - dot(world, normalize(vec3f(0.55, 0.45, 0.7))),
        0.72 - dot(world, normalize(vec3f(-0.8, 0.25, 0.5))),
        0.78 - dot(world, normalize(vec3f(0.1, -0.9, 0.45))),
    );
    let away = 3.5 - world.z;
    return Surface(vec4f(3 * world.xy, away - 1, away), distances, normal, shell);
}

// The fragment stage reads the distances too, to light up the cuts.
@fragment
fn fs(surface: Surface, @builtin(front_facing) outside: bool) -> @location(0) vec4f {
    let colors = array(vec3f(0.08, 0.3, 0.8), vec3f(0.1, 0.6, 0.35), vec3f(0.9, 0.3, 0.06));
    let normal = normalize(surface.normal) * select(-1.0, 1.0, outside);
    let lit = 0.1 + max(dot(normal, normalize(vec3f(-0.3, 0.6, 0.75))), 0);
    let color = colors[surface.shell] * lit * select(0.35, 1.0, outside);
    let nearest = min(surface.distances[0], min(surface.distances[1], surface.distances[2]));
    return vec4f(mix(vec3f(1, 0.95, 0.8), color, smoothstep(0.012, 0.022, nearest)), 1);
}
