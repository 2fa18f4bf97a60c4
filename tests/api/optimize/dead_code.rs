//! What an output's removal takes with it.

use naga_pipeline::{ir, naga::Module, passes::optimize::remove_dead_code};

use super::{optimize, used_globals};
use crate::modules::{kernel, parse, wgsl};

/// A vertex stage that returns only the position from `shade`, whose code is `body`.
fn depth_only(helpers: &str, body: &str) -> Module {
    parse(&format!(
        "struct Out {{ position: vec4f, color: vec4f }}
         @group(0) @binding(0) var<uniform> tint: vec4f;
         {helpers}
         fn shade(p: vec4f, n: vec4f) -> Out {{ {body} }}
         @vertex fn vs(@location(0) p: vec4f, @location(1) n: vec4f) -> @builtin(position) vec4f {{
             return shade(p, n).position;
         }}"
    ))
}

#[test]
fn a_depth_only_stage_computes_only_its_position() {
    let mut module =
        depth_only("", "let lit = tint * n; let moved = p + p; return Out(moved, lit);");
    optimize(&mut module);
    let text = wgsl(&module);
    let shade = "fn shade(p_1: vec4<f32>) -> Out { let moved = (p_1 + p_1); \
                 return Out(moved, vec4<f32>()); }";
    assert!(text.contains(shade), "{text}");
}

#[test]
fn an_unread_member_is_followed_to_its_inputs() {
    for (helpers, body) in [
        ("", "var o: Out; o.position = p; o.color = n * tint; return o;"),
        ("", "var o = Out(p, n); if n.x > 0.0 { o.color.x = tint.x; } return o;"),
        (
            "",
            "var c = n; while c.x < tint.x { c *= 2.0; if c.y > 1.0 { break; } } return Out(p, c);",
        ),
        (
            "",
            "var c = n; switch i32(n.x) { case 0 { c = tint; break; } default {} } return Out(p, c);",
        ),
        ("fn make(a: vec4f, b: vec4f) -> Out { return Out(a, b * tint); }", "return make(p, n);"),
        ("fn twice(a: vec4f) -> vec4f { return a + a; }", "return Out(twice(p), twice(n * tint));"),
        (
            "fn twice(a: ptr<function, vec4f>) { *a += *a; }",
            "var a = p; var b = n * tint; twice(&a); twice(&b); return Out(a, b);",
        ),
        (
            "fn fill(o: ptr<function, Out>, a: vec4f, b: vec4f) { o.position = a; o.color = b; }",
            "var o: Out; fill(&o, p, n * tint); return o;",
        ),
        (
            "fn lit(a: ptr<function, vec4f>, b: vec4f) -> vec4f { return *a * b * tint; }",
            "var a = p; let c = lit(&a, n); return Out(a, c);",
        ),
        (
            "var<private> o: Out; var<private> given: Out;
             fn body() { o.position = given.position; o.color = given.color * tint; }",
            "given = Out(p, n); body(); return o;",
        ),
        (
            "struct Both { first: f32, inner: Out }",
            "var b = Both(n.x, Out(p, tint)); let copy = b; return copy.inner;",
        ),
    ] {
        let mut module = depth_only(helpers, body);
        let usage = optimize(&mut module);
        assert!(usage.reads_argument(0) && !usage.reads_argument(1), "{body}");
        assert!(!used_globals(&module, &usage).contains(&"tint"), "{body}");
        assert!(usage.has_unused_globals());
    }
}

#[test]
fn members_of_an_argument_are_told_apart() {
    let mut module = parse(
        "struct In { @location(0) a: f32, @location(1) b: f32, @location(2) c: f32 }
         fn pick(given: In) -> f32 { var copy = given; copy.a = copy.c; return copy.b; }
         @fragment fn fs(given: In) -> @location(0) f32 { return pick(given); }",
    );
    let usage = optimize(&mut module);
    assert_eq!([0, 1, 2].map(|member| usage.reads_member(0, member)), [false, true, false]);
}

#[test]
fn a_struct_too_large_to_split_is_kept_whole() {
    let members: String = (0..70).map(|index| format!("m{index}: vec4f,")).collect();
    let body = "var big: Big; big.m69 = n; big.m0 = p; let copy = big; return Out(copy.m69, p);";
    let mut module = depth_only(&format!("struct Big {{ {members} }}"), body);
    assert!(optimize(&mut module).reads_argument(1));
}

#[test]
fn side_effects_stay_with_their_conditions() {
    for effect in [
        "plain = 1u;",
        "_ = atomicAdd(&counter, 1u);",
        "while atomicLoad(&counter) == 0u {}",
        "while changing == 0u {}",
        "textureStore(image, vec2(0), vec4(1u));",
        "shared_value = 1u;",
        "workgroupBarrier();",
        "_ = workgroupUniformLoad(&shared_value);",
    ] {
        let declarations = format!(
            "@group(0) @binding(0) var<uniform> condition: u32;
             @group(0) @binding(1) var<storage, read_write> plain: u32;
             @group(0) @binding(2) var<storage, read_write> counter: atomic<u32>;
             @group(0) @binding(3) @volatile var<storage, read_write> changing: u32;
             @group(0) @binding(4) var image: texture_storage_2d<r32uint, write>;
             var<workgroup> shared_value: u32;
             fn inner() -> u32 {{ {effect} return 1u; }}
             fn outer() {{ _ = inner(); }}"
        );
        let mut module = kernel(&declarations, "if condition == 0u { return; } outer();");
        let usage = optimize(&mut module);
        assert_eq!(used_globals(&module, &usage)[0], "condition", "{effect}");
        assert_eq!(module.functions.len(), 2, "{effect}");
    }
}

#[test]
fn discard_stays_and_only_live_derivatives_do() {
    let mut module = parse(
        "fn test(x: f32) { if dpdx(x) > 0.0 { discard; } }
         @fragment fn fs(@location(0) a: f32, @location(1) b: f32) { test(a); let unused = dpdy(b); }",
    );
    let usage = optimize(&mut module);
    assert!(usage.reads_argument(0) && !usage.reads_argument(1));
    assert!(wgsl(&module).contains("discard;"));
}

#[test]
fn a_live_subgroup_operation_keeps_its_control_flow() {
    let body = "_ = subgroupMax(i); if i == 1u { return; } if i < 9u { w = subgroupAdd(1u); }";
    let mut module = kernel("var<workgroup> w: u32;", body);
    optimize(&mut module);
    let text = wgsl(&module);
    assert!(text.contains("if (i == 1u) { return; } if (i < 9u) {"), "{text}");
    assert!(text.contains("subgroupAdd") && !text.contains("subgroupMax"), "{text}");
}

#[test]
fn an_opaque_function_keeps_its_calls_and_signature() {
    let helpers = "fn intrinsic(a: u32, p: ptr<function, u32>) {} fn empty(a: u32) {}";
    let mut module = kernel(helpers, "var v = 0u; v = i; empty(i); intrinsic(2u, &v);");
    remove_dead_code(&mut module, |_, function| function.name.as_deref() == Some("intrinsic"));
    let text = wgsl(&module);
    assert!(text.contains("v = i; intrinsic(2u, (&v));") && !text.contains("empty"), "{text}");
}

#[test]
fn an_uncalled_function_keeps_nothing_alive() {
    let helpers = "var<workgroup> w: u32; var<private> p: u32; fn uncalled() { w = p; }";
    let mut module = kernel(helpers, "p = i;");
    let usage = optimize(&mut module);
    assert!(used_globals(&module, &usage).is_empty() && !usage.reads_argument(0));
    assert!(ir::extract(&module, &module.entry_points[0]).global_variables.is_empty());
}
