// What lanes do together: derivatives, barriers and SIMD-group functions.
#pragma once

namespace metal {

// Ends the lane, as before Metal 2.3: the harder case for its neighbours' derivatives.
inline void discard_fragment() { __host::discard(); }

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
