// Functions of floats, component by component.
#pragma once

namespace metal {

#define __FROM_LIBM(name) __FOR_FLOATS(__UNARY, name, __builtin_##name##f(a))
__FROM_LIBM(sin) __FROM_LIBM(cos) __FROM_LIBM(tan) __FROM_LIBM(sinh) __FROM_LIBM(cosh)
__FROM_LIBM(asin) __FROM_LIBM(acos) __FROM_LIBM(atan) __FROM_LIBM(asinh)
__FROM_LIBM(acosh) __FROM_LIBM(atanh) __FROM_LIBM(exp) __FROM_LIBM(exp2) __FROM_LIBM(log)
__FROM_LIBM(log2) __FROM_LIBM(sqrt) __FROM_LIBM(ceil) __FROM_LIBM(floor) __FROM_LIBM(trunc)
__FROM_LIBM(rint) __FROM_LIBM(round)

// As with fast math: NaN once the exponential overflows.
__FOR_FLOATS(__UNARY, tanh, (exp(2.0 * a) - 1) / (exp(2.0 * a) + 1))
__FOR_FLOATS(__UNARY, abs, __builtin_fabsf(a))
__FOR_FLOATS(__UNARY, fract, a - floor(a))
__FOR_FLOATS(__UNARY, rsqrt, 1 / sqrt(a))
__FOR_FLOATS(__UNARY, sign, (a > 0) - (a < 0))
__FOR_FLOATS(__BINARY, min, __builtin_fminf(a, b))
__FOR_FLOATS(__BINARY, max, __builtin_fmaxf(a, b))
__FOR_FLOATS(__BINARY, atan2, __builtin_atan2f(a, b))
__FOR_FLOATS(__BINARY, fmod, __builtin_fmodf(a, b))
__FOR_FLOATS(__BINARY, pow, __builtin_powf(a, b))
__FOR_FLOATS(__BINARY, step, b >= a)
__FOR_FLOATS(__TERNARY, clamp, min(max(a, b), c))
__FOR_FLOATS(__TERNARY, fma, __builtin_fmaf(a, b, c))
__FOR_FLOATS(__TERNARY, mix, a + (b - a) * c)
__FOR_FLOATS(__UNARY, saturate, clamp(float(a), 0.0f, 1.0f))
__FOR_FLOATS(__TERNARY, smoothstep, (c = saturate((c - a) / (b - a)), c * c * (3 - 2 * c)))

#define __MIXED_TYPES(T, ...)                                                \
    inline bool isnan(T a) { return __builtin_isnan(float(a)); }             \
    inline bool isinf(T a) { return __builtin_isinf(float(a)); }             \
    inline T ldexp(T a, int b) { return __builtin_ldexpf(a, b); }            \
    inline T frexp(T a, int& b) { return __builtin_frexpf(a, &b); }          \
    inline T modf(T a, T& b) { return a - (b = trunc(a)); }                  \
    __FOR_SIZES(__MIXED_TYPES_N, T)
#define __MIXED_TYPES_N(N, T)                                                \
    inline bool##N isnan(T##N a) __EACH(bool, N, isnan(a[i]))                \
    inline bool##N isinf(T##N a) __EACH(bool, N, isinf(a[i]))                \
    inline T##N ldexp(T##N a, int##N b) __EACH(T, N, ldexp(a[i], b[i]))      \
    inline T##N frexp(T##N a, int##N& b) __EACH(T, N, frexp(a[i], b[i]))     \
    inline T##N modf(T##N a, T##N& b) __EACH(T, N, modf(a[i], b[i]))
__FOR_FLOATS(__MIXED_TYPES)

namespace precise {
__UNARY(float, tanh, __builtin_tanhf(a))
__BINARY(float, atan2, __builtin_atan2f(a, b))
}

}
