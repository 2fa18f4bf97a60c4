// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Extra {
    uint instance;
    char _pad1[4];
    metal::float2 shift;
};

metal::float4 vs_body(
    uint n,
    Extra extra,
    metal::float2 corner
) {
    if (n == extra.instance) {
        return metal::float4 {};
    }
    return metal::float4(corner + extra.shift, 0.0, 1.0);
}

struct vsInput {
    metal::float2 shift [[attribute(1)]];
    metal::float2 corner [[attribute(0)]];
};
struct vsOutput {
    metal::float4 member [[position, invariant]];
};
vertex vsOutput vs(
    uint vertex_id [[vertex_id]],
    uint instance_id [[instance_id]],
    vsInput varyings [[stage_in]]
) {
    Extra extra = {};
    extra.instance = instance_id;
    extra.shift = varyings.shift;
    const auto returned = vs_body(vertex_id, extra, varyings.corner);
    return vsOutput { returned };
}
