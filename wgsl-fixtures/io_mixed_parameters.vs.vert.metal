// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct Extra {
    uint instance;
    char _pad1[4];
    metal::float2 shift;
};
struct vs_outputs {
    metal::float4 position;
};

metal::float4 vs_inner(
    uint n_1,
    Extra extra,
    metal::float2 corner_1
) {
    if (n_1 == extra.instance) {
        return metal::float4 {};
    }
    return metal::float4(corner_1 + extra.shift, 0.0, 1.0);
}

struct vsInput {
    metal::float2 corner [[attribute(0)]];
    metal::float2 shift [[attribute(1)]];
};
struct vsOutput {
    metal::float4 position [[position, invariant]];
};
vertex vsOutput vs(
  vsInput varyings [[stage_in]]
, uint instance [[instance_id]]
, uint n [[vertex_id]]
) {
    const auto corner = varyings.corner;
    const auto shift = varyings.shift;
    metal::float4 _e5 = vs_inner(n, Extra {instance, {}, shift}, corner);
    const auto _tmp = vs_outputs {_e5};
    return vsOutput { _tmp.position };
}
