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
struct type_3 {
    uint inner[1];
};
struct vs_outputs {
    metal::float4 position;
};

metal::float4 vs_inner(
    metal::float3 corner
) {
    return metal::float4(corner, 1.0);
}

vs_outputs vs_body(
    uint vertex_index,
    constant parameters_block& parameters,
    device type_3 const& vertex_buffer_0_words
) {
    metal::float3 corner_1 = {};
    uint _e4 = parameters.vertex_buffer_0_size;
    if (_e4 >= 12u) {
        uint _e13 = metal::min(vertex_index, (_e4 - 12u) >> 5u) * 8u;
        uint _e15 = vertex_buffer_0_words.inner[_e13];
        uint _e20 = vertex_buffer_0_words.inner[_e13 + 1u];
        uint _e25 = vertex_buffer_0_words.inner[_e13 + 2u];
        corner_1 = metal::float3(as_type<float>(_e15), as_type<float>(_e20), as_type<float>(_e25));
    }
    metal::float3 _e28 = corner_1;
    metal::float4 _e29 = vs_inner(_e28);
    return vs_outputs {_e29};
}

struct vsOutput {
    metal::float4 position [[position]];
};
vertex vsOutput vs(
    uint vertex_id [[vertex_id]],
    constant parameters_block& parameters [[buffer(1)]],
    device type_3 const& vertex_buffer_0_words [[buffer(0)]]
) {
    const auto returned = vs_body(vertex_id, parameters, vertex_buffer_0_words);
    return vsOutput { returned.position };
}
