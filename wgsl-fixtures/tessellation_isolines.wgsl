// expect: wgsl
// Ordinary functions are the control and evaluation stages. They bend a line into an arc.
struct Vertex { @builtin(position) position: vec4f }
struct Arc { @location(0) height: f32 }
struct Control { point: Vertex, outer: vec4f, per_patch: Arc }

@vertex fn vs(@builtin(vertex_index) index: u32) -> Vertex {
    return Vertex(vec4f(f32(index) - 0.5, 0, 0, 1));
}

fn control(points: array<Vertex, 2>, invocation_id: u32) -> Control {
    let length = distance(points[0].position, points[1].position);
    return Control(points[invocation_id], vec4f(1, 16 * length, 0, 0), Arc(length));
}

fn evaluate(points: array<Vertex, 2>, tess_coord: vec3f, per_patch: Arc) -> Vertex {
    let t = tess_coord.x;
    let lift = vec4f(0, per_patch.height * t * (1 - t), 0, 0);
    return Vertex(mix(points[0].position, points[1].position, t) + lift);
}
