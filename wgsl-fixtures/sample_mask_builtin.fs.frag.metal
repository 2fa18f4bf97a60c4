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
    O _e1 = fs_inner(covered);
    const auto _tmp = fs_outputs {_e1.c, _e1.keep};
    return fsOutput { _tmp.c, _tmp.keep };
}
