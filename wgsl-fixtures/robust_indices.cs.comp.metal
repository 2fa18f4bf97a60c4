// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct type_3 {
    metal::float3 inner[1];
};
struct Table {
    metal::atomic_uint count;
    char _pad1[12];
    type_3 rows;
};
struct type_5 {
    metal::atomic_uint inner[8];
};
struct parameters_block {
    uint buffer_0_0_size;
};

[[max_total_threads_per_threadgroup(1)]] kernel void cs(
  uint __local_invocation_index [[thread_index_in_threadgroup]]
, device Table& table [[buffer(0)]]
, constant int& i [[buffer(1)]]
, threadgroup type_5& hits
, constant parameters_block& parameters [[buffer(2)]]
) {
    if (__local_invocation_index == 0u) {
        for (int __i0 = 0; __i0 < 8; __i0++) {
            metal::atomic_store_explicit(&hits.inner[__i0], 0, metal::memory_order_relaxed);
        }
    }
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
    metal::float3 loaded = {};
    float loaded_1 = {};
    int _e19 = i;
    uint _e22 = parameters.buffer_0_0_size;
    uint _e26 = metal::min(static_cast<uint>(_e19), (metal::max(_e22, 32u) - 32u) >> 4u);
    uint _e33 = parameters.buffer_0_0_size;
    bool _e34 = _e33 >= 32u;
    if (_e34) {
        metal::float3 _e35 = table.rows.inner[_e26];
        loaded = _e35;
    }
    metal::float3 _e36 = loaded;
    uint _e38 = parameters.buffer_0_0_size;
    if (_e34) {
        float _e47 = table.rows.inner[metal::min(5u, (metal::max(_e38, 32u) - 32u) >> 4u)][metal::min(static_cast<uint>(_e19), 2u)];
        loaded_1 = _e47;
    }
    float _e48 = loaded_1;
    if (_e34) {
        table.rows.inner[_e26] = metal::float2x3 {}[metal::min(static_cast<uint>(_e19), 1u)] + (_e36 * _e48);
    }
    uint _e56 = parameters.buffer_0_0_size;
    uint _e62 = metal::atomic_fetch_add_explicit(&hits.inner[metal::min(static_cast<uint>(_e19), 7u)], (metal::max(_e56, 16u) - 16u) >> 4u, metal::memory_order_relaxed);
    return;
}
