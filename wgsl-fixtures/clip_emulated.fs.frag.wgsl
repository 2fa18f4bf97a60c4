struct fs_outputs {
    @location(0) color: u32,
}

@group(0) @binding(0)
var<storage, read_write> count: atomic<u32>;
var<private> clipped: bool;

fn fs_inner() -> u32 {
    var previous: u32;

    let _e4 = clipped;
    if _e4 {
        previous = u32();
    } else {
        let _e2 = atomicAdd((&count), 1u);
        previous = _e2;
    }
    let _e7 = previous;
    return _e7;
}

@fragment
fn fs(@location(0) clip_0_: vec4<f32>) -> fs_outputs {
    let dropped = !(all((clip_0_ >= vec4(0f))));
    clipped = dropped;
    let _e7 = fs_inner();
    if dropped {
        discard;
    }
    return fs_outputs(_e7);
}
