// language: metal2.4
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
    metal::float4 p_1
) {
    return Out {p_1, type_2 {{p_1.x, p_1.y}}};
}

struct vsInput {
    metal::float4 p [[attribute(0)]];
};
struct vsOutput {
    metal::float4 clip_0_ [[user(loc0), center_perspective]];
    metal::float4 position [[position]];
};
vertex vsOutput vs(
  vsInput varyings [[stage_in]]
) {
    const auto p = varyings.p;
    Out _e1 = vs_inner(p);
    const auto _tmp = vs_outputs {metal::float4(_e1.d.inner[0], 1.0, 1.0, 1.0), _e1.position};
    return vsOutput { _tmp.clip_0_, _tmp.position };
}
