// Functions of whole vectors. Metal has none of them for scalars.
#pragma once

namespace metal {

#define __GEOMETRY_N(N, T)                                                              \
    inline T dot(T##N a, T##N b) {                                                      \
        T result = 0;                                                                   \
        for (int i = 0; i < N; i++) result += a[i] * b[i];                              \
        return result;                                                                  \
    }                                                                                   \
    inline T length(T##N a) { return sqrt(dot(a, a)); }                                 \
    inline T distance(T##N a, T##N b) { return length(a - b); }                         \
    inline T##N normalize(T##N a) { return a / length(a); }                             \
    inline T##N faceforward(T##N n, T##N ray, T##N side) { return dot(side, ray) < 0 ? n : -n; } \
    inline T##N reflect(T##N ray, T##N n) { return ray - 2 * dot(n, ray) * n; }         \
    inline T##N refract(T##N ray, T##N n, T eta) {                                      \
        T k = 1 - eta * eta * (1 - dot(n, ray) * dot(n, ray));                          \
        return k < 0 ? T##N(0) : eta * ray - (eta * dot(n, ray) + sqrt(k)) * n;         \
    }
#define __GEOMETRY(T, ...)                                                              \
    inline T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }         \
    __FOR_SIZES(__GEOMETRY_N, T)
__FOR_FLOATS(__GEOMETRY)

}
