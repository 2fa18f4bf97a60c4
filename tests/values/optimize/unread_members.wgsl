// out: 4 2 12 10 5
override OFF = false;
struct Pair { a: i32, b: i32 }
@group(0) @binding(0) var<storage, read> given: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> out: array<i32, 64>;
var<private> kept: Pair;
var<private> calls: i32;

fn twice(x: i32) -> i32 { calls++; return 2 * x; }
fn make(x: i32, y: i32) -> Pair { return Pair(twice(x), twice(y)); }
fn fill(p: ptr<function, Pair>, x: i32) { p.a = x; p.b = 2 * x; kept = *p; }
fn add(p: ptr<private, Pair>) { p.a += 5; }

@compute @workgroup_size(1) fn main() {
    let made = make(given[2], given[3]);
    out[0] = select(made.a, made.b, OFF);
    // The second call's result is not read, but its count is.
    out[1] = calls;
    var filled: Pair;
    fill(&filled, given[6]);
    out[2] = filled.b;
    fill(&filled, given[5]);
    add(&kept);
    out[3] = kept.a;
    let local = Pair(0, given[9]);
    out[4] = given[5] / local.a;
}
