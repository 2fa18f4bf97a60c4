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
struct vs_outputs {
    metal::float4 clip_0_;
    metal::float4 position;
};

Out vs_inner(
    metal::float4 p
) {
    return Out {p, type_2 {{p.x, p.y}}};
}

vs_outputs vs_body(
    metal::float4 p_1
) {
    Out _e1 = vs_inner(p_1);
    return vs_outputs {metal::float4(_e1.d.inner[0], 1.0, 1.0, 1.0), _e1.position};
}

struct vsInput {
    metal::float4 p_1 [[attribute(0)]];
};
struct vsOutput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
    metal::float4 position [[position]];
};
vertex vsOutput vs(
    vsInput varyings [[stage_in]]
) {
    const auto returned = vs_body(varyings.p_1);
    return vsOutput { returned.clip_0_, returned.position };
}
