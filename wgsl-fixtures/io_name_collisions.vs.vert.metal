// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct vs_outputs {
    float value;
};
struct type_3 {
    uint inner[1];
};
struct vs_outputs_1 {
    metal::float4 position;
};

vs_outputs vs_inner(
    thread uint& vertex_index_1
) {
    uint _e1 = vertex_index_1;
    return vs_outputs {static_cast<float>(_e1)};
}

metal::float4 vs_inner_1(
    float position,
    thread uint& vertex_index_1
) {
    if (position < 0.0) {
        return metal::float4 {};
    }
    vs_outputs _e4 = vs_inner(vertex_index_1);
    return metal::float4(_e4.value);
}

vs_outputs_1 vs_body(
    uint vertex_index,
    thread uint& vertex_index_1,
    device type_3 const& vertex_buffer_0_words
) {
    uint _e3 = vertex_buffer_0_words.inner[vertex_index];
    metal::float4 _e5 = vs_inner_1(as_type<float>(_e3), vertex_index_1);
    return vs_outputs_1 {_e5};
}

struct vsOutput {
    metal::float4 position [[position]];
};
vertex vsOutput vs(
    uint vertex_id [[vertex_id]],
    device type_3 const& vertex_buffer_0_words [[buffer(0)]]
) {
    uint vertex_index_1 = {};
    const auto returned = vs_body(vertex_id, vertex_index_1, vertex_buffer_0_words);
    return vsOutput { returned.position };
}
