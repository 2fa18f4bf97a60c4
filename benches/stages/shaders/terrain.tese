#version 460
// The hills are too flat to hide one another, so the picture needs no depth buffer.

layout(quads, equal_spacing, ccw) in;
layout(location = 0) in vec2 point[];
layout(location = 0) out vec3 tint;

void main() {
    vec2 uv = gl_TessCoord.xy;
    vec2 at = mix(mix(point[0], point[1], uv.x), mix(point[2], point[3], uv.x), uv.y);
    float height = 0.7 * sin(at.x * 11.0) * cos(at.y * 7.0) + 0.3 * sin(at.x * 31.0 + at.y * 23.0);
    tint = vec3(at, 0.5 + 0.5 * height);
    gl_Position = vec4((at - 0.5) * 1.8 + vec2(0.0, 0.05 * height), 0.5, 1.0);
}
