// out: 3 4 5 6 7
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
fn find() -> i32 { var i = 0; loop { i++; if i == n[3] { return i; } } }
fn in_branch(x: i32) -> i32 { if x > 0 { for (;;) { return x; } } else { return 0; } }
fn inner_break(x: i32) -> i32 { loop { switch x { case 0, 1 { break; } default { return x; } } } }
fn dead_code(x: i32) -> i32 { return x; o[0] = 0; }
fn in_case(x: i32) -> vec2i { switch x { case 1, 7 { loop { return vec2(x); } } default { return vec2(0); } } }
@compute @workgroup_size(1) fn main() {
    o[0] = find();
    o[1] = in_branch(n[4]);
    o[2] = inner_break(n[5]);
    o[3] = dead_code(n[6]);
    o[4] = in_case(n[7]).y;
}
