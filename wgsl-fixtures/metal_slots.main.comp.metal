// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


[[max_total_threads_per_threadgroup(2)]] kernel void main_(
  uint __local_invocation_index [[thread_index_in_threadgroup]]
, metal::texture2d<float, metal::access::sample> image [[texture(7)]]
, metal::sampler smoothly [[sampler(2)]]
, device metal::float4& result [[buffer(5)]]
, threadgroup float& sum
) {
    if (__local_invocation_index == 0u) {
        sum = {};
    }
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
    float _e5 = sum;
    metal::float4 _e6 = image.sample(smoothly, metal::float2 {}, metal::level(_e5));
    result = _e6;
    return;
}
