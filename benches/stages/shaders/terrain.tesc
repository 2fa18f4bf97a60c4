#version 460

layout(vertices = 4) out;
layout(binding = 0) uniform Scene { uint per_instance; float level; };
layout(location = 0) in vec2 corner[];
layout(location = 0) out vec2 point[];

void main() {
    point[gl_InvocationID] = corner[gl_InvocationID];
    if (gl_InvocationID == 0) {
        gl_TessLevelOuter = float[](level, level, level, level);
        gl_TessLevelInner = float[](level, level);
    }
}
