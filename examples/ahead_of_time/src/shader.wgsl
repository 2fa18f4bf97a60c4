enable clip_distances;

struct Out {
    @builtin(position) at: vec4f,
    @builtin(clip_distances) planes: array<f32, 1>,
    @location(0) color: vec3f,
}

// The plane cuts the tip off.
@vertex fn vs(@location(0) at: vec2f, @location(1) color: vec3f) -> Out {
    return Out(vec4f(at, 0.5, 1), array(0.3 - at.y), color);
}

@fragment fn fs(@location(0) color: vec3f) -> @location(0) vec4f {
    return vec4f(color, 1);
}
