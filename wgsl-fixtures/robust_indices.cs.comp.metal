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
    int _e26 = i;
    uint _e29 = parameters.buffer_0_0_size;
    uint _e33 = metal::min(static_cast<uint>(_e26), (metal::max(_e29, 32u) - 32u) >> 4u);
    int _e35 = i;
    uint _e43 = parameters.buffer_0_0_size;
    bool _e44 = _e43 >= 32u;
    if (_e44) {
        metal::float3 _e45 = table.rows.inner[_e33];
        loaded = _e45;
    }
    metal::float3 _e46 = loaded;
    uint _e49 = parameters.buffer_0_0_size;
    int _e55 = i;
    if (_e44) {
        float _e59 = table.rows.inner[metal::min(5u, (metal::max(_e49, 32u) - 32u) >> 4u)][metal::min(static_cast<uint>(_e55), 2u)];
        loaded_1 = _e59;
    }
    float _e60 = loaded_1;
    if (_e44) {
        table.rows.inner[_e33] = metal::float2x3 {}[metal::min(static_cast<uint>(_e35), 1u)] + (_e46 * _e60);
    }
    int _e63 = i;
    uint _e70 = parameters.buffer_0_0_size;
    uint _e76 = metal::atomic_fetch_add_explicit(&hits.inner[metal::min(static_cast<uint>(_e63), 7u)], (metal::max(_e70, 16u) - 16u) >> 4u, metal::memory_order_relaxed);
    return;
}
