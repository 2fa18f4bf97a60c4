// language: metal2.4
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(relaxed)
#endif
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct depth_only_outputs {
    uint sample_mask;
};

depth_only_outputs depth_only_body(
) {
    return depth_only_outputs {5u};
}

struct depth_onlyOutput {
    uint sample_mask [[sample_mask]];
};
fragment depth_onlyOutput depth_only(
) {
    const auto returned = depth_only_body();
    return depth_onlyOutput { returned.sample_mask };
}
