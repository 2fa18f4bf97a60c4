// out: 5 9 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 0 9 0 0 7 9 8 8 9 9
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: Outer;
struct Inner { tag: i32, pair: vec2i }
struct Outer { count: i32, items: array<array<Inner, 4>, 3> }
@compute @workgroup_size(1) fn main() {
    var all: Outer;
    all.count = n[5];
    all.items[2][n[3]] = Inner(7, vec2(8));
    o = all;
}
