// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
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

void cs_body(
    uint local_index,
    device Table_1& table,
    constant int& i,
    threadgroup type_5& hits,
    constant parameters_block& parameters
) {
    metal::float3 loaded = {};
    float loaded_1 = {};
    uint first_zeroed = {};
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e30 = first_zeroed;
            uint _e31 = _e30 + 1u;
            first_zeroed = _e31;
            if (_e31 >= 8u) {
                break;
            }
        }
        loop_init = false;
        uint _e27 = first_zeroed;
        metal::atomic_store_explicit(&hits.inner[_e27 + local_index], uint {}, metal::memory_order_relaxed);
    }
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
    int _e34 = i;
    uint _e37 = parameters.buffer_0_0_size;
    uint _e41 = metal::min(static_cast<uint>(_e34), (metal::max(_e37, 32u) - 32u) >> 4u);
    uint _e50 = parameters.buffer_0_0_size;
    bool _e51 = _e50 >= 32u;
    if (_e51) {
        metal::float3 _e52 = table.rows.inner[_e41].value;
        loaded = _e52;
    }
    metal::float3 _e53 = loaded;
    uint _e55 = parameters.buffer_0_0_size;
    if (_e51) {
        float _e65 = table.rows.inner[metal::min(5u, (metal::max(_e55, 32u) - 32u) >> 4u)].value[metal::min(static_cast<uint>(_e34), 2u)];
        loaded_1 = _e65;
    }
    float _e66 = loaded_1;
    if (_e51) {
        table.rows.inner[_e41].value = metal::float2x3 {}[metal::min(static_cast<uint>(_e34), 1u)] + (_e53 * _e66);
    }
    uint _e73 = parameters.buffer_0_0_size;
    uint _e77 = metal::atomic_fetch_add_explicit(&hits.inner[metal::min(static_cast<uint>(_e34), 7u)], (metal::max(_e73, 16u) - 16u) >> 4u, metal::memory_order_relaxed);
    return;
}

[[max_total_threads_per_threadgroup(1)]] kernel void cs(
    uint thread_index_in_threadgroup [[thread_index_in_threadgroup]],
    device Table_1& table [[buffer(0)]],
    constant int& i [[buffer(1)]],
    constant parameters_block& parameters [[buffer(2)]]
) {
    threadgroup type_5 hits;
    cs_body(thread_index_in_threadgroup, table, i, hits, parameters);
}
