// A skinned, instanced mesh, lit by a list of point lights.

struct Camera {
    view_projection: mat4x4f,
    eye: vec3f,
    light_count: u32,
}

struct Light {
    position: vec3f,
    radius: f32,
    color: vec3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> lights: array<Light>;
@group(0) @binding(2) var<storage> bones: array<mat4x4f>;
@group(1) @binding(0) var albedo: texture_2d<f32>;
@group(1) @binding(1) var smoothly: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) joints: vec4u,
    @location(4) weights: vec4f,
}

struct Instance {
    @location(5) offset: vec3f,
    @location(6) tint: vec4f,
}

struct Surface {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tint: vec4f,
}

@vertex
fn vs(vertex: Vertex, instance: Instance) -> Surface {
    var skin = mat4x4f();
    for (var i = 0; i < 4; i++) {
        skin += bones[vertex.joints[i]] * vertex.weights[i];
    }
    let position = (skin * vec4f(vertex.position, 1.0)).xyz + instance.offset;
    let normal = (skin * vec4f(vertex.normal, 0.0)).xyz;
    let clip_position = camera.view_projection * vec4f(position, 1.0);
    return Surface(clip_position, position, normal, vertex.uv, instance.tint);
}

@fragment
fn fs(surface: Surface) -> @location(0) vec4f {
    let base = textureSample(albedo, smoothly, surface.uv) * surface.tint;
    let normal = normalize(surface.normal);
    let to_eye = normalize(camera.eye - surface.position);

    var radiance = base.rgb * 0.03;
    for (var i = 0u; i < camera.light_count; i++) {
        let to_light = lights[i].position - surface.position;
        let falloff = saturate(1.0 - length(to_light) / lights[i].radius);
        let direction = normalize(to_light);
        let diffuse = max(dot(normal, direction), 0.0);
        let specular = pow(max(dot(normal, normalize(direction + to_eye)), 0.0), 48.0);
        radiance += (base.rgb * diffuse + specular) * lights[i].color * falloff * falloff;
    }
    return vec4f(radiance, base.a);
}
