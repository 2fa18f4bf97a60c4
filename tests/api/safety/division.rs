//! Which divisions are checked. `range_analysis` runs generated ones.

use naga_pipeline::passes::safety::{Config, UnsignedDivision};

use super::checked;
use crate::modules::{parse, wgsl};

fn text(body: &str, unsigned_division: UnsignedDivision) -> String {
    let module = parse(&format!(
        "var<private> four: array<u32, 4>;
         fn f(a: u32, b: u32, s: i32, t: i32, v: vec2i, x: f32) {{ {body} }}"
    ));
    wgsl(&checked(&module, &Config { unsigned_division, ..Config::default() }))
}

#[test]
fn a_divisor_that_is_safe_gets_no_check() {
    for body in [
        "let q = a / 3u + a % 7u + a / max(b, 1u) + a % ((b & 7u) + 1u);",
        "let q = s / 3 + s / -2 + (s & 7) % 3 + (s & 7) / min(t, -1);",
        "let q = v / vec2(2, 3) + v / 4;",
        "if b != 0u { let q = a / b; } if t > 0 { let q = s / t; }",
        "if t != 0 { let q = (s & 255) / t; }",
        "for (var i = 1; i < 9; i++) { let q = s / i; }",
        "let q = x / x + x % x;",
    ] {
        let text = text(body, UnsignedDivision::Reliable);
        assert!(!text.contains("select") && !text.contains(" * "), "{text}");
    }
}

#[test]
fn a_check_tests_only_what_can_happen() {
    for (body, expected) in [
        ("let q = a / b;", "(a / select(b, 1u, (b == 0u)))"),
        ("let q = s / (t & 7);", " == 0i)))"),
        ("if t != 0 { let q = s / t; }", "1i, ((s == i32(-2147483648)) && (t == -1i))))"),
        ("let q = s % 3;", "(s - ((s / 3i) * 3i))"),
    ] {
        let text = text(body, UnsignedDivision::Reliable);
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn no_clamp_is_dropped_for_a_division_that_apple_may_get_wrong() {
    let body = "four[((a * a) >> 16u) % 3u] = 1u;";
    assert!(!text(body, UnsignedDivision::Reliable).contains("min("));
    let guarded = text(body, UnsignedDivision::Miscompiled);
    assert!(guarded.contains("<< 31u)) % 3u), 3u)]"), "{guarded}");

    let by_mask = text("four[a % 4u] = 1u;", UnsignedDivision::Miscompiled);
    assert!(by_mask.contains("four[(a % 4u)]"), "{by_mask}");
}
