// out: 28
#version 450
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { int o[64]; };
void main() { o[0] = 0; for (int i = 0; i < 8; i++) o[0] += n[i]; }
