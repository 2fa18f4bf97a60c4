// out: 24 20 30 2 5 -6 3
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_AMD_shader_trinary_minmax : require
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { int o[64]; };
void main() {
    o[0] = int(ldexp(float16_t(n[3]), int16_t(n[3])));
    f16vec2 whole;
    f16vec2 fraction = modf(f16vec2(n[41], n[61]) / 2.0hf, whole);
    o[1] = int(whole.x);
    o[2] = int(whole.y);
    o[3] = int(4.0hf * fraction.x);
    o[4] = mid3(n[9], n[5], -n[2]);
    o[5] = min3(n[1], n[5], -n[6]);
    o[6] = int(max3(float(n[1]), float(n[3]), float(n[2])));
}
