// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct parameters_block {
    float own;
    float min_depth;
    float max_depth;
};
struct fs_outputs {
    float frag_depth;
};

float fs_inner(
    metal::float4 at,
    constant parameters_block& bias
) {
    float _e4 = bias.own;
    return at.z + _e4;
}

fs_outputs fs_body(
    metal::float4 at_1,
    constant parameters_block& bias
) {
    float _e1 = fs_inner(at_1, bias);
    float _e4 = bias.min_depth;
    float _e8 = bias.max_depth;
    return fs_outputs {metal::min(metal::max(_e1, _e4), _e8)};
}

struct fsOutput {
    float frag_depth [[depth(any)]];
};
fragment fsOutput fs(
    metal::float4 position [[position]],
    constant parameters_block& bias [[buffer(0)]]
) {
    const auto returned = fs_body(position, bias);
    return fsOutput { returned.frag_depth };
}
