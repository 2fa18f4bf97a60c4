// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


void main_body(
    uint local_index,
    metal::texture2d<float, metal::access::sample> image,
    metal::sampler smoothly,
    device metal::float4& result,
    threadgroup float& sum
) {
    if (local_index < 1u) {
        sum = float {};
    }
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
    float _e5 = sum;
    metal::float4 _e6 = image.sample(smoothly, metal::float2 {}, metal::level(_e5));
    result = _e6;
    return;
}

[[max_total_threads_per_threadgroup(2)]] kernel void main_(
    uint thread_index_in_threadgroup [[thread_index_in_threadgroup]],
    metal::texture2d<float, metal::access::sample> image [[texture(7)]],
    metal::sampler smoothly [[sampler(2)]],
    device metal::float4& result [[buffer(5)]]
) {
    threadgroup float sum;
    main_body(thread_index_in_threadgroup, image, smoothly, result, sum);
}
