//! What SPIR-V and WGSL cannot hold is an error at its place, not a panic or bad output.

use naga_pipeline::{
    Error, ErrorKind, Shader, SingleStage, SpirvTarget,
    ir::walk,
    naga::{Binding, BuiltIn, Statement},
};

use crate::modules::{parse, says};

fn only_stage(shader: &Shader) -> SingleStage<'_> {
    SingleStage::new(shader.find_entry(None, None).unwrap())
}

fn kernel(declarations: &str, body: &str) -> String {
    format!("{declarations}\n@compute @workgroup_size(1) fn cs() {{ {body} }}")
}

#[track_caller]
fn assert_points_at(error: &Error, source: &str, text: &str) {
    let (span, _) = error.labels().next().expect("a place");
    assert!(source[span].contains(text), "`{text}` is not in `{}`", &source[span]);
}

#[track_caller]
fn spirv_refuses(source: &str, version: Option<(u8, u8)>, words: &str, at: &str) {
    let shader = Shader::from_wgsl(source).unwrap();
    let target = SpirvTarget { version, ..SpirvTarget::default() };
    let error = says(only_stage(&shader).to_spirv(&target), words);
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_points_at(&error, source, at);
}

const RAY_QUERY: &str = "
    enable wgpu_ray_query;
    @compute @workgroup_size(1) fn cs() { var query: ray_query; rayQueryProceed(&query); }";

#[test]
fn spirv_refuses_what_vulkan_lacks() {
    let binding = "@group(0) @binding(0)";
    let external =
        kernel(&format!("{binding} var video: texture_external;"), "_ = textureDimensions(video);");
    spirv_refuses(&external, None, "`texture_external`", "video");

    let bits = kernel("enable wgpu_int16; var<private> n: u16;", "n = countLeadingZeros(n);");
    spirv_refuses(&bits, None, "16-bit bit function", "countLeadingZeros");

    let double = |qualifier: &str| {
        format!("enable wgpu_f64; @fragment fn fs(@location(0) {qualifier} x: f64) {{ _ = x; }}")
    };
    spirv_refuses(&double(""), None, "interpolated `f64`", "x");
    spirv_refuses(
        &double("@interpolate(flat)").replace("= x", "= dpdx(x)"),
        None,
        "64-bit derivative",
        "dpdx",
    );

    let arrays = format!("enable wgpu_binding_array; struct S {{ m: mat2x2f }} {binding}");
    let uniforms =
        kernel(&format!("{arrays} var<uniform> all: binding_array<S, 2>;"), "_ = all[0].m;");
    spirv_refuses(&uniforms, None, "matrix of two rows", "all");
    let many = format!("{binding} var<uniform> all: array<mat2x2f, 100000>;");
    spirv_refuses(&kernel(&many, "var copy = all;"), None, "more than 256 KiB", "all");

    let coherent = kernel(
        &format!(
            "enable wgpu_cooperative_matrix; {binding} @coherent var<storage, read_write> data: array<f32, 64>;"
        ),
        "coopStore(coop_mat8x8<f32, C>(), &data[0], 8u);",
    );
    spirv_refuses(&coherent, None, "`@coherent`", "data");
}

#[test]
fn spirv_refuses_too_old_a_version() {
    let sum = kernel("", "_ = subgroupAdd(1u);");
    spirv_refuses(&sum, Some((1, 2)), "needs SPIR-V 1.3, not 1.2", "subgroupAdd");
    let size = "@fragment fn fs(@builtin(subgroup_size) lanes: u32) {}";
    spirv_refuses(size, Some((1, 0)), "needs SPIR-V 1.3, not 1.0", "lanes");
    spirv_refuses(RAY_QUERY, Some((1, 3)), "a ray query needs SPIR-V 1.4", "query");
}

#[test]
fn spirv_refuses_a_version_that_does_not_exist() {
    let shader = Shader::from_wgsl("@fragment fn fs() {}").unwrap();
    for version in [(0, 9), (1, 7), (2, 0)] {
        let target = SpirvTarget { version: Some(version), ..SpirvTarget::default() };
        says(only_stage(&shader).to_spirv(&target), "the versions are 1.0 to 1.6");
    }
}

#[test]
fn copies_for_pointer_arguments_are_limited() {
    // Each level passes on either half of each of its three structs.
    let mut source = "struct S0 { x: f32 }
        fn f0(a: ptr<function, S0>, b: ptr<function, S0>, c: ptr<function, S0>) {}"
        .to_owned();
    for level in 1..=12 {
        let below = level - 1;
        let calls: String = (0..8)
            .map(|bits| {
                let [a, b, c] = [1, 2, 4].map(|bit| if bits & bit == 0 { "l" } else { "r" });
                format!("f{below}(&(*a).{a}, &(*b).{b}, &(*c).{c});")
            })
            .collect();
        let pointer = format!("ptr<function, S{level}>");
        source += &format!(
            "struct S{level} {{ l: S{below}, r: S{below} }}
             fn f{level}(a: {pointer}, b: {pointer}, c: {pointer}) {{ {calls} }}"
        );
    }
    let shader = Shader::from_wgsl(&kernel(&source, "var s: S12; f12(&s, &s, &s);")).unwrap();
    let error = says(only_stage(&shader).to_spirv(&SpirvTarget::default()), "copied code");
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn wgsl_refuses_ray_queries() {
    let shader = Shader::from_wgsl(RAY_QUERY).unwrap();
    assert_points_at(&says(only_stage(&shader).to_wgsl(), "a ray query"), RAY_QUERY, "query");
}

#[test]
fn wgsl_refuses_builtins_that_it_has_no_name_for() {
    let source = "@vertex fn vs(@builtin(vertex_index) base: u32) -> @builtin(position) vec4f {
        return vec4f(f32(base));
    }";
    let mut module = parse(source);
    module.entry_points[0].function.arguments[0].binding =
        Some(Binding::BuiltIn(BuiltIn::BaseVertex));
    let shader = Shader::from_module(module).unwrap();
    let error = says(only_stage(&shader).to_wgsl(), "WGSL has no builtin `base_vertex`");
    assert_points_at(&error, source, "base");
}

#[test]
fn wgsl_refuses_a_barrier_that_does_not_wait() {
    let source = kernel("", "storageBarrier();");
    let mut module = parse(&source);
    walk::statements_mut(&mut module.entry_points[0].function.body, |statement| {
        if let Statement::ControlBarrier(memory) = *statement {
            *statement = Statement::MemoryBarrier(memory);
        }
    });
    let shader = Shader::from_module(module).unwrap();
    let error = says(only_stage(&shader).to_wgsl(), "does not wait");
    assert_points_at(&error, &source, "storageBarrier");
}
