// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct type_2 {
    metal::float4 inner[1];
};
struct Lights {
    uint count;
    char _pad1[12];
    type_2 all;
};
struct parameters_block {
    uint buffer_0_0_size;
};

struct fsOutput {
    metal::float4 member [[color(0)]];
};
fragment fsOutput fs(
  device Lights const& lights [[buffer(0)]]
, constant parameters_block& parameters [[buffer(1)]]
) {
    metal::float4 sum = metal::float4 {};
    uint i = 0u;
    uint _e30 = parameters.buffer_0_0_size;
    if (_e30 < 32u) {
        return fsOutput { metal::float4 {} };
    }
    uint2 loop_bound = uint2(4294967295u);
    bool loop_init = true;
    while(true) {
        if (metal::all(loop_bound == uint2(0u))) { break; }
        loop_bound -= uint2(loop_bound.y == 0u, 1u);
        if (!loop_init) {
            uint _e25 = i;
            i = _e25 + 1u;
        }
        loop_init = false;
        uint _e6 = i;
        uint _e8 = lights.count;
        if (_e6 < _e8) {
        } else {
            break;
        }
        metal::float4 _e10 = sum;
        uint _e14 = parameters.buffer_0_0_size;
        metal::float4 _e21 = lights.all.inner[metal::min(_e6, (_e14 - 32u) >> 4u)];
        sum = _e10 + (_e21 * static_cast<float>(_e6));
    }
    metal::float4 _e27 = sum;
    return fsOutput { _e27 };
}
