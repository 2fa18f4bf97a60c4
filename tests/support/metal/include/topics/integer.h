// Functions of integers, component by component.
#pragma once

namespace __msl {

template <class T> constexpr uint width = 8 * sizeof(T);

inline ulong low_bits(uint count) { return count < 64 ? (1ul << count) - 1 : ~0ul; }

template <class T> ulong bits_of(T a) { return ulong(a) & low_bits(width<T>); }

template <class T> T extract_bits(T a, uint offset, uint count) {
    if (offset > width<T> || count > width<T> - offset) __builtin_trap();
    return count ? T(bits_of(a) << (width<T> - offset - count)) >> (width<T> - count) : 0;
}

template <class T> T insert_bits(T a, T b, uint offset, uint count) {
    if (offset > width<T> || count > width<T> - offset) __builtin_trap();
    // Metal's GPUs are not to be trusted with an offset of the whole width.
    if (offset == width<T>) return ~a;
    ulong field = low_bits(count) << offset % 64;
    return (bits_of(a) & ~field) | (bits_of(b) << offset % 64 & field);
}

}

namespace metal {

__FOR_INTEGERS(__UNARY, abs, a < 0 ? -a : a)
__FOR_INTEGERS(__BINARY, min, b < a ? b : a)
__FOR_INTEGERS(__BINARY, max, a < b ? b : a)
// Metal leaves limits in the wrong order undefined.
__FOR_INTEGERS(__TERNARY, clamp, b > c ? (__builtin_trap(), a) : min(max(a, b), c))
__FOR_INTEGERS(__UNARY, popcount, __builtin_popcountl(__msl::bits_of(a)))
__FOR_INTEGERS(__UNARY, ctz, a ? __builtin_ctzl(a) : 8 * sizeof a)
__FOR_INTEGERS(__UNARY, clz, 8 * sizeof a - (a ? 64 - __builtin_clzl(__msl::bits_of(a)) : 0))
__FOR_INTEGERS(__UNARY, reverse_bits, __builtin_bitreverse64(a) >> (64 - 8 * sizeof a))

#define __BIT_FIELDS(T, ...)                                                                    \
    inline T extract_bits(T a, uint at, uint count) { return __msl::extract_bits(a, at, count); } \
    inline T insert_bits(T a, T b, uint at, uint count) {                                       \
        return __msl::insert_bits(a, b, at, count);                                             \
    }                                                                                           \
    __FOR_SIZES(__BIT_FIELDS_N, T)
#define __BIT_FIELDS_N(N, T)                                                                    \
    inline T##N extract_bits(T##N a, uint at, uint count)                                       \
        __EACH(T, N, extract_bits(a[i], at, count))                                             \
    inline T##N insert_bits(T##N a, T##N b, uint at, uint count)                                \
        __EACH(T, N, insert_bits(a[i], b[i], at, count))
__FOR_INTEGERS(__BIT_FIELDS)

}
