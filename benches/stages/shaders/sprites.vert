#version 460
// 400 by 250 points.

layout(binding = 0) uniform Scene { uint per_instance; float slope; };
layout(location = 0) out vec2 center;

void main() {
    uint number = gl_InstanceIndex * per_instance + gl_VertexIndex;
    center = vec2(number % 400, number / 400) / vec2(400.0, 250.0);
}
