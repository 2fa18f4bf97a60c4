// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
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
    metal::float2 a,
    metal::float4 b,
    metal::uint4 c,
    float d
) {
    return (b + static_cast<metal::float4>(c)) + metal::float4(a, d, 0.0);
}

vs_outputs vs_body(
    uint vertex_index,
    constant parameters_block& parameters,
    device type_5 const& vertex_buffer_0_words
) {
    metal::float2 a_1 = {};
    metal::float4 b_1 = {};
    metal::uint4 c_1 = {};
    float d_1 = {};
    uint _e26 = parameters.vertex_buffer_0_size;
    if (_e26 >= 20u) {
        uint _e28 = _e26 - 20u;
        uint _e35 = metal::min(vertex_index, (_e28 + ((_e28 * (_e28 + 1u)) << 31u)) / 28u) * 7u;
        uint _e37 = vertex_buffer_0_words.inner[_e35];
        uint _e41 = vertex_buffer_0_words.inner[_e35 + 1u];
        uint _e46 = vertex_buffer_0_words.inner[_e35 + 3u];
        uint _e71 = vertex_buffer_0_words.inner[_e35 + 4u];
        a_1 = metal::float2(as_type<float>(_e37), as_type<float>(_e41));
        b_1 = metal::float4(metal::max(static_cast<metal::float2>(metal::int2(as_type<int>(_e46 << 16u) >> 16u, as_type<int>(_e46) >> 16u)) / metal::float2(32767.0), metal::float2(-1.0)).x, 0.0, 0.0, 1.0);
        c_1 = metal::uint4((_e46 >> 16u) & 255u, _e46 >> 24u, 0u, 1u);
        d_1 = metal::unpack_unorm4x8_to_float(_e71).z;
    } else {
        b_1.w = 1.0;
        c_1.w = 1u;
    }
    metal::float2 _e76 = a_1;
    metal::float4 _e77 = b_1;
    metal::uint4 _e78 = c_1;
    float _e79 = d_1;
    metal::float4 _e80 = vs_inner(_e76, _e77, _e78, _e79);
    return vs_outputs {_e80};
}

struct vsOutput {
    metal::float4 position [[position]];
};
vertex vsOutput vs(
    uint vertex_id [[vertex_id]],
    constant parameters_block& parameters [[buffer(1)]],
    device type_5 const& vertex_buffer_0_words [[buffer(0)]]
) {
    const auto returned = vs_body(vertex_id, parameters, vertex_buffer_0_words);
    return vsOutput { returned.position };
}
