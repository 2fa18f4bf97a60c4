// language: metal2.4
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
    metal::float4 at_1,
    constant parameters_block& bias
) {
    float _e4 = bias.own;
    return at_1.z + _e4;
}

struct fsInput {
};
struct fsOutput {
    float frag_depth [[depth(any)]];
};
fragment fsOutput fs(
  metal::float4 at [[position]]
, constant parameters_block& bias [[buffer(0)]]
) {
    float _e1 = fs_inner(at, bias);
    float _e4 = bias.min_depth;
    float _e8 = bias.max_depth;
    const auto _tmp = fs_outputs {metal::min(metal::max(_e1, _e4), _e8)};
    return fsOutput { _tmp.frag_depth };
}
