// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Lamp {
    float gain;
    uint id;
};
struct type_3 {
    Lamp inner[2];
};
struct Varyings {
    metal::float4 position;
    type_3 lamps;
};
struct type_4 {
    float inner[2];
};
struct fs_outputs {
    float color_0_;
    float color_1_;
};

type_4 fs_inner(
    Varyings in
) {
    return type_4 {{in.lamps.inner[in.lamps.inner[0].id].gain, 0.0}};
}

fs_outputs fs_body(
    float lamps_0_gain,
    uint lamps_0_id,
    float lamps_1_gain,
    uint lamps_1_id,
    metal::float4 position
) {
    type_4 _e9 = fs_inner(Varyings {metal::float4 {}, type_3 {{Lamp {lamps_0_gain, lamps_0_id}, Lamp {lamps_1_gain, lamps_1_id}}}});
    return fs_outputs {_e9.inner[0], _e9.inner[1]};
}

struct fsInput {
    float lamps_0_gain [[user(loc1), flat]];
    uint lamps_0_id [[user(loc2), flat]];
    float lamps_1_gain [[user(loc3), flat]];
    uint lamps_1_id [[user(loc4), flat]];
};
struct fsOutput {
    float color_0_ [[color(0)]];
    float color_1_ [[color(1)]];
};
fragment fsOutput fs(
    metal::float4 position0 [[position]],
    fsInput varyings [[stage_in]]
) {
    const auto returned = fs_body(varyings.lamps_0_gain, varyings.lamps_0_id, varyings.lamps_1_gain, varyings.lamps_1_id, position0);
    return fsOutput { returned.color_0_, returned.color_1_ };
}
