// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Blend {
    metal::float4 weight;
    metal::float4 color;
};

struct fsOutput {
    metal::float4 weight [[color(0) index(1)]];
    metal::float4 color [[color(0) index(0)]];
};
[[early_fragment_tests]] fragment fsOutput fs(
) {
    const auto _tmp = Blend {metal::float4(0.5), metal::float4(1.0)};
    return fsOutput { _tmp.weight, _tmp.color };
}
