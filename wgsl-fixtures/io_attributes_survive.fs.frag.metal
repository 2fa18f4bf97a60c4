// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Blend {
    metal::float4 weight;
    metal::float4 color;
};

Blend fs_body(
) {
    return Blend {metal::float4(0.5), metal::float4(1.0)};
}

struct fsOutput {
    metal::float4 weight [[color(0) index(1)]];
    metal::float4 color [[color(0) index(0)]];
};
[[early_fragment_tests]] fragment fsOutput fs(
) {
    const auto returned = fs_body();
    return fsOutput { returned.weight, returned.color };
}
