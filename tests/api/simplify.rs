//! What `simplify` shares, and what it must not. `range_analysis` runs it on generated programs.

use naga_pipeline::{
    ir,
    naga::{Expression, Module},
    passes::simplify::simplify,
};

use crate::{
    interpreter::{Datum, Machine, Strays},
    modules::parse,
};

fn program(body: &str) -> Module {
    parse(&format!(
        "@group(0) @binding(0) var<uniform> given: vec2u;
         @group(0) @binding(1) var<storage, read_write> open: array<u32>;
         var<private> kept: u32;
         fn bump(p: ptr<function, u32>) {{ *p += 3u; }}
         fn touch() {{ kept = 9u; open[0] = 8u; }}
         fn note(x: u32) {{ open[1] = open[1] * 31u + x; }}
         @compute @workgroup_size(1) fn main() {{ var v = 1u; var pair = vec2u(4u, 5u); {body} }}"
    ))
}

fn loads(module: &Module) -> usize {
    ir::expressions(module).filter(|each| matches!(each, Expression::Load { .. })).count()
}

/// The loads that `simplify` saves. It must not change what the program does.
#[track_caller]
fn loads_saved(body: &str) -> usize {
    let before = program(body);
    let mut after = before.clone();
    simplify(&mut after);
    ir::validate(&after).unwrap();

    for first in [0, 1, 2] {
        let [expected, actual] = [&before, &after].map(|module| {
            let mut machine = Machine::new(module, Strays::Fail, 2);
            machine.memory[0] = Datum::Parts(vec![Datum::U32(first), Datum::U32(7)]);
            machine.call(&module.entry_points[0].function, Vec::new()).unwrap();
            machine.memory[..3].to_vec()
        });
        assert_eq!(actual, expected, "given {first} in {body}");
    }
    loads(&before) - loads(&after)
}

#[test]
fn a_load_is_shared_while_its_variable_cannot_change() {
    for body in [
        "note(v + v);",
        "if kept < 2u { v = kept; pair.x = 0u; }",
        "note(open[0] + open[0]);",
        "note(v); pair.x = 2u; touch(); note(v);",
        "if v > given.x { note(v); }",
        "let first = pair.y; note(first + pair.y);",
        "note(given.y); loop { touch(); note(given.y); break; }",
        "loop { note(v); if v > 2u { break; } bump(&v); }",
    ] {
        assert_eq!(loads_saved(body), 1, "{body}");
    }
}

#[test]
fn no_other_load_is() {
    for body in [
        "note(v); v = 2u; note(v);",
        "note(v); bump(&v); note(v);",
        "note(v); let p = &v; *p = 2u; note(v);",
        "note(pair.x); pair = vec2u(); note(pair.x);",
        "note(pair.y); pair[given.x & 1u] = 0u; note(pair.y);",
        "note(v); if given.x == 1u { v = 2u; } note(v);",
        "note(v); switch given.x { case 1u { v = 2u; } default {} } note(v);",
        "note(v); loop { if v > 2u { break; } bump(&v); }",
        "note(v); loop { continuing { bump(&v); break if v > 5u; } }",
        "if given.x == 1u { note(v); } else { note(v); } note(v);",
        "loop { if given.x == 1u { break; } note(given.y); break; } note(given.y);",
        "let a = kept; touch(); note(a + kept);",
        "let a = open[0]; open[given.x & 1u] = 6u; note(a + open[0]);",
        "let a = kept; loop { if kept > 0u { break; } touch(); } note(a);",
    ] {
        assert_eq!(loads_saved(body), 0, "{body}");
    }
}

#[test]
fn loads_that_another_invocation_may_race_with_are_all_made() {
    let mut module = parse(
        "var<workgroup> plain: u32;
         var<workgroup> counter: atomic<u32>;
         @group(0) @binding(0) @volatile var<storage, read_write> changing: u32;
         fn f() -> u32 {
             let before = plain;
             workgroupBarrier();
             return before + plain + atomicLoad(&counter) + atomicLoad(&counter) + changing + changing;
         }
         fn g(first: ptr<private, u32>, second: ptr<private, u32>) -> u32 {
             let before = *first;
             *second = 1u;
             return before + *first;
         }",
    );
    simplify(&mut module);
    assert_eq!(loads(&module), 8);
}

#[test]
fn names_are_kept() {
    let mut module = program("let a = v; let b = v; let one = 1u; note(a + b + one);");
    simplify(&mut module);
    let names: Vec<_> = module.entry_points[0].function.named_expressions.values().collect();
    assert_eq!(names, ["a", "b", "one"]);
}

#[test]
fn literals_are_shared_by_their_bits() {
    let mut module = parse(
        "fn f(x: f32) -> vec4f { return vec4f(max(x, 0.0), max(x, -0.0f), min(x, 0.0), x); }",
    );
    simplify(&mut module);
    let literals = ir::expressions(&module).filter(|each| matches!(each, Expression::Literal(_)));
    assert_eq!(literals.count(), 2);
}
