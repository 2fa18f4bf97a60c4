// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct type_1 {
    uint inner[1];
};
struct List {
    type_1 items;
};
template <typename T>
struct NagaArgumentBufferWrapper {
    T inner;
};
struct type_4 {
    metal::uint4 inner[2];
};
struct parameters_block {
    type_4 buffer_0_0_size;
};

uint fs_body(
    uint i,
    device NagaArgumentBufferWrapper<device List*>* lists,
    constant parameters_block& parameters
) {
    uint loaded = {};
    uint _e14 = metal::min(i, 5u);
    uint _e22 = parameters.buffer_0_0_size.inner[_e14 >> 2u][_e14 & 3u];
    uint _e33 = parameters.buffer_0_0_size.inner[_e14 >> 2u][_e14 & 3u];
    if (_e33 >= 4u) {
        uint _e35 = lists[_e14].inner->items.inner[metal::min(i, (metal::max(_e22, 4u) - 4u) >> 2u)];
        loaded = _e35;
    } else {
        loaded = uint {};
    }
    uint _e36 = loaded;
    return _e36;
}

struct fsInput {
    uint i [[user(loc0), flat]];
};
struct fsOutput {
    uint member [[color(0)]];
};
fragment fsOutput fs(
    fsInput varyings [[stage_in]],
    device NagaArgumentBufferWrapper<device List*>* lists [[buffer(0)]],
    constant parameters_block& parameters [[buffer(1)]]
) {
    const auto returned = fs_body(varyings.i, lists, parameters);
    return fsOutput { returned };
}
