// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct parameters_block {
    uint vertex_buffer_0_size;
};
struct type_5 {
    uint inner[1];
};
struct vs_outputs {
    metal::float4 position;
};

metal::float4 vs_inner(
    metal::float2 a_1,
    metal::float4 b_1,
    metal::uint4 c_1,
    float d_1
) {
    return (b_1 + static_cast<metal::float4>(c_1)) + metal::float4(a_1, d_1, 0.0);
}
uint naga_div(uint lhs, uint rhs) {
    return lhs / metal::select(rhs, 1u, rhs == 0u);
}


struct vsInput {
};
struct vsOutput {
    metal::float4 position [[position]];
};
vertex vsOutput vs(
  uint vertex_index [[vertex_id]]
, constant parameters_block& parameters [[buffer(1)]]
, device type_5 const& vertex_buffer_0_words [[buffer(0)]]
) {
    metal::float2 a = {};
    metal::float4 b = {};
    metal::uint4 c = {};
    float d = {};
    uint _e4 = parameters.vertex_buffer_0_size;
    if (_e4 >= 20u) {
        uint _e16 = metal::min(vertex_index, naga_div(_e4 - 20u, 28u)) * 7u;
        uint _e18 = vertex_buffer_0_words.inner[_e16];
        uint _e23 = vertex_buffer_0_words.inner[_e16 + 1u];
        uint _e29 = vertex_buffer_0_words.inner[_e16 + 3u];
        uint _e48 = vertex_buffer_0_words.inner[_e16 + 4u];
        a = metal::float2(as_type<float>(_e18), as_type<float>(_e23));
        b = metal::float4(metal::unpack_snorm2x16_to_float(_e29).x, 0.0, 0.0, 1.0);
        c = metal::uint4((_e29 >> 16u) & 255u, _e29 >> 24u, 0u, 1u);
        d = metal::unpack_unorm4x8_to_float(_e48).z;
    } else {
        b.w = 1.0;
        c.w = 1u;
    }
    metal::float2 _e55 = a;
    metal::float4 _e56 = b;
    metal::uint4 _e57 = c;
    float _e58 = d;
    metal::float4 _e59 = vs_inner(_e55, _e56, _e57, _e58);
    const auto _tmp = vs_outputs {_e59};
    return vsOutput { _tmp.position };
}
