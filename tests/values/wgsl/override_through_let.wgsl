// out: 3 8 8 5 6
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
override seed = 0x80000001u;
override zero = 0;
override length = 2;
var<workgroup> tile: array<i32, length>;
@compute @workgroup_size(1) fn main() {
    let s = seed;
    o[0] = i32(s << 1u) + 1;
    let d = zero;
    o[1] = 8 / d;
    o[2] = n[8] / (d * 2);
    let i = length;
    let j = 2;
    var a = array(1, 2);
    if i < 2 { o[3] = a[i] + tile[i] + tile[j]; } else { o[3] = 5; }
    o[4] = n[3] << (s + 32);
}
