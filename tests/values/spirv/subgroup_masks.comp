// out: 1 2 4 8 0 1 3 7 1 3 7 15 15 14 12 8 14 12 8 0 1 1 1 1
// skip: naga wgsl msl
// wgpu only offers subgroups on newer versions of lavapipe, and the Metal harness cannot run them.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { uint o[64]; };
void main() {
    int lane = n[gl_LocalInvocationIndex];
    o[lane] = gl_SubgroupEqMask.x;
    o[4 + lane] = gl_SubgroupLtMask.x;
    o[8 + lane] = gl_SubgroupLeMask.x;
    o[12 + lane] = gl_SubgroupGeMask.x & 15;
    o[16 + lane] = gl_SubgroupGtMask.x & 15;
    // No bit is set past the last lane.
    ivec4 counts = bitCount(gl_SubgroupGeMask);
    o[20 + lane] = uint(counts.x + counts.y + counts.z + counts.w == gl_SubgroupSize - lane);
}
