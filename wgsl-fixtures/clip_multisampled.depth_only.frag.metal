// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct depth_only_outputs {
    uint sample_mask;
};

depth_only_outputs depth_only_body(
    metal::float4 clip_0_,
    metal::float4 position,
    uint sample_mask
) {
    metal::float4 _e3 = clip_0_ * position.w;
    metal::float4 _e4 = metal::dfdx(_e3);
    metal::float4 _e5 = metal::dfdy(_e3);
    uint samples_in_front = (metal::all((_e3 + ((_e4 * 0.25) + (_e5 * 0.25))) >= metal::float4(0.0)) ? 1u : 0u) | (metal::all((_e3 + ((_e4 * -0.25) + (_e5 * -0.25))) >= metal::float4(0.0)) ? 2u : 0u);
    bool dropped = (sample_mask & samples_in_front) == 0u;
    if (dropped) {
        metal::discard_fragment();
        return depth_only_outputs {};
    }
    return depth_only_outputs {samples_in_front};
}

struct depth_onlyInput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
};
struct depth_onlyOutput {
    uint sample_mask [[sample_mask]];
};
fragment depth_onlyOutput depth_only(
    metal::float4 position0 [[position]],
    uint sample_mask0 [[sample_mask]],
    depth_onlyInput varyings [[stage_in]]
) {
    const auto returned = depth_only_body(varyings.clip_0_, position0, sample_mask0);
    return depth_onlyOutput { returned.sample_mask };
}
