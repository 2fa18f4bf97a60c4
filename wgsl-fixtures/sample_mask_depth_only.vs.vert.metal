// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct vs_outputs {
    metal::float4 position;
};

metal::float4 vs_inner(
    metal::float3 corner_1
) {
    return metal::float4(corner_1, 1.0);
}

struct vsInput {
    metal::float3 corner [[attribute(0)]];
};
struct vsOutput {
    metal::float4 position [[position]];
};
vertex vsOutput vs(
  vsInput varyings [[stage_in]]
) {
    const auto corner = varyings.corner;
    metal::float4 _e1 = vs_inner(corner);
    const auto _tmp = vs_outputs {_e1};
    return vsOutput { _tmp.position };
}
