// out: 9 2 9 4 10
#version 450
layout(constant_id = 0) const bool OFF = false;
layout(constant_id = 1) const int COUNT = 0;
layout(set = 0, binding = 0) readonly buffer Given { int given[64]; };
layout(set = 0, binding = 1) buffer Result { int result[64]; };

int twice(int x) { return 2 * x; }

void main() {
    if (OFF && given[1] == 1) result[0] = 1;
    result[1] = COUNT != 0 ? given[8] / COUNT : 2;
    for (int i = 0; i < COUNT; i++) result[2] = 3;
    result[3] = 0;
    switch (COUNT + 1) {
        case 0: result[3] += 8;
        case 1: result[3] += 1;
        case 2: result[3] += 3; break;
        default: result[3] += 16;
    }
    int unread = twice(given[7]);
    result[4] = twice(given[5]);
}
