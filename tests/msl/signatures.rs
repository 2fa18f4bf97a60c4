//! The check of an entry point's signature sees each fault that C++ lets through.

use crate::metal::{Signature, check, check_link, check_signature};

const VERTEX: &str = "\
// language: metal2.1
struct In {
    metal::float3 corner [[attribute(0)]];
};
struct Out {
    metal::float4 place [[position, invariant]];
    metal::float2 uv [[user(loc0), center_perspective]];
    uint id [[user(loc1), flat]];
    float planes [[clip_distance]] [2];
};
vertex Out vs(
  In varyings [[stage_in]]
, uint index [[vertex_id]]
, constant Camera& camera [[buffer(0)]]
, device Words const& words [[buffer(30)]]
) {
}";

const FRAGMENT: &str = "\
// language: metal2.1
typedef metal::float2 Coordinates;
struct In {
    Coordinates uv [[user(loc0), center_perspective]];
    uint id [[user(loc1), flat]];
};
struct Out {
    metal::float4 color [[color(0) index(0)]];
    metal::float4 factor [[color(0) index(1)]];
    float z [[depth(any)]];
};
fragment Out fs(
  In varyings [[stage_in]]
, bool front [[front_facing]]
, metal::texture2d<float, metal::access::sample> image [[texture(0)]]
, metal::sampler filter [[sampler(0)]]
) {
}";

const KERNEL: &str = "\
// language: metal2.1
struct Out {
    float z [[depth(any)]];
};
[[max_total_threads_per_threadgroup(64)]] kernel void cs(
  metal::uint3 id [[thread_position_in_grid]]
, threadgroup Tile& tile
) {
}";

fn verdict(msl: &str) -> Result<(), String> {
    check_signature(&Signature::read(msl)?)
}

#[test]
fn sound_signatures_pass() {
    assert_eq!([VERTEX, FRAGMENT, KERNEL].map(verdict), [Ok(()), Ok(()), Ok(())]);
}

#[test]
fn each_fault_is_seen() {
    let tiles = ", threadgroup Tile& tile\n".repeat(32);
    let faults = [
        (VERTEX, "// language: metal2.1", "", "no language version"),
        (VERTEX, "vertex Out", "Out", "0 entry points"),
        (VERTEX, "user(loc1)", "user(loc0)", "`id`: its attribute is used twice"),
        (VERTEX, "buffer(30)", "buffer(0)", "`words`: its attribute is used twice"),
        (FRAGMENT, "index(1)", "index(0)", "`factor`: its attribute is used twice"),
        (VERTEX, "vertex_id", "vertex_index", "`vertex_index` is no attribute"),
        (VERTEX, "vertex_id", "sample_id", "`sample_id` is no attribute of a VertexInput"),
        (VERTEX, "buffer(0)", "user(fake0)", "`user(fake0)` is no attribute"),
        (FRAGMENT, "depth(any)", "point_size", "`point_size` is no attribute"),
        (KERNEL, "kernel void", "kernel Out", "no attribute of a KernelOutput"),
        (VERTEX, " [[vertex_id]]", "", "`index`: it has no attribute"),
        (VERTEX, "[[position, invariant]]", "[[user(loc2)]]", "no output is the position"),
        (VERTEX, "uint index", "int index", "`index`: its type"),
        (VERTEX, "metal::float3 corner", "metal::float3x3 corner", "`corner`: its type"),
        (VERTEX, "metal::float2 uv", "metal::packed_float3 uv", "`uv`: its type"),
        (VERTEX, "flat]];", "flat]] [2];", "`id`: its type"),
        (VERTEX, "constant Camera&", "thread Camera&", "`camera`: its type"),
        (FRAGMENT, "metal::float2 Coordinates", "metal::bool2 Coordinates", "`uv`: its type"),
        (FRAGMENT, "metal::float4 color", "long color", "`color`: its type"),
        (FRAGMENT, "[[sampler(0)]]", "[[texture(1)]]", "`filter`: its type"),
        (FRAGMENT, "[[texture(0)]]", "[[sampler(1)]]", "`image`: its type"),
        (VERTEX, "buffer(30)", "buffer(31)", "`words`: its slot"),
        (VERTEX, "attribute(0)", "attribute(31)", "`corner`: its slot"),
        (FRAGMENT, "texture(0)", "texture(128)", "`image`: its slot"),
        (FRAGMENT, "sampler(0)", "sampler(16)", "`filter`: its slot"),
        (FRAGMENT, "color(0) index(0)", "color(8)", "`color`: its slot"),
        (FRAGMENT, "flat", "center_perspective", "an integer must be flat"),
        (FRAGMENT, "center_perspective", "smooth", "it cannot be `smooth`"),
        (FRAGMENT, "flat", "flat, center_perspective", "more than one qualifier"),
        (FRAGMENT, "color(0) index(1)", "color(1) index(1)", "it cannot be `index(1)`"),
        (VERTEX, "metal2.1", "metal2.0", "it cannot be `invariant`"),
        (VERTEX, "vertex_id", "amplification_id", "a newer language version"),
        (FRAGMENT, "fragment Out", "[[early_fragment_tests]] fragment Out", "forbid a depth"),
        (VERTEX, "vertex Out", "[[early_fragment_tests]] vertex Out", "cannot have the attribute"),
        (VERTEX, "uint index [[vertex_id]]", "threadgroup Tile& tile", "only for kernels"),
        (KERNEL, ", threadgroup Tile& tile\n", &tiles, "too many threadgroup"),
    ];
    for (sound, right, wrong, expected) in faults {
        let verdict = verdict(&sound.replace(right, wrong));
        assert!(verdict.as_ref().is_err_and(|why| why.contains(expected)), "{wrong}: {verdict:?}");
    }
}

#[test]
fn stages_must_agree_on_their_varyings() {
    let link = |vertex: &str| {
        check_link(&Signature::read(vertex).unwrap(), &Signature::read(FRAGMENT).unwrap())
    };
    let missing = Err("the vertex stage writes no uint user(loc1)".to_owned());
    assert_eq!(link(VERTEX), Ok(()));
    assert_eq!(link(&VERTEX.replace("loc1", "loc2")), missing);
    assert_eq!(link(&VERTEX.replace("uint id", "int id")), missing);
}

#[test]
fn the_stand_in_library_refuses_what_metal_refuses() {
    let kernel = |body: &str| {
        check(&format!(
            "// language: metal2.1\n#include <metal_stdlib>\nkernel void cs(\n) {{\n{body};\n}}"
        ))
    };
    assert_eq!(kernel("float4 v = float4(float3(1.0), metal::min(1, 2))"), Ok(()));
    for wrong in [
        "metal::min(1, 2u)",
        "metal::max(1.0h, 2.0)",
        "metal::normalize(1.0)",
        "float4 v = int4(1)",
        "float4(float2(1.0), 1.0)",
        "float2(1.0).xz",
        "as_type<uint3>(packed_float3())",
        "float2 v; thread float& x = v.x",
    ] {
        assert!(kernel(wrong).is_err_and(|why| why.contains("error:")), "{wrong}");
    }
}
