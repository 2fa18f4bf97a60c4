// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct O {
    metal::float4 c;
    uint keep;
    char _pad2[12];
};

O fs_body(
    uint covered
) {
    return O {metal::float4(1.0), covered & 5u};
}

struct fsOutput {
    metal::float4 c [[color(0)]];
    uint keep [[sample_mask]];
};
fragment fsOutput fs(
    uint sample_mask [[sample_mask]]
) {
    const auto returned = fs_body(sample_mask);
    return fsOutput { returned.c, returned.keep };
}
