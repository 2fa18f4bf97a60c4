// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct type_2 {
    float inner[2];
};
struct fs_outputs {
    float color;
};

uint naga_f2u32(float value) {
    return static_cast<uint>(metal::clamp(value, 0.0, 4294967000.0));
}

float fs_inner(
    type_2 d,
    metal::float4 at_1
) {
    return d.inner[metal::min(naga_f2u32(at_1.x), 1u)];
}

struct fsInput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
};
struct fsOutput {
    float color [[color(0)]];
};
fragment fsOutput fs(
  fsInput varyings [[stage_in]]
, metal::float4 at [[position]]
) {
    const auto clip_0_ = varyings.clip_0_;
    float _e5 = fs_inner(type_2 {{clip_0_.x, clip_0_.y}}, at);
    const auto _tmp = fs_outputs {_e5};
    return fsOutput { _tmp.color };
}
