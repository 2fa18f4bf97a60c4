// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


void cs_body(
    metal::texture2d_array<float, metal::access::sample> layers,
    metal::texture2d_ms<float, metal::access::read> samples,
    metal::texture2d_array<float, metal::access::write> result,
    constant metal::int4& at
) {
    metal::int4 _e4 = at;
    metal::int2 _e5 = _e4.xy;
    int _e7 = at.z;
    int _e10 = at.w;
    uint _e15 = metal::min(static_cast<uint>(_e10), layers.get_num_mip_levels() - 1u);
    metal::float4 _e27 = layers.read(metal::uint2(metal::min(static_cast<metal::uint2>(_e4.xy), metal::uint2(layers.get_width(_e15), layers.get_height(_e15)) - metal::uint2(1u))), metal::min(static_cast<uint>(_e7), layers.get_array_size() - 1u), _e15);
    metal::float4 _e40 = samples.read(metal::uint2(metal::min(static_cast<metal::uint2>(_e4.xy), metal::uint2(samples.get_width(), samples.get_height()) - metal::uint2(1u))), metal::min(static_cast<uint>(_e10), samples.get_num_samples() - 1u));
    if (metal::all(static_cast<metal::uint2>(_e5) < metal::uint2(result.get_width(), result.get_height())) && (static_cast<uint>(_e7) < result.get_array_size())) {
        result.write(_e27 + _e40, metal::uint2(_e5), _e7);
    }
    return;
}

[[max_total_threads_per_threadgroup(1)]] kernel void cs(
    metal::texture2d_array<float, metal::access::sample> layers [[texture(0)]],
    metal::texture2d_ms<float, metal::access::read> samples [[texture(1)]],
    metal::texture2d_array<float, metal::access::write> result [[texture(2)]],
    constant metal::int4& at [[buffer(0)]]
) {
    cs_body(layers, samples, result, at);
}
