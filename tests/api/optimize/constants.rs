//! Which branches are decided.

use naga_pipeline::{
    Shader,
    naga::Module,
    passes::overrides::{Values, resolve_overrides},
};

use super::{optimize, used_globals};
use crate::modules::{kernel, wgsl};

fn program(body: &str) -> Module {
    let declarations = "
        override ON = true; override OFF = false; override ZERO = 0u; override TWO = 2u;
        override HALF = 0.5; struct Pair { a: u32, b: u32 }
        @group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
        @group(0) @binding(1) var<uniform> marker: u32;
        fn bump(p: ptr<function, u32>) { *p += 1u; }
        fn mark() { out[0] = marker; }";
    kernel(declarations, body)
}

/// Whether the code that reads `marker` stays. The result must be valid as WGSL too.
#[track_caller]
fn keeps_marker(body: &str) -> bool {
    let mut module = program(body);
    resolve_overrides(&mut module, &Values::new()).unwrap();
    let usage = optimize(&mut module);
    Shader::from_wgsl(&wgsl(&module)).unwrap();
    used_globals(&module, &usage).contains(&"marker")
}

#[test]
fn code_that_cannot_run_is_removed() {
    for body in [
        "if OFF { mark(); }",
        "if ON { out[1] = 1u; } else { mark(); }",
        "let on = TWO > 2u; if on { mark(); }",
        "if OFF && i > 0u { mark(); }",
        "if i > 0u && OFF { mark(); }",
        "if !(i > 0u || ON) { mark(); }",
        "if (i > 0u) & OFF { mark(); }",
        "var n = TWO; if n == 3u { mark(); }",
        "var n: u32; if i > 0u { n = TWO; } else { n = 2u; } if n != 2u { mark(); }",
        "var n = i; n = TWO; for (var k = 0u; k < i; k++) { if n == 0u { mark(); } }",
        "var n = ZERO; n -= 1u; if n != 0xffffffffu { mark(); }",
        "var x = HALF; if x > 0.75 { mark(); }",
        "out[1] = select(i, marker, OFF);",
        "out[1] = select(marker, 1u, ON);",
        "switch TWO { case 1u { mark(); } case 2u, 3u { out[1] = 1u; } default { mark(); } }",
        "switch TWO { case 1u { mark(); } default { if i > 0u { break; } out[1] = 1u; } }",
        "for (var k = 0u; k < ZERO; k++) { mark(); }",
        "while i > 0u && OFF { mark(); }",
        "loop { if ON { break; } let k = i + 1u; continuing { mark(); break if k > 1u; } }",
        "if ON { return; } mark();",
        "if i > 0u { return; } else if ON { return; } mark();",
    ] {
        assert!(!keeps_marker(body), "{body}");
    }
}

#[test]
fn code_that_may_run_stays() {
    for body in [
        "if ON && i > 0u { mark(); }",
        "var n = ZERO; if i > 0u { n = 1u; } if n == 1u { mark(); }",
        "var n = ZERO; bump(&n); if n == 1u { mark(); }",
        "var n = ZERO; for (var k = 0u; k < TWO; k++) { if n == 1u { mark(); } n = 1u; }",
        "var n = ZERO; loop { if n == 1u { mark(); break; } continuing { n = 1u; } }",
        "var n = 1u; switch TWO { default { if i > 0u { break; } n = 0u; } } if n == 1u { mark(); }",
        "var n = 1u; loop { if i > 0u { break; } n = 0u; break; } if n == 1u { mark(); }",
        "loop { if ON { continue; } continuing { mark(); break if ON; } }",
        // Results that differ between GPUs.
        "var x = HALF; if x * 0.2 == 0.1 { mark(); }",
        "var x = HALF; x = 1e-40; if x == 0.0 { mark(); }",
        "var n = ZERO; if 1u / n == 7u { mark(); }",
    ] {
        assert!(keeps_marker(body), "{body}");
    }
}

#[test]
fn no_constant_error_is_created() {
    for body in [
        "var n = ZERO; out[0] = marker / n;",
        "var n = TWO; out[n + 7u] = marker;",
        "out[0] = marker / select(i, 0u, ON);",
        "out[0] = marker << select(i, 40u, ON);",
        "out[select(i, 9u, ON)] = marker;",
        "out[0] = (vec2(marker) / select(vec2(i), vec2(i, 0u), ON)).x;",
        "out[0] = marker + u32(select(f32(i), 3e38, ON) * 4.0);",
        "let s = Pair(0u, i); out[0] = marker / s.a;",
        "loop { mark(); if OFF { break; } }",
    ] {
        assert!(keeps_marker(body), "{body}");
    }
}

#[test]
fn a_loop_keeps_an_exit() {
    let source =
        "const OFF = false; fn f() -> u32 { loop { w++; if OFF { return 1u; } } return 2u; }";
    let mut module = kernel(&format!("{source} var<workgroup> w: u32;"), "w = f();");
    optimize(&mut module);
    assert!(wgsl(&module).contains("break if false;"));
}

#[test]
fn an_override_without_its_value_is_unknown() {
    let mut module = program("var on = OFF; if on { mark(); }");
    let usage = optimize(&mut module);
    assert_eq!(used_globals(&module, &usage), ["out", "marker"]);
}
