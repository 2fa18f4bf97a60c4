// What MSL has built in and C++ has not: keywords, scalar types and `as_type`.
#pragma once

#define vertex
#define fragment
#define kernel

#define constant const
#define device
#define thread
#define threadgroup
#define coherent

#define is_function_constant_defined(name) __is_defined_##name

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define assert(condition) ((void)0)

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using uint64_t = ulong;
using half = _Float16;

constexpr half operator""h(long double value) { return half(value); }

template <class To, class From> To as_type(From from) {
    static_assert(sizeof(To) == sizeof(From), "as_type needs two types of one size");
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

namespace metal {
using ::uint;

template <class T, ulong N> struct array {
    T elements[N];
    const T& operator[](ulong index) const { return elements[index]; }
};
}

namespace __msl {
template <bool condition> struct condition_holds {};
template <> struct condition_holds<true> { using type = int; };
// As a template parameter, `when<condition> = 0` removes an overload unless the condition holds.
template <bool condition> using when = typename condition_holds<condition>::type;
}
