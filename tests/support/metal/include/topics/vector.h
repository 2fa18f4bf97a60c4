// Vectors. They are classes, as clang's own vectors have no constructors, and live outside
// `metal`, as Metal's built-in ones bring no functions into argument-dependent lookup.
#pragma once

namespace __msl {

template <class T, int N> struct vec;
// The last parameter lets lookup find the operators of `vec` for two packed operands.
template <class T, int N, class Unpacked = vec<T, N>> struct packed_vec;

// How many components a constructor's argument gives to a vector of `T`.
template <class T, class Part> constexpr int components = __is_arithmetic(Part) ? 1 : 99;
template <class T, int N> constexpr int components<T, vec<T, N>> = N;
template <class T, int N> constexpr int components<T, packed_vec<T, N>> = N;

constexpr int sum() { return 0; }
template <class... Rest> constexpr int sum(int first, Rest... rest) { return first + sum(rest...); }

// A function body that gives a vector whose component `i` is `value`.
#define __EACH(T, N, value)                        \
    {                                              \
        __msl::vec<T, N> result;                   \
        for (int i = 0; i < N; i++) result[i] = value; \
        return result;                             \
    }

#define __ARITHMETIC(op)                                         \
    friend vec operator op(vec a, vec b) __EACH(T, N, a[i] op b[i]) \
    vec& operator op##=(vec b) { return *this = *this op b; }
#define __COMPARISON(op) friend vec<bool, N> operator op(vec a, vec b) __EACH(bool, N, a[i] op b[i])
#define __SHIFT(op)                                                                  \
    template <class U> friend vec operator op(vec a, vec<U, N> b)                    \
        __EACH(T, N, a[i] op (b[i] & (8 * sizeof(T) - 1)))                           \
    friend vec operator op(vec a, uint b) { return a op vec<uint, N>(b); }

// `.x` is a property and not a member, because Metal binds no reference to a component.
#define __COMPONENT(name, index)                  \
    T get_##name() const { return at<index>(); }  \
    void put_##name(T value) { (void)at<index>(), items[index] = value; } \
    __declspec(property(get = get_##name, put = put_##name)) T name;
#define __SWIZZLE(name, size, ...)                                  \
    vec<T, size> get_##name() const { return {__VA_ARGS__}; }       \
    __declspec(property(get = get_##name)) vec<T, size> name;
#define __SWIZZLE4(a, b, c, d) __SWIZZLE(a##b##c##d, 4, a, b, c, d)
#define __SWIZZLE3(a, b, c) __SWIZZLE(a##b##c, 3, a, b, c) \
    __SWIZZLE4(a, b, c, x) __SWIZZLE4(a, b, c, y) __SWIZZLE4(a, b, c, z) __SWIZZLE4(a, b, c, w)
#define __SWIZZLE2(a, b) __SWIZZLE(a##b, 2, a, b) \
    __SWIZZLE3(a, b, x) __SWIZZLE3(a, b, y) __SWIZZLE3(a, b, z) __SWIZZLE3(a, b, w)
#define __SWIZZLES(a) __SWIZZLE2(a, x) __SWIZZLE2(a, y) __SWIZZLE2(a, z) __SWIZZLE2(a, w)

template <class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) vec {
    T items[N];

    vec() = default;
    vec(T all) {
        for (T& item : items) item = all;
    }
    template <class U> explicit vec(vec<U, N> other) {
        for (int i = 0; i < N; i++) items[i] = T(other[i]);
    }
    template <class U, when<!__is_same(T, U)> = 0>
    explicit vec(packed_vec<U, N> other) : vec(vec<U, N>(other)) {}
    template <class... Parts, when<(sizeof...(Parts) > 1 && sum(components<T, Parts>...) == N)> = 0>
    vec(Parts... parts) {
        T* next = items;
        T* in_order[] = {(next = append(next, parts))...};
    }

    T& operator[](ulong i) { return i < N ? items[i] : (__builtin_trap(), items[0]); }
    T operator[](ulong i) const { return const_cast<vec&>(*this)[i]; }

    __COMPONENT(x, 0) __COMPONENT(y, 1) __COMPONENT(z, 2) __COMPONENT(w, 3) __COMPONENT(r, 0)
    __SWIZZLES(x) __SWIZZLES(y) __SWIZZLES(z) __SWIZZLES(w) __SWIZZLE(rgb, 3, x, y, z)

    __ARITHMETIC(+) __ARITHMETIC(-) __ARITHMETIC(*) __ARITHMETIC(/) __ARITHMETIC(%)
    __ARITHMETIC(&) __ARITHMETIC(|) __ARITHMETIC(^) __SHIFT(<<) __SHIFT(>>)
    __COMPARISON(==) __COMPARISON(!=) __COMPARISON(<) __COMPARISON(<=) __COMPARISON(>)
    __COMPARISON(>=) __COMPARISON(&&) __COMPARISON(||)
    friend vec operator-(vec a) __EACH(T, N, -a[i])
    friend vec operator~(vec a) __EACH(T, N, ~a[i])
    friend vec<bool, N> operator!(vec a) __EACH(bool, N, !a[i])

private:
    template <int index> T at() const {
        static_assert(index < N, "the vector has no such component");
        return items[index];
    }
    template <class Part, when<components<T, Part> == 1> = 0> static T* append(T* to, Part part) {
        *to = T(part);
        return to + 1;
    }
    template <class Part, when<components<T, Part> != 1> = 0> static T* append(T* to, Part part) {
        for (T item : part.items) *to++ = item;
        return to;
    }
};

template <class T, int N, class Unpacked> struct packed_vec {
    T items[N];

    packed_vec() = default;
    packed_vec(Unpacked other) {
        for (int i = 0; i < N; i++) items[i] = other[i];
    }
    template <class U> explicit packed_vec(vec<U, N> other) : packed_vec(Unpacked(other)) {}
    operator Unpacked() const __EACH(T, N, items[i])

    T& operator[](ulong i) { return i < N ? items[i] : (__builtin_trap(), items[0]); }
    T operator[](ulong i) const { return const_cast<packed_vec&>(*this)[i]; }

    __COMPONENT(x, 0) __COMPONENT(y, 1) __COMPONENT(z, 2)

private:
    template <int index> T at() const { return items[index]; }
};

}

#define __VECTOR_NAMES(N, T)                       \
    using T##N = __msl::vec<T, N>;                 \
    using packed_##T##N = __msl::packed_vec<T, N>; \
    namespace metal { using ::T##N; using ::packed_##T##N; }

// These repeat a macro for each size or type, which it gets as its first argument.
#define __FOR_SIZES(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__)
#define __FOR_FLOATS(M, ...) M(half, __VA_ARGS__) M(float, __VA_ARGS__)
#define __FOR_INTEGERS(M, ...) M(short, __VA_ARGS__) M(ushort, __VA_ARGS__) \
    M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define __FOR_NUMBERS(M, ...) __FOR_FLOATS(M, __VA_ARGS__) __FOR_INTEGERS(M, __VA_ARGS__)

#define __ALL_VECTOR_NAMES(T, ...) __FOR_SIZES(__VECTOR_NAMES, T)
__FOR_NUMBERS(__ALL_VECTOR_NAMES)
__ALL_VECTOR_NAMES(bool) __ALL_VECTOR_NAMES(char) __ALL_VECTOR_NAMES(uchar)

// These define a function of the scalars `a`, `b` and `c`, and its overloads for vectors.
#define __UNARY(T, name, value) inline T name(T a) { return value; } __FOR_SIZES(__UNARY_N, T, name)
#define __UNARY_N(N, T, name) inline T##N name(T##N a) __EACH(T, N, name(a[i]))
#define __BINARY(T, name, value) \
    inline T name(T a, T b) { return value; } __FOR_SIZES(__BINARY_N, T, name)
#define __BINARY_N(N, T, name) inline T##N name(T##N a, T##N b) __EACH(T, N, name(a[i], b[i]))
#define __TERNARY(T, name, value) \
    inline T name(T a, T b, T c) { return value; } __FOR_SIZES(__TERNARY_N, T, name)
#define __TERNARY_N(N, T, name) \
    inline T##N name(T##N a, T##N b, T##N c) __EACH(T, N, name(a[i], b[i], c[i]))

namespace metal {

#define __SELECT(T, ...) \
    inline T select(T a, T b, bool c) { return c ? b : a; } __FOR_SIZES(__SELECT_N, T)
#define __SELECT_N(N, T) inline T##N select(T##N a, T##N b, bool##N c) \
    __EACH(T, N, c[i] ? b[i] : a[i])
__FOR_NUMBERS(__SELECT) __SELECT(bool)

inline bool any(bool a) { return a; }
inline bool all(bool a) { return a; }
template <int N> bool any(__msl::vec<bool, N> a) {
    for (bool item : a.items)
        if (item) return true;
    return false;
}
template <int N> bool all(__msl::vec<bool, N> a) { return !any(!a); }

}
