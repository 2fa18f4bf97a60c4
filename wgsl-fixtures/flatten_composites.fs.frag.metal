// language: metal2.4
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
  fsInput varyings [[stage_in]]
, metal::float4 position [[position]]
) {
    const auto lamps_0_gain = varyings.lamps_0_gain;
    const auto lamps_0_id = varyings.lamps_0_id;
    const auto lamps_1_gain = varyings.lamps_1_gain;
    const auto lamps_1_id = varyings.lamps_1_id;
    type_4 _e9 = fs_inner(Varyings {position, type_3 {{Lamp {lamps_0_gain, lamps_0_id}, Lamp {lamps_1_gain, lamps_1_id}}}});
    const auto _tmp = fs_outputs {_e9.inner[0], _e9.inner[1]};
    return fsOutput { _tmp.color_0_, _tmp.color_1_ };
}
