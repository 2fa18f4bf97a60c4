//! What naga's IR cannot hold is refused by name.

use naga_pipeline::{ErrorKind, Shader};

use crate::{glsl, input_support::assert_says};

#[track_caller]
fn assert_refused(stage: &str, source: &str, feature: &str) {
    let module = glsl::compile_with(stage, source, &["--target-env", "vulkan1.2"]);
    assert_says(&Shader::from_spirv(&module).unwrap_err(), ErrorKind::Unsupported, feature);
}

#[test]
fn other_stages() {
    assert_refused(
        "rgen",
        "#extension GL_EXT_ray_tracing : require\nvoid main() {}",
        "ray tracing",
    );
}

#[test]
fn features_of_a_fragment_stage() {
    let texture = "layout(binding = 0) uniform sampler2D t;";
    for (extension, declarations, color, feature) in [
        (
            "EXT_multiview",
            "layout(binding = 0, input_attachment_index = 0) uniform subpassInput g;",
            "subpassLoad(g) * gl_ViewIndex",
            "subpass input in a shader for several views",
        ),
        (
            "",
            "layout(binding = 0) uniform usampler2D u;",
            "texture(u, p.xy)",
            "integer texture `u`",
        ),
        (
            "",
            "layout(binding = 2) uniform texture2D a; layout(binding = 2) uniform texture3D b;
            layout(binding = 3) uniform sampler s;",
            "texture(sampler2D(a, s), p.xy) + texture(sampler3D(b, s), p.xyz)",
            "binding 2 of set 0, which is both `a` and `b`",
        ),
        ("", "float f() { precise float x = p.x * p.y + p.z; return x; }", "f()", "`precise`"),
        (
            "ARB_sparse_texture2",
            texture,
            "sparseTexelsResidentARB(sparseTextureARB(t, p.xy, c))",
            "sparse residency",
        ),
        ("EXT_shader_explicit_arithmetic_types", "", "int8_t(p.x) * int8_t(p.y)", "8-bit integer"),
        ("KHR_shader_subgroup_clustered", "", "subgroupClusteredAdd(p, 2)", "clustered subgroup"),
        (
            "KHR_shader_subgroup_arithmetic",
            "",
            "subgroupInclusiveMin(p)",
            "scan with `OpGroupNonUniformFMin`",
        ),
        ("", "float f() { memoryBarrier(); return 1; }", "f()", "outside a compute stage"),
        (
            "EXT_shader_explicit_arithmetic_types",
            "layout(push_constant) uniform P { int16_t s; };",
            "s",
            "16-bit integer in push constants",
        ),
        (
            "EXT_ray_query",
            "rayQueryEXT q; bool f() { return rayQueryProceedEXT(q); }",
            "f()",
            "outlives one call",
        ),
        (
            "EXT_ray_query",
            "layout(binding = 0) uniform accelerationStructureEXT scene;
            float f() {
                rayQueryEXT q;
                rayQueryInitializeEXT(q, scene, 0, 255, p.xyz, 0, p.yzw, 9);
                while (rayQueryProceedEXT(q) && rayQueryGetIntersectionTEXT(q, true) > 1) {}
                return 1;
            }",
            "f()",
            "committed intersection of a ray query that goes on",
        ),
        (
            "EXT_buffer_reference",
            "layout(buffer_reference) buffer R { vec4 v; }; layout(push_constant) uniform P { R r; };",
            "r.v",
            "buffer device address",
        ),
    ] {
        let extension = if extension.is_empty() {
            String::new()
        } else {
            format!("#extension GL_{extension} : require\n")
        };
        let source = format!(
            "{extension} layout(location = 0) in vec4 p; layout(location = 0) out vec4 c; {declarations}
            void main() {{ c = vec4({color}); }}"
        );
        assert_refused("frag", &source, feature);
    }
}

#[test]
fn features_of_a_vertex_stage() {
    assert_refused(
        "vert",
        "layout(location = 0, xfb_offset = 0) out float v; void main() { v = 1; }",
        "transform feedback",
    );
    assert_refused(
        "vert",
        "layout(location = 0) invariant out float v; void main() { v = 1; }",
        "`invariant` output",
    );
}

#[test]
fn features_of_a_compute_stage() {
    assert_refused(
        "comp",
        "#extension GL_EXT_shader_atomic_float : require
        shared float sum; void main() { atomicAdd(sum, 1); }",
        "float atomic on the workgroup variable `sum`",
    );
    assert_refused(
        "comp",
        "#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_y = 2) in; shared uint lane; void main() { lane = gl_SubgroupInvocationID; }",
        "in a 2D or 3D workgroup",
    );
}

#[test]
fn what_is_only_declared_is_no_obstacle() {
    let source = "#extension GL_EXT_ray_query : require
        layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1, input_attachment_index = 0) uniform subpassInput previous;
        bool unused() { rayQueryEXT query; return rayQueryProceedEXT(query); }
        layout(location = 0) out vec4 c;
        void main() { c = vec4(1); }";
    let module =
        glsl::compile_with("frag", source, &["--target-env", "vulkan1.2", "--keep-uncalled"]);
    let reflection = crate::input_support::assert_compiles(&Shader::from_spirv(&module).unwrap());
    assert_eq!(reflection.stages[0].resources, []);
    assert_eq!(reflection.input_attachments, []);
}

#[test]
fn the_packing_that_old_compilers_name_is_no_obstacle() {
    let module = crate::input_support::fragment_assembly(
        "OpDecorate %Block Block
        OpDecorate %Block GLSLShared
        OpMemberDecorate %Block 0 Offset 20
        OpDecorate %block Binding 3",
        "%Block = OpTypeStruct %float
        %pointer = OpTypePointer Uniform %Block
        %block = OpVariable %pointer Uniform",
        "%whole = OpLoad %Block %block
        %value = OpCompositeExtract %float %whole 0
        %is_nan = OpIsNan %bool %value
        OpSelectionMerge %end None
        OpBranchConditional %is_nan %drop %end
        %drop = OpLabel
        OpKill
        %end = OpLabel",
    );
    let reflection = crate::input_support::assert_compiles(&Shader::from_spirv(&module).unwrap());
    assert_eq!(reflection.stages[0].resources[0].min_size, Some(24));
}
