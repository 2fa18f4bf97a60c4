// out: 3 3 3 3 0 1 1 2 1 1 2 3 1 0 1 1 0 1 0 0 1
// skip: naga wgsl msl
// wgpu only offers subgroups on newer versions of lavapipe, and the Metal harness cannot run them.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { uint o[64]; };
void main() {
    int lane = n[gl_LocalInvocationIndex];
    uvec4 ballot = subgroupBallot(lane != 1);
    o[lane] = subgroupBallotBitCount(ballot);
    o[4 + lane] = subgroupBallotExclusiveBitCount(ballot);
    o[8 + lane] = subgroupBallotInclusiveBitCount(ballot);
    o[12 + lane] = uint(subgroupInverseBallot(ballot));
    o[16 + lane] = uint(subgroupBallotBitExtract(~ballot, lane));
    o[20] = uint(subgroupBallotBitExtract(uvec4(0, 0, 4, 0), n[33] * 2));
}
