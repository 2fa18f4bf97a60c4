// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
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

metal::float4 fs_body(
    device Lights const& lights,
    constant parameters_block& parameters
) {
    metal::float4 sum = metal::float4 {};
    uint i = 0u;
    uint loaded = {};
    metal::float4 loaded_1 = {};
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e40 = i;
            i = _e40 + 1u;
        }
        loop_init = false;
        uint _e6 = i;
        uint _e10 = parameters.buffer_0_0_size;
        if (_e10 >= 4u) {
            uint _e14 = lights.count;
            loaded = _e14;
        }
        uint _e15 = loaded;
        if (_e6 < _e15) {
        } else {
            break;
        }
        metal::float4 _e17 = sum;
        uint _e21 = parameters.buffer_0_0_size;
        uint _e31 = parameters.buffer_0_0_size;
        if (_e31 >= 32u) {
            metal::float4 _e35 = lights.all.inner[metal::min(_e6, (metal::max(_e21, 32u) - 32u) >> 4u)];
            loaded_1 = _e35;
        }
        metal::float4 _e36 = loaded_1;
        sum = _e17 + (_e36 * static_cast<float>(_e6));
    }
    metal::float4 _e42 = sum;
    return _e42;
}

struct fsOutput {
    metal::float4 member [[color(0)]];
};
fragment fsOutput fs(
    device Lights const& lights [[buffer(0)]],
    constant parameters_block& parameters [[buffer(1)]]
) {
    const auto returned = fs_body(lights, parameters);
    return fsOutput { returned };
}
