// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct type_1 {
    uint inner[1];
};
struct type_3 {
    metal::float3 inner[1];
};
struct parameters_block {
    uint buffer_0_1_size;
};

void cs_body(
    device type_1& result,
    constant parameters_block& parameters
) {
    uint _e7 = parameters.buffer_0_1_size;
    result.inner[static_cast<uint>(3u)] = _e7 >> 4u;
    return;
}

[[max_total_threads_per_threadgroup(1)]] kernel void cs(
    device type_1& result [[buffer(0)]],
    constant parameters_block& parameters [[buffer(20)]]
) {
    cs_body(result, parameters);
}
