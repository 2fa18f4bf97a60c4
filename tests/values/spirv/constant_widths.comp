// out: -3 40000 -1 -5 1 3 12
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { int o[64]; };
layout(constant_id = 0) const int16_t SHORT = -3s;
layout(constant_id = 1) const uint16_t LARGE = 40000us;
layout(constant_id = 2) const int64_t LONG = -5l;
layout(constant_id = 3) const float FAR = 1.0 / 0.0;
layout(constant_id = 4) const uint64_t COUNT = 3ul;
layout(constant_id = 5) const int SIDE = 12;
int counted[uint(COUNT)];
int swizzled[ivec2(SIDE, 1).yx.y];
void main() {
    o[0] = SHORT;
    o[1] = LARGE;
    o[2] = int(LONG >> n[40]);
    o[3] = int(LONG);
    o[4] = int(isinf(FAR));
    o[5] = int(counted.length());
    o[6] = swizzled.length();
}
