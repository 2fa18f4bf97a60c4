// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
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
    metal::float4 at
) {
    return d.inner[metal::min(naga_f2u32(at.x), 1u)];
}

fs_outputs fs_body(
    metal::float4 clip_0_,
    metal::float4 at_1
) {
    float _e5 = fs_inner(type_2 {{clip_0_.x, clip_0_.y}}, at_1);
    return fs_outputs {_e5};
}

struct fsInput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
};
struct fsOutput {
    float color [[color(0)]];
};
fragment fsOutput fs(
    metal::float4 position [[position]],
    fsInput varyings [[stage_in]]
) {
    const auto returned = fs_body(varyings.clip_0_, position);
    return fsOutput { returned.color };
}
