// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct fs_outputs {
    uint color;
};

uint fs_inner(
    device metal::atomic_uint& count,
    thread bool& clipped
) {
    uint previous = {};
    bool _e4 = clipped;
    if (_e4) {
        previous = uint {};
    } else {
        uint _e2 = metal::atomic_fetch_add_explicit(&count, 1u, metal::memory_order_relaxed);
        previous = _e2;
    }
    uint _e7 = previous;
    return _e7;
}

fs_outputs fs_body(
    metal::float4 clip_0_,
    device metal::atomic_uint& count,
    thread bool& clipped
) {
    bool dropped = !(metal::all(clip_0_ >= metal::float4(0.0)));
    clipped = dropped;
    uint _e7 = fs_inner(count, clipped);
    if (dropped) {
        metal::discard_fragment();
        return fs_outputs {};
    }
    return fs_outputs {_e7};
}

struct fsInput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
};
struct fsOutput {
    uint color [[color(0)]];
};
fragment fsOutput fs(
    fsInput varyings [[stage_in]],
    device metal::atomic_uint& count [[buffer(0)]]
) {
    bool clipped = {};
    const auto returned = fs_body(varyings.clip_0_, count, clipped);
    return fsOutput { returned.color };
}
