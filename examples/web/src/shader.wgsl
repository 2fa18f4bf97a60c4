enable clip_distances;

// wgpu's own WGSL writer would move `green` to byte 4, and rename `vs2`.
struct Paint { @size(16) unused: f32, green: f32, @size(12) blue: f32 }
@group(0) @binding(0) var<uniform> paint: Paint;

struct Out {
    @builtin(position) at: vec4f,
    @builtin(clip_distances) planes: array<f32, 1>,
    @location(0) color: vec4f,
}

// Covers the target. The plane cuts its left half away.
@vertex fn vs2(@location(0) at: vec2f, @location(1) red: f32) -> Out {
    return Out(vec4f(at, 0.5, 1), array(at.x), vec4f(red, paint.green, paint.blue, 1));
}

@fragment fn fs(@location(0) color: vec4f) -> @location(0) vec4f {
    return color;
}
