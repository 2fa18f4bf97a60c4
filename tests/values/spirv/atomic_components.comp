// out: 1 12 3 4 15 20 7 5
#version 450
layout(binding = 0) readonly buffer In { int n[64]; };
layout(binding = 1) buffer Out { ivec4 o[16]; };
struct Cell { vec2 weight; ivec3 counts[2]; };
shared Cell cells[2];
void main() {
    cells[1] = Cell(vec2(4, 5), ivec3[](ivec3(1, 2, 3), ivec3(5, 6, 7)));
    atomicAdd(cells[n[1]].counts[0].y, 10);
    atomicAdd(cells[1].counts[n[1]][n[0]], 10);
    Cell cell = cells[1];
    o[0] = ivec4(cell.counts[0], cell.weight.x);
    o[1] = ivec4(cell.counts[1], cell.weight.y);
    atomicMax(o[1][n[1]], 20);
}
