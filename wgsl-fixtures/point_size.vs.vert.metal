// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct vs_outputs {
    metal::float4 position;
    float point_size;
    char _pad2[12];
};

metal::float4 vs_inner(
    metal::float3 corner
) {
    return metal::float4(corner, 1.0);
}

vs_outputs vs_body(
    metal::float3 corner_1
) {
    metal::float4 _e1 = vs_inner(corner_1);
    return vs_outputs {_e1, 1.0};
}

struct vsInput {
    metal::float3 corner_1 [[attribute(0)]];
};
struct vsOutput {
    metal::float4 position [[position]];
    float point_size [[point_size]];
};
vertex vsOutput vs(
    vsInput varyings [[stage_in]]
) {
    const auto returned = vs_body(varyings.corner_1);
    return vsOutput { returned.position, returned.point_size };
}
