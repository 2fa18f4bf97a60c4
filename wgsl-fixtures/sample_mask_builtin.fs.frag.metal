// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct O {
    metal::float4 c;
    uint keep;
    char _pad2[12];
};

struct fsInput {
};
struct fsOutput {
    metal::float4 c [[color(0)]];
    uint keep [[sample_mask]];
};
fragment fsOutput fs(
  uint covered [[sample_mask]]
) {
    const auto _tmp = O {metal::float4(1.0), covered & 5u};
    return fsOutput { _tmp.c, _tmp.keep };
}
