// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


metal::float4 vs_body(
    metal::float3 corner
) {
    return metal::float4(corner, 1.0);
}

struct vsInput {
    metal::float3 corner [[attribute(0)]];
};
struct vsOutput {
    metal::float4 member [[position]];
};
vertex vsOutput vs(
    vsInput varyings [[stage_in]]
) {
    const auto returned = vs_body(varyings.corner);
    return vsOutput { returned };
}
