// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


void cs_body(
) {
    return;
}

[[max_total_threads_per_threadgroup(8)]] kernel void cs(
) {
    cs_body();
}
