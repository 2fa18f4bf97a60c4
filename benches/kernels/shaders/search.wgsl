// dispatch 1024 1
// A binary search, with a counter and a clamp in each iteration.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) g: vec3u) {
    let wanted = src[g.x];
    var low = 0u;
    var high = p.n;
    while low < high {
        let middle = (low + high) / 2u;
        if src[middle] < wanted { low = middle + 1u; } else { high = middle; }
    }
    dst[g.x] = f32(low);
}
