// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct vs_outputs {
    metal::float4 position;
};
struct parameters_block {
    uint vertex_buffer_0_size;
};
struct type_3 {
    uint inner[1];
};

metal::float4 vs_inner(
    metal::float3 corner_1
) {
    return metal::float4(corner_1, 1.0);
}

struct vsInput {
};
struct vsOutput {
    metal::float4 position [[position]];
};
vertex vsOutput vs(
  uint vertex_index [[vertex_id]]
, constant parameters_block& parameters [[buffer(1)]]
, device type_3 const& vertex_buffer_0_words [[buffer(0)]]
) {
    metal::float3 corner = {};
    uint _e5 = parameters.vertex_buffer_0_size;
    if (vertex_index < ((_e5 + 20u) >> 5u)) {
        uint _e12 = vertex_index * 8u;
        uint _e14 = vertex_buffer_0_words.inner[_e12];
        uint _e19 = vertex_buffer_0_words.inner[_e12 + 1u];
        uint _e24 = vertex_buffer_0_words.inner[_e12 + 2u];
        corner = metal::float3(as_type<float>(_e14), as_type<float>(_e19), as_type<float>(_e24));
    }
    metal::float3 _e27 = corner;
    metal::float4 _e28 = vs_inner(_e27);
    const auto _tmp = vs_outputs {_e28};
    return vsOutput { _tmp.position };
}
