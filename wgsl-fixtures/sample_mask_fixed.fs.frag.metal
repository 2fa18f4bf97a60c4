// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct O {
    metal::float4 c;
    uint keep;
    char _pad2[12];
};
struct fs_outputs {
    metal::float4 c;
    uint keep;
    char _pad2[12];
};

O fs_inner(
    uint covered_1
) {
    return O {metal::float4(1.0), covered_1 & 5u};
}

struct fsInput {
};
struct fsOutput {
    metal::float4 c [[color(0)]];
    uint keep [[sample_mask]];
};
fragment fsOutput fs(
  uint covered [[sample_mask]]
) {
    O _e3 = fs_inner(covered & 6u);
    const auto _tmp = fs_outputs {_e3.c, _e3.keep & 6u};
    return fsOutput { _tmp.c, _tmp.keep };
}
