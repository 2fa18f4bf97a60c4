#version 460
// 64 by 64 square patches.

layout(binding = 0) uniform Scene { uint per_instance; float level; };
layout(location = 0) out vec2 corner;

void main() {
    uint number = gl_InstanceIndex * per_instance + gl_VertexIndex / 4;
    corner = vec2(number % 64 + (gl_VertexIndex & 1), number / 64 + (gl_VertexIndex >> 1 & 1)) / 64.0;
}
