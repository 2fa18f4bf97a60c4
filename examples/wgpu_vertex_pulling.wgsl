struct Camera { view_projection: mat4x4f, eye: vec3f }
@group(0) @binding(0) var<uniform> camera: Camera;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

struct Instance {
    @location(3) place: vec3f,
    @location(4) rotation: vec4f,
    @location(5) color: vec3f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec3f,
}

fn rotate(quaternion: vec4f, v: vec3f) -> vec3f {
    return v + 2 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

@vertex
fn vs(vertex: Vertex, instance: Instance) -> Surface {
    let world = instance.place + rotate(instance.rotation, vertex.position);
    let normal = rotate(instance.rotation, vertex.normal);
    return Surface(camera.view_projection * vec4f(world, 1), world, normal, vertex.uv, instance.color);
}

@fragment
fn fs(surface: Surface) -> @location(0) vec4f {
    let light = normalize(vec3f(-0.5, 0.8, 0.6));
    let normal = normalize(surface.normal);
    let halfway = normalize(light + normalize(camera.eye - surface.world));
    let stripes = smoothstep(-0.2, 0.2, sin(6.2832 * (8 * surface.uv.x + surface.uv.y)));
    let diffuse = surface.color * mix(0.45, 1.0, stripes) * (0.08 + max(dot(normal, light), 0));
    return vec4f(diffuse + 0.6 * pow(max(dot(normal, halfway), 0), 60), 1);
}
