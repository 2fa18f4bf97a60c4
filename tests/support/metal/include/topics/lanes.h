// What lanes do together: derivatives, barriers and SIMD-group functions.
#pragma once

namespace metal {

// The lane goes on, as from Metal 2.3 on, and here even its writes to memory show.
inline void discard_fragment() { __host::discard(); }

// The render target has one sample, unless the test gives `sample_count` and `sample_positions`.
inline uint get_num_samples() {
    return __host::has_input("sample_count") ? __host::input<uint>("sample_count") : 1;
}
inline float2 get_sample_position(uint sample) {
    if (!__host::has_input("sample_positions")) return 0.5;
    if (sample >= get_num_samples()) __builtin_trap();
    return __host::input<array<float2, 16>>("sample_positions")[sample];
}
inline bool simd_is_helper_thread() { return __host::input<uint>("helper") != 0; }

__FOR_FLOATS(__UNARY, dfdx, __host::derivative(a, 1))
__FOR_FLOATS(__UNARY, dfdy, __host::derivative(a, 2))
__FOR_FLOATS(__UNARY, fwidth, abs(dfdx(a)) + abs(dfdy(a)))

enum class mem_flags { mem_none, mem_device, mem_threadgroup, mem_texture };
inline void threadgroup_barrier(mem_flags) { __host::wait_for_group(); }
inline void simdgroup_barrier(mem_flags) { __host::wait_for_group(); }

// The rest is only declared: shaders that use it are type-checked, and cannot run.

template <class T> constexpr bool __is_simd_type = __is_arithmetic(T) && sizeof(T) <= 4;
template <> constexpr bool __is_simd_type<bool> = false;
template <class T, int N> constexpr bool __is_simd_type<__msl::vec<T, N>> = __is_simd_type<T>;

#define __SIMD(name, ...) \
    template <class T, __msl::when<__is_simd_type<T>> = 0> T name(T value, ##__VA_ARGS__);
__SIMD(simd_sum) __SIMD(simd_product) __SIMD(simd_min) __SIMD(simd_max)
__SIMD(simd_and) __SIMD(simd_or) __SIMD(simd_xor) __SIMD(simd_broadcast_first)
__SIMD(simd_prefix_exclusive_sum) __SIMD(simd_prefix_exclusive_product)
__SIMD(simd_prefix_inclusive_sum) __SIMD(simd_prefix_inclusive_product)
__SIMD(simd_broadcast, ushort) __SIMD(simd_shuffle, ushort) __SIMD(simd_shuffle_xor, ushort)
__SIMD(simd_shuffle_up, ushort) __SIMD(simd_shuffle_down, ushort)
__SIMD(quad_broadcast, ushort) __SIMD(quad_shuffle_xor, ushort)

struct simd_vote {
    explicit operator uint64_t() const;
};
simd_vote simd_ballot(bool);
bool simd_all(bool);
bool simd_any(bool);

enum class vertex_index { first, second, third };
template <class T> struct vertex_value {
    T get(vertex_index) const;
};

extern const struct os_log {
    void log_info(const char* format, ...) const;
} os_log_default;

}
