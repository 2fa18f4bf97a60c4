// out: 0 7 0
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
fn set_to_seven(p: ptr<function, i32>) { *p = 7; }
@compute @workgroup_size(1) fn main() {
    var a: array<i32, 3>;
    set_to_seven(&a[n[1]]);
    for (var i = 0; i < 3; i++) { o[i] = a[i]; }
}
