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
struct PaddedElement {
    metal::packed_float3 value;
    uint padding;
};
struct type_8 {
    PaddedElement inner[1];
};
struct Table_1 {
    metal::atomic_uint count;
    uint padding;
    uint padding_1;
    uint padding_2;
    type_8 rows;
};

[[max_total_threads_per_threadgroup(1)]] kernel void cs(
  uint __local_invocation_index [[thread_index_in_threadgroup]]
, device Table_1& table [[buffer(0)]]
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
    int _e22 = i;
    uint _e25 = parameters.buffer_0_0_size;
    uint _e29 = metal::min(static_cast<uint>(_e22), (metal::max(_e25, 32u) - 32u) >> 4u);
    uint _e38 = parameters.buffer_0_0_size;
    bool _e39 = _e38 >= 32u;
    if (_e39) {
        metal::float3 _e40 = table.rows.inner[_e29].value;
        loaded = _e40;
    }
    metal::float3 _e41 = loaded;
    uint _e43 = parameters.buffer_0_0_size;
    if (_e39) {
        float _e53 = table.rows.inner[metal::min(5u, (metal::max(_e43, 32u) - 32u) >> 4u)].value[metal::min(static_cast<uint>(_e22), 2u)];
        loaded_1 = _e53;
    }
    float _e54 = loaded_1;
    if (_e39) {
        table.rows.inner[_e29].value = metal::float2x3 {}[metal::min(static_cast<uint>(_e22), 1u)] + (_e41 * _e54);
    }
    uint _e61 = parameters.buffer_0_0_size;
    uint _e65 = metal::atomic_fetch_add_explicit(&hits.inner[metal::min(static_cast<uint>(_e22), 7u)], (metal::max(_e61, 16u) - 16u) >> 4u, metal::memory_order_relaxed);
    return;
}
