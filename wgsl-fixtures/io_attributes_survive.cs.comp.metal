// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


[[max_total_threads_per_threadgroup(8)]] kernel void cs(
) {
    return;
}
