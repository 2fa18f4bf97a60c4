// expect: wgsl
// An ordinary function is the geometry stage. It makes a square of each point that is in front.
struct Point { @builtin(position) position: vec4f }
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }
struct Sprite { vertices: array<Corner, 4>, count: u32 }

@vertex fn vs(@builtin(vertex_index) index: u32) -> Point {
    return Point(vec4f(0.25 * f32(index), 0, 0, 1));
}

fn expand(vertices: array<Point, 1>) -> Sprite {
    var sprite: Sprite;
    for (var i = 0u; i < 4; i++) {
        let uv = vec2f(vec2u(i % 2, i / 2));
        sprite.vertices[i] = Corner(vertices[0].position + vec4f(0.1 * uv, 0, 0), uv);
    }
    sprite.count = select(0u, 4u, vertices[0].position.w > 0);
    return sprite;
}

@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, 0, 1); }
