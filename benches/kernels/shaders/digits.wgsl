// dispatch 1024 1
// Signed and unsigned division by values that are only known at run time.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) g: vec3u) {
    var rest = g.x * 2654435761u;
    var mixed = i32(src[g.x]) - 128;
    for (var i = 0; i < 6; i++) {
        mixed = (mixed * 31 + i32(rest % p.taps)) % i32(p.width - 3u);
        rest /= p.taps;
    }
    dst[g.x] = f32(mixed);
}
