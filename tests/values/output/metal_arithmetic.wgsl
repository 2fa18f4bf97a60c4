// What Metal gets wrong or leaves undefined. The stand-in for its library does so too.
// out: 3 5 -2147483648 -8 0 1000 1000 -1000 -1000 500 1000 -1000 785 20 30
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> out: array<i32, 64>;

fn pick(which: i32) -> i32 {
    switch which {
        case 1: { return 10; }
        case 2: { return 20; }
        default: { return 30; }
    }
}

@compute @workgroup_size(1)
fn main() {
    let one = u32(n[1]);
    out[0] = clamp(n[5], n[7], n[3]);
    out[1] = insertBits(n[5], n[2], 32 * one, one);
    out[2] = n[3] << (31 * one);
    out[3] = (vec2(-n[1]) << vec2(3 * one)).y;

    let ends = vec2i(round(1000 * unpack2x16unorm(0xffff0000 * one)));
    let extremes = vec2i(round(1000 * unpack2x16snorm(0x80007fff * one)));
    let others = vec2i(round(1000 * unpack2x16snorm(0x40008001 * one)));
    out[4] = ends.x;
    out[5] = ends.y;
    out[6] = extremes.x;
    out[7] = extremes.y;
    out[8] = others.x;
    out[9] = others.y;

    let saturated = vec2i(round(1000 * tanh(vec2(60.0, -60.0) * f32(one))));
    out[10] = saturated.x;
    out[11] = saturated.y;
    out[12] = i32(round(1000 * atan2(f32(one), 1)));
    out[13] = pick(n[2]);
    out[14] = pick(n[9]);
}
