// Textures. They hold no texels: each access is checked against the size and reported to the test.
// A read or an atomic finds ones. A sample gives its first coordinate, or NaN if it lacks a
// derivative it needs.
#pragma once

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };

struct sampler {
    ulong id;
};

struct level { float value; explicit level(float value) : value(value) {} };
struct min_lod_clamp { float value; explicit min_lod_clamp(float value) : value(value) {} };
struct bias { explicit bias(float) {} };
struct gradient2d { gradient2d(float2, float2) {} };
struct gradient3d { gradient3d(float3, float3) {} };
struct gradientcube { gradientcube(float3, float3) {} };

}

namespace __msl {

using metal::access;
using metal::component;
using metal::sampler;

struct unavailable {};

template <class Texel_, class Point_, class Offset_, class Gradient_> struct shape {
    using Texel = Texel_;
    using Point = Point_;
    using Offset = Offset_;
    using Gradient = Gradient_;
};
using line = shape<uint, float, unavailable, unavailable>;
using plane = shape<uint2, float2, int2, metal::gradient2d>;
using volume = shape<uint3, float3, int3, metal::gradient3d>;
using cube = shape<unavailable, float3, unavailable, metal::gradientcube>;

inline uint3 in_3d(uint x) { return uint3(x, 0, 0); }
inline uint3 in_3d(uint2 xy) { return uint3(xy, 0); }
inline uint3 in_3d(uint3 xyz) { return xyz; }
inline float first(float x) { return x; }
template <int N> float first(vec<float, N> point) { return point.x; }
inline uint layer_or_0(uint layer = 0) { return layer; }

// `Layer` is `uint` for an array, and nothing otherwise.
template <class Shape, class... Layer> struct any_texture {
    ulong id;

    uint get_width(uint level = 0) const { return extent(size().width, level); }
    uint get_height(uint level = 0) const { return extent(size().height, level); }
    uint get_depth(uint level = 0) const { return extent(size().depth, level); }
    uint get_array_size() const {
        static_assert(sizeof...(Layer), "the texture is no array");
        return size().layers;
    }

protected:
    __host::TextureSize size() const { return __host::texture_size(id); }
    uint extent(uint full, uint level) const {
        __host::touch_texel("query", id, {0, 0, 0, 0, level, 0});
        return metal::max(full >> level, 1u);
    }
    void touch(const char* how, typename Shape::Texel at, Layer... layer, uint level,
               uint sample) const {
        uint3 xyz = in_3d(at);
        __host::touch_texel(how, id, {xyz.x, xyz.y, xyz.z, layer_or_0(layer...), level, sample});
    }
};

template <class Value, class... Layer> struct multisampled : any_texture<plane, Layer...> {
    uint get_num_samples() const { return this->size().samples; }
    Value read(uint2 at, Layer... layer, uint sample) const {
        this->touch("read", at, layer..., 0, sample);
        return 1;
    }
};

template <class Value, access A, class Shape, class... Layer>
struct single_sampled : any_texture<Shape, Layer...> {
    using Texel = typename Shape::Texel;
    using Point = typename Shape::Point;
    using Offset = typename Shape::Offset;

    uint get_num_mip_levels() const { return this->size().levels; }
    Value read(Texel at, Layer... layer, uint level = 0) const {
        static_assert(A != access::write, "the texture cannot be read");
        this->touch("read", at, layer..., level, 0);
        return 1;
    }

    Value sample(sampler, Point at, Layer... layer, Offset = {}) const {
        return sampled(first(at) + 0 * metal::fwidth(first(at)), layer...);
    }
    Value sample(sampler s, Point at, Layer... layer, metal::bias, Offset = {}) const {
        return sample(s, at, layer...);
    }
    Value sample(sampler, Point at, Layer... layer, metal::level level, Offset = {}) const {
        return sampled_at(uint(metal::max(level.value, 0.f)), first(at), layer...);
    }
    Value sample(sampler, Point at, Layer... layer, typename Shape::Gradient, Offset) const {
        return sampled(first(at), layer...);
    }
    template <class Gradient, when<__is_same(Gradient, typename Shape::Gradient)> = 0>
    Value sample(sampler, Point at, Layer... layer, Gradient) const {
        return sampled(first(at), layer...);
    }

    template <class Option,
              when<__is_same(Option, metal::bias) || __is_same(Option, typename Shape::Gradient)> = 0>
    Value sample(sampler, Point at, Layer... layer, Option, metal::min_lod_clamp lowest,
                 Offset = {}) const {
        return sampled_at(uint(lowest.value), first(at), layer...);
    }

    float calculate_unclamped_lod(sampler, Point at) const {
        static_assert(A == access::sample, "the texture cannot be sampled");
        return metal::log2(metal::fwidth(first(at)) * float(this->size().width));
    }
    float calculate_clamped_lod(sampler s, Point at) const {
        return metal::clamp(calculate_unclamped_lod(s, at), 0.f, float(this->size().levels - 1));
    }

protected:
    float sampled(float value, Layer... layer) const { return sampled_at(0, value, layer...); }
    // A sampler clamps the layer, which Metal takes as unsigned.
    float sampled_at(uint level, float value, Layer... layer) const {
        static_assert(A == access::sample, "the texture cannot be sampled");
        uint clamped = metal::min(layer_or_0(layer...), this->size().layers - 1);
        __host::touch_texel("sample", this->id, {0, 0, 0, clamped, metal::min(level, this->size().levels - 1), 0});
        return value;
    }
};

#define __TEXEL_UPDATE(name)                                                    \
    vec<T, 4> name(typename Shape::Texel at, Layer... layer, vec<T, 4>) const { \
        return atomic_load(at, layer...);                                       \
    }

template <class T, access A, class Shape, class... Layer>
struct color : single_sampled<vec<T, 4>, A, Shape, Layer...> {
    void write(vec<T, 4>, typename Shape::Texel at, Layer... layer, uint level = 0) const {
        static_assert(A == access::write || A == access::read_write, "the texture is read-only");
        this->touch("write", at, layer..., level, 0);
    }

    void fence() {
        static_assert(A == access::read_write, "only a read-write texture has a fence");
        __host::fence(this->id);
    }

    vec<T, 4> gather(sampler, float2 at, Layer... layer, int2 = 0, component = {}) const {
        return this->sampled(at.x, layer...);
    }
    vec<T, 4> gather(sampler, float3 at, Layer... layer, component = {}) const {
        return this->sampled(at.x, layer...);
    }

    vec<T, 4> atomic_load(typename Shape::Texel at, Layer... layer) const {
        static_assert(A == access::read_write, "the texture has no atomics");
        this->touch("atomic", at, layer..., 0, 0);
        return 1;
    }
    bool atomic_compare_exchange_weak(typename Shape::Texel at, Layer... layer,
                                      thread vec<T, 4>* expected, vec<T, 4>) const {
        bool is_equal = expected->x == 1;
        *expected = atomic_load(at, layer...);
        return is_equal;
    }
    __TEXEL_UPDATE(atomic_exchange)
    __TEXEL_UPDATE(atomic_fetch_add) __TEXEL_UPDATE(atomic_fetch_sub)
    __TEXEL_UPDATE(atomic_fetch_min) __TEXEL_UPDATE(atomic_fetch_max)
    __TEXEL_UPDATE(atomic_fetch_and) __TEXEL_UPDATE(atomic_fetch_or)
    __TEXEL_UPDATE(atomic_fetch_xor) __TEXEL_UPDATE(atomic_min) __TEXEL_UPDATE(atomic_max)
};

// It has no levels, and cannot be sampled.
template <class T, access A> struct texel_buffer : color<T, A, line> {
    static_assert(A != access::sample, "a texture buffer cannot be sampled");
    uint get_width() const { return color<T, A, line>::get_width(); }
    uint get_num_mip_levels() const = delete;
    vec<T, 4> read(uint at) const { return color<T, A, line>::read(at); }
    void write(vec<T, 4> texel, uint at) const { color<T, A, line>::write(texel, at); }
};

template <class T, access A, class Shape, class... Layer>
struct depth : single_sampled<T, A, Shape, Layer...> {
    using Point = typename Shape::Point;
    using Offset = typename Shape::Offset;

    template <class... Options>
    T sample_compare(sampler s, Point at, Layer... layer, float, Options... options) const {
        return this->sample(s, at, layer..., options...);
    }
    vec<T, 4> gather(sampler, Point at, Layer... layer, Offset = {}) const {
        return this->sampled(at.x, layer...);
    }
    vec<T, 4> gather_compare(sampler, Point at, Layer... layer, float, Offset = {}) const {
        return this->sampled(at.x, layer...);
    }
};

}

namespace metal {

#define __TEXTURE(name, ...) template <class T, access A> using name = __msl::__VA_ARGS__;
__TEXTURE(texture_buffer, texel_buffer<T, A>)
__TEXTURE(texture1d, color<T, A, __msl::line>)
__TEXTURE(texture1d_array, color<T, A, __msl::line, uint>)
__TEXTURE(texture2d, color<T, A, __msl::plane>)
__TEXTURE(texture2d_array, color<T, A, __msl::plane, uint>)
__TEXTURE(texture3d, color<T, A, __msl::volume>)
__TEXTURE(texturecube, color<T, A, __msl::cube>)
__TEXTURE(texturecube_array, color<T, A, __msl::cube, uint>)
__TEXTURE(texture2d_ms, multisampled<__msl::vec<T, 4>>)
__TEXTURE(texture2d_ms_array, multisampled<__msl::vec<T, 4>, uint>)
__TEXTURE(depth2d, depth<T, A, __msl::plane>)
__TEXTURE(depth2d_array, depth<T, A, __msl::plane, uint>)
__TEXTURE(depthcube, depth<T, A, __msl::cube>)
__TEXTURE(depthcube_array, depth<T, A, __msl::cube, uint>)
__TEXTURE(depth2d_ms, multisampled<T>)
__TEXTURE(depth2d_ms_array, multisampled<T, uint>)

}
