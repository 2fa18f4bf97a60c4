// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Extra {
    uint instance;
    char _pad1[4];
    metal::float2 shift;
};

struct vsInput {
    metal::float2 shift [[attribute(1)]];
    metal::float2 corner [[attribute(0)]];
};
struct vsOutput {
    metal::float4 member [[position, invariant]];
};
vertex vsOutput vs(
  vsInput varyings [[stage_in]]
, uint n [[vertex_id]]
, uint instance [[instance_id]]
) {
    const Extra extra = { instance, {}, varyings.shift };
    const auto corner = varyings.corner;
    if (n == extra.instance) {
        return vsOutput { metal::float4 {} };
    }
    return vsOutput { metal::float4(corner + extra.shift, 0.0, 1.0) };
}
