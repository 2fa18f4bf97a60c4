// out: 2 1 2 0 1 1
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
override d = 0;
override i = 2;
override large = d != 0 && 8 / d > 1;
override small = d == 0 || 8 / d < 1;
@compute @workgroup_size(1) fn main() {
    if d != 0 && 8 / d > 1 { o[0] = 1; } else { o[0] = 2; }
    o[1] = i32(d == 0 || n[8] % d == 0);
    var a = array(1, 2);
    if d == 0 && i < 2 && a[i] > array(3, 4)[i] { o[2] = 1; } else { o[2] = 2; }
    o[3] = i32(large);
    o[4] = i32(small);
    o[5] = i32(d == 0 && 8 / i == 4);
}
