// out: 4 75 400000 2 5 3 4 6
enable f16;
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
override h = 40h;
override exponent = frexp(h).exp;
fn twice(x: i32) -> i32 { return 2 * x; }
@compute @workgroup_size(1) fn main() {
    o[0] = frexp(f16(n[12])).exp;
    let parts = frexp(f16(n[12]));
    o[1] = i32(parts.fract * 100);
    o[2] = parts.exp * 100000;
    var many = frexp(vec3h(f16(n[1]), f16(n[2]), f16(n[16])));
    let exponents: vec3i = many.exp;
    o[3] = exponents.y;
    o[4] = many.exp.z;
    o[5] = array(parts, frexp(f16(n[4])))[n[1]].exp;
    o[6] = twice(frexp(f32(n[2])).exp);
    o[7] = exponent;
}
