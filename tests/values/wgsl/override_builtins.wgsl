// out: 3 15 5 16 -7 4 75 4096 53 18 1056964608 3 8356160 16711808 2147450881 65535 1073756160 765 515 32640 65283 -1 1 -1 1 3 -2 254 4
enable f16;
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
override t: f32 = 0.5;
override k = 3;
// At module scope, none of these can be left to run time.
var<private> results = array(
    i32(mix(2.0, 4.0, t)),
    i32(mix(vec2(2.0, 10.0), vec2(4.0, 20.0), t).y),
    i32(32 * smoothstep(0.0, 2.0, t)),
    i32(ldexp(t, 5)),
    i32(10 * modf(t - 3).fract + modf(t - 3).whole),
    frexp(vec2(t, 24 * t)).exp.y,
    i32(100 * frexp(24 * t).fract),
    i32(quantizeToF16(4096 + t)),
    i32(transpose(mat2x3f(1, 2, 3, 4, 10 * t, 6))[1][1] * 10 + transpose(mat2x3f(1, 2, 3, 4, t, 6))[2][0]),
    i32(determinant(mat3x3f(2, 0, 1, 1, 3, 2, 1, 1, 8 * t))),
    bitcast<i32>(t),
    i32(bitcast<vec2h>(u32(t) + 0x42004000).y),
    i32(pack4x8snorm(vec4(t, -1, 2, 0))),
    i32(pack4x8unorm(vec4(t, -1, 2, 0))),
    i32(pack2x16snorm(vec2(-2 * t, 1))),
    i32(pack2x16unorm(vec2(2 * t, 0))),
    i32(pack2x16float(vec2(t, 2))),
    i32(pack4xI8(vec4(-k, 258, 0, 0))),
    i32(pack4xU8(vec4u(vec4(k, 258, 0, 0)))),
    i32(pack4xI8Clamp(vec4(-100 * k, 258, 0, 0))),
    i32(pack4xU8Clamp(vec4u(vec4(k, 258, 0, 0)))),
    i32(unpack4x8snorm(u32(k) + 0x8000).y),
    i32(unpack4x8unorm(u32(k) + 0xff0000).z),
    i32(unpack2x16snorm(u32(k) + 0x80000000).y),
    i32(unpack2x16unorm(u32(k) + 0xffff0000).y),
    i32(unpack2x16float(u32(k) + 0x42000000).y),
    unpack4xI8(u32(k) + 0xfe00).y,
    i32(unpack4xU8(u32(k) + 0xfe00).y),
    i32((mat2x2f(t, 1, 2, 3) * vec2f(4, 1)).x),
);
@compute @workgroup_size(u32(mix(0.0, 2.0, t))) fn main() {
    for (var i = 0; i < 29; i++) { o[i] = results[i]; }
}
