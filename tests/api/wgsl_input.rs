//! Standard WGSL that naga alone refuses or misreads. Its results are checked in `tests/values/wgsl`.

use naga_pipeline::{Error, ErrorKind, MslTarget, Shader, SingleStage, SpirvTarget};

use crate::modules::{says, validate_after};

fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{declarations} var<private> x: i32; @compute @workgroup_size(1) fn main() {{ {body} }}"
    )
}

/// Compiles for every target, and gives the WGSL.
#[track_caller]
fn compiles(source: &str) -> String {
    let shader = Shader::from_wgsl(source).unwrap();
    let stage = SingleStage::new(shader.entry("main").unwrap()).inspect(&validate_after);
    stage.to_msl(&MslTarget::default()).unwrap();
    stage.to_spirv(&SpirvTarget::default()).unwrap();
    stage.to_wgsl().unwrap().stage.code
}

/// Checks that the error says `words`, and has a label on exactly `place`.
#[track_caller]
fn refused_at(source: &str, words: &str, place: &str) -> Error {
    let error = says(Shader::from_wgsl(source), words);
    let mut places = error.labels().filter_map(|(span, _)| source.get(span.to_range()?));
    assert!(places.any(|each| each == place), "no label on `{place}` in {error}");
    drop(places);
    error
}

#[test]
fn accepted_extensions_may_stand_anywhere_in_their_lists() {
    for directives in [
        "enable subgroups; enable f16;",
        "enable subgroups, f16;",
        "enable f16, /* é */ subgroups;",
        "diagnostic(off, derivative_uniformity); enable f16, subgroups,; enable subgroups,;",
        "requires subgroup_id, unrestricted_pointer_parameters; enable f16;",
    ] {
        assert!(compiles(&kernel(directives, "x = i32(f16(x));")).contains("f16("));
    }
    refused_at(&kernel("enable subgroups, nothing;", ""), "unknown", "nothing");
    refused_at(&kernel("requires subgroups;", ""), "unknown", "subgroups");
}

#[test]
fn a_lane_id_is_signed_only_where_wgsl_allows_it() {
    assert!(compiles(&kernel("", "x = quadBroadcast(x, 3);")).contains(", 3u)"));
    for call in ["subgroupShuffleXor(x, x)", "subgroupShuffle(x, -1)", "subgroupBroadcast(x, x)"] {
        let error = Shader::from_wgsl(&kernel("", &format!("x = {call};"))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidShader);
    }
}

#[test]
fn a_shader_may_have_its_own_subgroup_elect() {
    let own = "fn subgroupElect() -> i32 { return 7; }";
    assert!(compiles(&kernel(own, "x = subgroupElect();")).contains("return 7i"));
}

#[test]
fn a_filtered_derivative_stays_filtered_in_wgsl_output() {
    let text = compiles(
        "@fragment fn main(@location(0) v: f32) -> @location(0) f32 {
             @diagnostic(off, derivative_uniformity) if v > 0 { return dpdx(v); }
             return 0;
         }",
    );
    assert!(text.contains("diagnostic(off, derivative_uniformity)"), "{text}");
}

#[test]
fn a_bad_diagnostic_attribute_is_refused_at_its_place() {
    let off = "@diagnostic(off, derivative_uniformity)";
    refused_at(&kernel("", &format!("{off} x = 1;")), "not allowed here", off);
    refused_at(&kernel("", &format!("if x > 0 {{}} else {off} if x < 0 {{}}")), "not allowed", off);
    refused_at(&kernel("", "@diagnostic(loud, derivative_uniformity) {}"), "severity", "loud");
    let conflict = format!("{off} @diagnostic(info, derivative_uniformity) {{}}");
    says(Shader::from_wgsl(&kernel("", &conflict)), "conflicting");
}

#[test]
fn errors_after_edited_text_point_into_the_users_source() {
    let edited = "const_assert (1) < 2; @diagnostic(off, a.b) { x = frexp(f16(x)).exp; }";
    let source = |rest: &str| kernel("enable f16, subgroups;", &format!("{edited} {rest}"));
    refused_at(&source("x = missing;"), "no definition", "missing");
    refused_at(&source("x = x / 0;"), "zero", "x / 0");
}

#[test]
fn a_struct_of_the_shader_may_have_its_own_exp() {
    let body = "let s = S(f32(x)); let r = frexp(f16(s.exp)); x = r.exp + frexp(1h).exp;";
    compiles(&kernel("enable f16; struct S { exp: f32 }", body));
}

#[test]
fn a_function_that_can_reach_its_end_still_needs_a_return() {
    for body in [
        "loop { if x > 0 { break; } return 1; }",
        "loop { continuing { break if x > 0; } }",
        "while true { return 1; }",
        "if x > 0 { loop { return 1; } }",
        "loop { return; }",
    ] {
        says(Shader::from_wgsl(&kernel(&format!("fn f() -> i32 {{ {body} }}"), "")), "return");
    }
}

#[test]
fn constants_are_still_checked_and_a_let_is_still_immutable() {
    for body in [
        "const d = 0; x /= d;",
        "const i = 2; var a: array<i32, 2>; x = a[i];",
        "var a: array<i32, 2>; x = a[-1];",
        "x <<= 32;",
        "const c = 1i; let l = c; l = 2;",
    ] {
        let error = Shader::from_wgsl(&kernel("", body)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidShader, "{error}");
    }
}

#[test]
fn a_pointer_into_a_uniform_buffer_becomes_an_index() {
    let text = compiles(&kernel(
        "@group(0) @binding(0) var<uniform> table: array<mat2x2f, 4>;
         fn corner(p: ptr<uniform, mat2x2f>) -> f32 { return p[1].y; }",
        "x = i32(corner(&table[x]) + corner(&table[3]));",
    ));
    assert_eq!(text.matches("fn corner").count(), 1, "{text}");
    assert!(text.contains("fn corner(index: u32)"), "{text}");
}

#[test]
fn a_pointer_of_the_wrong_type_is_refused() {
    for parameter in ["ptr<storage, u32>", "ptr<storage, i32, read_write>", "ptr<workgroup, i32>"] {
        let declarations =
            format!("@group(0) @binding(0) var<storage> b: i32; fn f(p: {parameter}) {{}}");
        let error = Shader::from_wgsl(&kernel(&declarations, "f(&b);")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidShader, "{error}");
    }
}

#[test]
fn texel_offsets_are_from_minus_eight_to_seven() {
    let sample = |offset: &str| {
        format!(
            "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
             const far = vec2(0, 8);
             @fragment fn main() -> @location(0) vec4f {{ return textureSample(t, s, vec2f(), {offset}); }}"
        )
    };
    compiles(&sample("vec2(-8, 7)"));
    for offset in ["vec2(40, -40)", "vec2(-9)", "far"] {
        refused_at(&sample(offset), "from -8 to 7", "textureSample");
    }
}

#[test]
fn valid_wgsl_that_cannot_be_read_is_called_valid() {
    for (declarations, body, place) in [
        ("const c = mix(1.0, 2.0, 0.5);", "", "mix"),
        ("", "const c = bitcast<f32>(1u);", "bitcast<f32>"),
        ("", "let m = mix(1.0, 2.0, 0.5);", "mix"),
        ("", "x = i32(f32(x) * smoothstep(1.0, 2.0, 0.5));", "smoothstep"),
        ("", "var v: vec3f; v.xy = vec2f();", "v.xy"),
        ("requires linear_indexing;", "", "linear_indexing"),
    ] {
        let error = refused_at(&kernel(declarations, body), "is valid WGSL, but", place);
        assert_eq!((error.kind(), error.notes().len()), (ErrorKind::Unsupported, 1));
    }
    let skipped = kernel("const d = 0;", "x = i32(d != 0 && 8 / d > 1);");
    says(Shader::from_wgsl(&skipped), "the WGSL is valid, but");
    says(Shader::from_wgsl(&kernel("", "var v: vec3f; v.xx = vec2f();")), "invalid left-hand side");
}

#[test]
fn commas_in_template_lists_do_not_hide_a_long_chain() {
    for term in ["array<array<i32,1>,1>()[0][0]", "array<i32,1<<1,>()[0]", "array<i32,1,1,1>()[0]"]
    {
        let sum = format!("{}{term} + ", "x + ".repeat(500)).repeat(20);
        says(Shader::from_wgsl(&kernel("", &format!("x = {sum} x;"))), "operators in one chain");
    }
    let comparisons = "x + 1 < 1, x << 1 <= 1, ".repeat(1000);
    Shader::from_wgsl(&kernel("", &format!("_ = array({comparisons});"))).unwrap();
}

#[test]
fn lets_that_double_an_override_are_not_spelt_out() {
    let lets: String = (1..=26).map(|n| format!("let c{n} = array(c{0}, c{0});", n - 1)).collect();
    let body = format!("let c0 = c; {lets} x = c26{};", "[x]".repeat(26));
    assert!(compiles(&kernel("override c = 1;", &body)).len() < 100_000);
}
