// out: 15 29 111 6 7
#version 450
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { int o[64]; };
const int TABLE[4] = int[](1, 5, 2, 7);
const ivec2 ROWS[2][2] = ivec2[][](ivec2[](ivec2(1), ivec2(2)), ivec2[](ivec2(3), ivec2(4, 7)));
void main() {
    o[0] = o[1] = o[2] = o[3] = 0;
    for (int i = 0; i < 4; i++) o[0] += TABLE[i];
    // Past either end, an index gives the last entry.
    for (int i = -1; i < n[5]; i++) o[1] += TABLE[i];
    // These two keep their counters.
    for (int value = n[27]; value != 1; o[2]++) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    int left = n[12];
    do { left -= n[2]; o[3]++; } while (left != 0);
    o[4] = ROWS[n[1]][n[1]].y;
}
