// Atomics. Lanes take turns, so plain reads and writes will do.
#pragma once

namespace __msl {

template <class T> struct atomic {
    T value;
    atomic() = default;
    atomic(const atomic&) = delete;
    void operator=(const atomic&) = delete;
};

// naga defines its compare-exchange helper once for `device` and once for `threadgroup` pointers,
// which are one type here. An added parameter, typed by the first letter of the first, keeps the
// definitions apart, and a call (which starts with `&`) picks the one for `device`.
template <char letter> struct space {
    using Device = space<'d'> (*)();
    operator Device() const { return nullptr; }
};
#define naga_atomic_compare_exchange_weak_explicit(pointer, ...) \
    __compare_exchange(pointer, __VA_ARGS__, __msl::space<#pointer[0]>())

}

namespace metal {

using atomic_int = __msl::atomic<int>;
using atomic_uint = __msl::atomic<uint>;
using atomic_float = __msl::atomic<float>;
using atomic_ulong = __msl::atomic<ulong>;

enum memory_order { memory_order_relaxed };

#define __UPDATE(T, name, updated)                                             \
    inline T atomic_##name##_explicit(atomic_##T* object, T b, memory_order) { \
        T a = object->value;                                                   \
        object->value = updated;                                               \
        return a;                                                              \
    }
#define __ANY_ATOMIC(T)                                                                           \
    inline T atomic_load_explicit(const atomic_##T* a, memory_order) { return a->value; }         \
    inline void atomic_store_explicit(atomic_##T* a, T b, memory_order) { a->value = b; }         \
    inline bool atomic_compare_exchange_weak_explicit(atomic_##T* object, T* expected, T b,       \
                                                      memory_order, memory_order) {               \
        bool equal = object->value == *expected;                                                  \
        *expected = object->value;                                                                \
        if (equal) object->value = b;                                                             \
        return equal;                                                                             \
    }                                                                                             \
    __UPDATE(T, exchange, b) __UPDATE(T, fetch_add, a + b) __UPDATE(T, fetch_sub, a - b)
#define __INTEGER_ATOMIC(T)                                                                       \
    __ANY_ATOMIC(T) __UPDATE(T, fetch_min, min(a, b)) __UPDATE(T, fetch_max, max(a, b))           \
    __UPDATE(T, fetch_and, a & b) __UPDATE(T, fetch_or, a | b) __UPDATE(T, fetch_xor, a ^ b)

__INTEGER_ATOMIC(int) __INTEGER_ATOMIC(uint) __ANY_ATOMIC(float)

// All that Metal has for 64 bits.
inline void atomic_min_explicit(atomic_ulong* object, ulong b, memory_order) {
    object->value = min(object->value, b);
}
inline void atomic_max_explicit(atomic_ulong* object, ulong b, memory_order) {
    object->value = max(object->value, b);
}

}
