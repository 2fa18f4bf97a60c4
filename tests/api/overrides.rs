//! Overrides, wherever they can stand.

use naga_pipeline::{
    ErrorKind,
    naga::Module,
    passes::overrides::{Values, resolve_overrides},
};

use crate::{
    interpreter::{Datum, Machine, Strays},
    modules::{parse, refuses, run, wgsl},
};

fn kernel(declarations: &str, body: &str) -> Module {
    parse(&format!(
        "var<private> x = 3u; override n: u32; {declarations}
         @compute @workgroup_size(1) fn cs() {{ {body} }}"
    ))
}

fn n_is(value: f64) -> Values {
    [("n".to_owned(), value)].into()
}

#[test]
fn a_folded_component_does_not_disturb_the_code_around_it() {
    let body = "x = 3u; let v = vec2(n, n * 2); let l = x; x = l + l; x = v.y * l;";
    let mut module = kernel("", body);
    run(&mut module, |module| resolve_overrides(module, &n_is(5.0))).unwrap();

    let mut machine = Machine::new(&module, Strays::Fail, 1);
    machine.call(&module.entry_points[0].function, Vec::new()).unwrap();
    assert_eq!(machine.memory[0], Datum::U32(30));
}

#[test]
fn defaults_initializers_and_sizes_follow_the_given_values() {
    let mut module = parse(
        "enable f16;
         override n: u32; override twice = n * 2; override half: f16; override on = true;
         var<private> start = vec2(twice, 1u);
         var<workgroup> tile: array<u32, twice + 1>;
         @compute @workgroup_size(n, twice) fn cs() {
             var local = vec2(twice + 5, n);
             if on { tile[twice] = start.x + local.y + u32(half); }
         }",
    );
    let values = [("n", 3.9), ("half", 2.5), ("on", 0.0), ("another_stage's", 1.0)];
    run(&mut module, |module| {
        resolve_overrides(module, &values.map(|(key, value)| (key.to_owned(), value)).into())
    })
    .unwrap();

    let text = wgsl(&module);
    for expected in [
        "@workgroup_size(3, 6, 1)",
        "array<u32, 7>",
        "= vec2<u32>(6u, 1u)",
        "= vec2<u32>(11u, 3u)",
        "const on: bool = false",
        "+ 2u)",
    ] {
        assert!(text.contains(expected), "no `{expected}` in {text}");
    }
    assert!(module.overrides.is_empty());
}

#[test]
fn a_value_that_breaks_the_shader_is_refused_at_its_place() {
    for (declarations, body, value, words) in [
        ("", "x = n;", -1.0, "out of range for the override `n`"),
        ("", "x = n;", f64::NAN, "out of range"),
        ("", "x = 8 / n;", 0.0, "by zero"),
        ("", "x = u32(n == 0 && 8 / n > 1);", 0.0, "by zero"),
        ("override b = n == 0 && 8 / n > 1;", "x = u32(b);", 0.0, "by zero"),
        ("", "var v = ldexp(1.5, i32(n)); x = u32(v);", 128.0, "overflowed"),
        ("", "x = pack2x16float(vec2(f32(n)));", 70000.0, "overflowed"),
        ("", "x = u32(smoothstep(2, f32(n), 1));", 2.0, "out of valid range"),
        ("", "var a: array<u32, 2>; x = a[n];", 2.0, "not valid with these values"),
        ("var<workgroup> a: array<u32, n>;", "x = a[0];", 0.0, "must be positive, but is 0"),
    ] {
        let error = refuses(&mut kernel(declarations, body), words, |module| {
            resolve_overrides(module, &n_is(value))
        });
        assert_eq!(error.kind(), ErrorKind::Override);
        assert!(error.labels().any(|(span, _)| span.is_defined()), "{error}");
    }
}

#[test]
fn a_constant_index_past_an_overridden_length_is_refused() {
    let shader = naga_pipeline::Shader::from_wgsl(
        "override n = 8; var<workgroup> a: array<u32, n>;
         @compute @workgroup_size(1) fn main() { a[5] = 1; }",
    )
    .unwrap();
    let with = |n| {
        naga_pipeline::SingleStage::new(shader.entry("main").unwrap()).constant("n", n).to_naga()
    };
    assert!(with(6.0).is_ok());
    assert_eq!(with(5.0).unwrap_err().kind(), naga_pipeline::ErrorKind::Override);
}

#[test]
fn the_default_of_a_given_override_is_not_evaluated() {
    let mut module = kernel("override share = 8 / n;", "x = share;");
    let values = [("n".to_owned(), 0.0), ("share".to_owned(), 5.0)].into();
    run(&mut module, |module| resolve_overrides(module, &values)).unwrap();
    assert!(wgsl(&module).contains("const share: u32 = 5u"));
}
