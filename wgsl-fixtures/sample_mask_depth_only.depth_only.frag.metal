// language: metal2.4
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct depth_only_outputs {
    uint sample_mask;
};

struct depth_onlyOutput {
    uint sample_mask [[sample_mask]];
};
fragment depth_onlyOutput depth_only(
) {
    const auto _tmp = depth_only_outputs {5u};
    return depth_onlyOutput { _tmp.sample_mask };
}
