// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct type_2 {
    float inner[2];
};
struct Out {
    metal::float4 position;
    type_2 d;
    char _pad2[8];
};
struct Scene {
    int planes_on;
};
struct vs_outputs {
    metal::float4 clip_0_;
    metal::float4 position;
    type_2 d;
    char _pad3[8];
};

Out vs_inner(
    metal::float4 p,
    constant Scene& scene
) {
    return Out {p, type_2 {{p.x, p.y}}};
}

vs_outputs vs_body(
    metal::float4 p_1,
    constant Scene& scene
) {
    Out _e1 = vs_inner(p_1, scene);
    int _e8 = scene.planes_on;
    uint _e9 = static_cast<uint>(_e8);
    float _e15 = ((_e9 & 1u) != 0u) ? _e1.d.inner[0] : 1.0;
    float _e21 = ((_e9 & 2u) != 0u) ? _e1.d.inner[1] : 1.0;
    return vs_outputs {metal::float4(_e15, _e21, 1.0, 1.0), _e1.position, type_2 {{_e15, _e21}}};
}

struct vsInput {
    metal::float4 p_1 [[attribute(0)]];
};
struct vsOutput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
    metal::float4 position [[position]];
    float d [[clip_distance]] [2];
};
vertex vsOutput vs(
    vsInput varyings [[stage_in]],
    constant Scene& scene [[buffer(0)]]
) {
    const auto returned = vs_body(varyings.p_1, scene);
    return vsOutput { returned.clip_0_, returned.position, {returned.d.inner[0], returned.d.inner[1]} };
}
