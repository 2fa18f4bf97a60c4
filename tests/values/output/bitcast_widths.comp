// out: 3 4 5 6 2 1 131073 262147 4 1073757184 1140867584 4 3
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { int o[64]; };
void main() {
    ivec2 halves = unpackInt2x32(packInt2x32(ivec2(n[2], n[4])) + 1l);
    o[0] = halves.x;
    o[1] = halves.y;
    o[2] = int(packUint2x32(uvec2(n[5], n[6])));
    o[3] = int(packUint2x32(uvec2(n[5], n[6])) >> 32);
    i16vec2 shorts = unpackInt2x16(n[1] * 65536 + 2);
    o[4] = shorts.x;
    o[5] = shorts.y;
    uint64_t all = packUint4x16(u16vec4(n[1], n[2], n[3], n[4]));
    o[6] = int(all);
    o[7] = int(all >> 32);
    o[8] = int(unpackUint4x16(all).w);
    o[9] = int(packFloat2x16(f16vec2(n[1], n[2])));
    o[10] = int(packFloat2x16(f16vec2(n[3], n[4])));
    o[11] = int(unpackFloat2x16(uint(o[10])).y);
    o[12] = int(packInt2x16(i16vec2(n[3], n[0])));
}
