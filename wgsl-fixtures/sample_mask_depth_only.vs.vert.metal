// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


struct vsInput {
    metal::float3 corner [[attribute(0)]];
};
struct vsOutput {
    metal::float4 member [[position]];
};
vertex vsOutput vs(
  vsInput varyings [[stage_in]]
) {
    const auto corner = varyings.corner;
    return vsOutput { metal::float4(corner, 1.0) };
}
