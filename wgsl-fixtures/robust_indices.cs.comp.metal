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

void cs_inner(
    device Table& table,
    constant int& i,
    threadgroup type_5& hits,
    constant parameters_block& parameters
) {
    int _e22 = i;
    uint _e25 = parameters.buffer_0_0_size;
    uint _e29 = metal::min(static_cast<uint>(_e22), (metal::max(_e25, 32u) - 32u) >> 4u);
    int _e31 = i;
    metal::float3 _e38 = table.rows.inner[_e29];
    uint _e41 = parameters.buffer_0_0_size;
    int _e47 = i;
    float _e51 = table.rows.inner[metal::min(5u, (metal::max(_e41, 32u) - 32u) >> 4u)][metal::min(static_cast<uint>(_e47), 2u)];
    table.rows.inner[_e29] = metal::float2x3 {}[metal::min(static_cast<uint>(_e31), 1u)] + (_e38 * _e51);
    int _e54 = i;
    uint _e61 = parameters.buffer_0_0_size;
    uint _e67 = metal::atomic_fetch_add_explicit(&hits.inner[metal::min(static_cast<uint>(_e54), 7u)], (metal::max(_e61, 16u) - 16u) >> 4u, metal::memory_order_relaxed);
    return;
}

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
    cs_inner(table, i, hits, parameters);
    return;
}
