// out: 2 1 2 4 0 15 15 7 3 14 0 15 15
// skip: naga wgsl msl
// wgpu only offers subgroups on newer versions of lavapipe, and the Metal harness cannot run them.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { int o[64]; };
int next = 0;
// One bit for each lane.
void record(bool value) { o[next++] = int(subgroupBallot(value).x); }
void main() {
    int lane = n[gl_LocalInvocationIndex];
    record(lane == 1);
    record(subgroupShuffleXor(lane == 1, 1));
    record(subgroupExclusiveXor(lane < 2));
    record(subgroupQuadSwapDiagonal(bvec2(false, lane == 1)).y);
    record(subgroupAnd(lane < 3));
    record(subgroupOr(lane == 3));
    record(subgroupBroadcast(lane == 2, 2));
    record(subgroupExclusiveAnd(lane < 2));
    record(subgroupInclusiveAnd(lane < 2));
    record(subgroupInclusiveOr(lane == 1));
    record(subgroupAllEqual(ivec2(7, lane)));
    record(subgroupAllEqual(lane < 4));
    record(subgroupBroadcastFirst(lane == 0));
}
