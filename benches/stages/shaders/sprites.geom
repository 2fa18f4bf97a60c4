#version 460
// Turns a point into a square of about two pixels on a side.

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
layout(binding = 0) uniform Scene { uint per_instance; float slope; };
layout(location = 0) in vec2 center[];
layout(location = 0) out vec3 tint;

void main() {
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i & 1, i >> 1);
        tint = vec3(center[0], 0.5 + 0.1 * corner.x);
        gl_Position = vec4((center[0] - 0.5) * 1.8 + mat2(1.0, slope, -slope, 1.0) * corner * 0.004, 0.5, 1.0);
        EmitVertex();
    }
}
