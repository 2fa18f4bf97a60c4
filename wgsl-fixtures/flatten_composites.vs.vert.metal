// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Lamp {
    float gain;
    uint id;
};
struct type_3 {
    Lamp inner[2];
};
struct Varyings {
    metal::float4 position;
    type_3 lamps;
};
struct vs_outputs {
    float lamps_0_gain;
    uint lamps_0_id;
    float lamps_1_gain;
    uint lamps_1_id;
    metal::float4 position;
};
struct type_6 {
    uint inner[1];
};

Varyings vs_inner(
    metal::float2x2 turn
) {
    return Varyings {metal::float4(turn[0], turn[1]), type_3 {{Lamp {1.0, 1u}, Lamp {0.5, 0u}}}};
}

vs_outputs vs_body(
    uint instance_index,
    device type_6 const& vertex_buffer_0_words
) {
    uint _e3 = instance_index * 2u;
    uint _e5 = vertex_buffer_0_words.inner[_e3];
    metal::float2 _e6 = float2(as_type<half2>(_e5));
    uint _e13 = vertex_buffer_0_words.inner[_e3 + 1u];
    metal::float2 _e14 = float2(as_type<half2>(_e13));
    Varyings _e19 = vs_inner(metal::float2x2(metal::float2(_e6.x, _e6.y), metal::float2(_e14.x, _e14.y)));
    return vs_outputs {_e19.lamps.inner[0].gain, _e19.lamps.inner[0].id, _e19.lamps.inner[1].gain, _e19.lamps.inner[1].id, _e19.position};
}

struct vsOutput {
    float lamps_0_gain [[user(loc1), flat]];
    uint lamps_0_id [[user(loc2), flat]];
    float lamps_1_gain [[user(loc3), flat]];
    uint lamps_1_id [[user(loc4), flat]];
    metal::float4 position [[position]];
};
vertex vsOutput vs(
    uint instance_id [[instance_id]],
    device type_6 const& vertex_buffer_0_words [[buffer(0)]]
) {
    const auto returned = vs_body(instance_id, vertex_buffer_0_words);
    return vsOutput { returned.lamps_0_gain, returned.lamps_0_id, returned.lamps_1_gain, returned.lamps_1_id, returned.position };
}
