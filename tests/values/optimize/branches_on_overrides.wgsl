// out: 1 9 3 9 15 6 0 7
override ON = true;
override OFF = false;
override ZERO = 0;
override MODE = 2;
@group(0) @binding(0) var<storage, read> given: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> out: array<i32, 64>;

@compute @workgroup_size(1) fn main() {
    if given[1] == 1 || OFF { out[0] = 1; }
    if given[1] == 1 && OFF { out[1] = 2; }
    switch MODE {
        case 1 { out[2] = 1; }
        case 2, 3 { out[2] = 3; if given[1] == 1 { break; } out[2] = 4; }
        default { out[2] = 5; }
    }
    for (var i = 0; i < ZERO; i++) { out[3] = 4; }
    var step = ZERO;
    for (var i = 0; i < 3; i++) { if step == 1 { out[4] += 3; } step = 1; }
    // A divisor that is zero at run time gives the dividend.
    out[5] = given[6] / select(given[2], 0, ON);
    var largest = MODE;
    largest += 2147483647;
    if largest < 0 { out[6] = 0; }
    out[7] = 7;
    if ON { return; }
    out[7] = 8;
}
