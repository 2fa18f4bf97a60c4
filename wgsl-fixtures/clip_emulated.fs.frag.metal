// language: metal2.4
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

struct fsInput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
};
struct fsOutput {
    uint color [[color(0)]];
};
fragment fsOutput fs(
  fsInput varyings [[stage_in]]
, device metal::atomic_uint& count [[buffer(0)]]
) {
    bool clipped = {};
    const auto clip_0_ = varyings.clip_0_;
    bool dropped = !(metal::all(clip_0_ >= metal::float4(0.0)));
    clipped = dropped;
    uint _e7 = fs_inner(count, clipped);
    if (dropped) {
        metal::discard_fragment();
    }
    const auto _tmp = fs_outputs {_e7};
    return fsOutput { _tmp.color };
}
