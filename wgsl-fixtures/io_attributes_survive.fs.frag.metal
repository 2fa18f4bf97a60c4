// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Blend {
    metal::float4 weight;
    metal::float4 color;
};
struct fs_outputs {
    metal::float4 color;
    metal::float4 weight;
};

Blend fs_inner(
) {
    return Blend {metal::float4(0.5), metal::float4(1.0)};
}

struct fsOutput {
    metal::float4 color [[color(0) index(0)]];
    metal::float4 weight [[color(0) index(1)]];
};
[[early_fragment_tests]] fragment fsOutput fs(
) {
    Blend _e0 = fs_inner();
    const auto _tmp = fs_outputs {_e0.color, _e0.weight};
    return fsOutput { _tmp.color, _tmp.weight };
}
