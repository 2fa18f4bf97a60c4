// out: 5 62 64 11 7 12 13 4
requires unrestricted_pointer_parameters;
struct Input { zero: i32, one: i32, rest: array<i32> }
@group(0) @binding(0) var<storage> n: Input;
@group(0) @binding(1) var<storage, read_write> o: array<i32>;
struct Cell { tag: i32, pair: vec2i }
var<workgroup> counters: array<atomic<i32>, 4>;
var<workgroup> cells: array<Cell, 3>;
fn put(p: ptr<storage, i32, read_write>, v: i32) { *p = v; }
fn put_at(p: ptr<storage, array<i32>, read_write>, i: i32, v: i32) { put(&p[i], v); }
fn count(p: ptr<storage, array<i32>, read_write>) -> i32 { return i32(arrayLength(p)); }
fn count_rest(p: ptr<storage, Input>) -> i32 { let rest = &p.rest; return i32(arrayLength(rest)); }
fn load(p: ptr<storage, i32>) -> i32 { return *p; }
fn add(p: ptr<workgroup, atomic<i32>>, v: i32) -> i32 { return atomicAdd(p, v) + v; }
fn fill(p: ptr<workgroup, vec2i>, own: ptr<function, i32>) { *own += 1; p.y = *own; }
fn fill_cell(p: ptr<workgroup, Cell>, own: ptr<function, i32>) { fill(&p.pair, own); }
fn agreed(p: ptr<workgroup, i32>) -> i32 { return workgroupUniformLoad(p); }
fn never_called(p: ptr<uniform, vec4f>) -> f32 { return p.x; }
@compute @workgroup_size(1) fn main() {
    put(&o[0], n.rest[3]);
    put_at(&o, n.one, count_rest(&n));
    put_at(&o, 2, count(&o));
    _ = add(&counters[n.one], 5);
    o[3] = add(&counters[1], 6) + atomicLoad(&counters[0]);
    o[4] = load(&n.rest[5]) * load(&n.one);
    var own = array(0, 11);
    fill_cell(&cells[n.rest[0]], &own[n.one]);
    o[5] = cells[2].pair.y;
    // A pointer keeps the index that it was made with.
    var i = 6;
    let p = &o[i];
    i = 0;
    put(p, 13);
    cells[1].tag = 4;
    o[7] = agreed(&cells[1].tag);
}
