// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;


[[max_total_threads_per_threadgroup(1)]] kernel void cs(
  metal::texture2d_array<float, metal::access::sample> layers [[texture(0)]]
, metal::texture2d_ms<float, metal::access::read> samples [[texture(1)]]
, metal::texture2d_array<float, metal::access::write> result [[texture(2)]]
, constant metal::int4& at [[buffer(0)]]
) {
    metal::int4 _e10 = at;
    metal::int2 _e11 = _e10.xy;
    int _e13 = at.z;
    metal::int4 _e14 = at;
    int _e17 = at.z;
    int _e19 = at.w;
    uint _e24 = metal::min(static_cast<uint>(_e19), layers.get_num_mip_levels() - 1u);
    metal::float4 _e36 = layers.read(metal::uint2(metal::min(static_cast<metal::uint2>(_e14.xy), metal::uint2(layers.get_width(_e24), layers.get_height(_e24)) - metal::uint2(1u))), metal::min(static_cast<uint>(_e17), layers.get_array_size() - 1u), _e24);
    metal::int4 _e37 = at;
    int _e40 = at.w;
    metal::float4 _e52 = samples.read(metal::uint2(metal::min(static_cast<metal::uint2>(_e37.xy), metal::uint2(samples.get_width(), samples.get_height()) - metal::uint2(1u))), metal::min(static_cast<uint>(_e40), samples.get_num_samples() - 1u));
    if (metal::all(static_cast<metal::uint2>(_e11) < metal::uint2(result.get_width(), result.get_height())) && (static_cast<uint>(_e13) < result.get_array_size())) {
        result.write(_e36 + _e52, metal::uint2(_e11), _e13);
    }
    return;
}
