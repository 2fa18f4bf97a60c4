//! A loop that is wrongly taken to end lets a compiler delete bounds checks. So programs are run:
//! checked, none may come back to a state that it was in before. A counter rules that out.

use std::cell::Cell;

use naga_pipeline::{
    Shader, ir,
    naga::Module,
    passes::safety::{COUNTER_NAME, Config},
};
use proptest::{collection::vec, prelude::*, sample::select};

use super::checked;
use crate::{
    interpreter::{Datum, Machine, Stop, Strays},
    modules::{parse, wgsl},
    seeded::for_all,
};

const ONLY_LOOPS: Config<'_> = Config { bound_loops: true, check_division: true, ..Config::NONE };

fn program(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<uniform> given: vec2u;
         @group(0) @binding(1) var<storage, read_write> open: array<u32>;
         var<private> outside: u32;
         override chosen: u32;
         fn reset(p: ptr<function, u32>) {{ *p = 0u; }}
         fn helper(count: u32, stride: u32) {{
             for (var i = 0u; i != count; i++) {{}}
             for (var i = 0u; i < 64u; i += stride) {{}}
         }}
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) lane: u32) {{
             let n = given.x; let m = i32(given.x);
             var u = given.y; var v = 0u; var s = i32(given.y); var t = 0;
             helper(0u, 4u);
             {body}
         }}"
    )
}

fn counters(module: &Module) -> usize {
    let variables = ir::functions(module).flat_map(|(_, function)| function.local_variables.iter());
    variables.filter(|(_, variable)| variable.name.as_deref() == Some(COUNTER_NAME)).count()
}

#[track_caller]
fn counters_in(body: &str) -> usize {
    counters(&checked(&parse(&program(body)), &ONLY_LOOPS))
}

#[test]
fn loops_that_end_get_no_counter() {
    for body in [
        "for (var i = 0; i < 8; i++) {}",
        "for (; u < n; u++) {} for (; s < m; s++) {}",
        "for (; u < chosen; u++) {} for (; u != chosen; u++) {}",
        "for (; u < open[0]; u++) { open[0] += 1u; }",
        "for (; u < arrayLength(&open); u += 64u) {} for (; u <= arrayLength(&open); u++) {}",
        "for (; u > 0u; u--) {} for (; s >= 0; s -= 3) {} for (; s > m; s--) {}",
        "for (u = lane; u < 1000u; u += 64u) {} for (; u <= min(n, 99u); u += 7u) {}",
        "for (; u != n; u++) {} for (; s != m; s -= 3) {} for (; v != 64u; v += 8u) {}",
        "let last = open[0]; for (; u != last; u++) {}",
        "for (; u > 0u; u >>= 1u) {} for (; s > 0; s /= 10) {}",
        "while u != 0u { u &= u - 1u; }",
        "for (u = 1u; u < 256u; u *= 2u) {} for (s = 1; s <= 1024; s <<= 1u) {}",
        "while u < n { if open[u] == 1u { break; } u++; }",
        "while u < n && open[0] == 1u { u++; }",
        "loop { if u >= n || open[0] == 1u { return; } u++; }",
        "loop { u++; continuing { break if u >= n; } }",
        "loop { if u < n { if lane == 0u { continue; } continue; } else { break; } continuing { u++; } }",
        "loop { if u >= n { break; } if lane == 0u { u++; continue; } u++; }",
        "loop { if u >= 99u { break; } if lane == 0u { u += 2u; } else { u++; } }",
        "for (; u < n; u++) { switch lane { case 0u: { continue; } default: { break; } } }",
        "for (; u + 1u < n; u++) {} for (; n - u > 0u; u++) {} for (; u32(s) < n; s++) {}",
        "for (; u < 99u; u += lane + 1u) {} for (; u > 0u; u += 0xffffffffu) {}",
        "for (var p = vec2(0); p.y < m; p.y++) { for (p.x = 0; p.x < m; p.x++) {} }",
        "loop { if false { continue; } else { break; } }",
        "loop { if n == 0u { break; } open[0] = 1u; break; } loop { continuing { break if true; } }",
    ] {
        assert_eq!(counters_in(body), 0, "{body}");
    }
}

#[test]
fn loops_that_only_seem_to_end_keep_one() {
    for body in [
        "loop {}",
        "for (; u <= n; u++) {}",
        "for (; s <= m; s++) {}",
        "for (; u >= 0u; u--) {}",
        "for (; u < n; u += 2u) {}",
        "for (; u < 0xfffffffeu; u += 3u) {}",
        "for (; u > 0u; u -= 2u) {}",
        "for (; u < 9u; u += n) {}",
        "for (; u < 9u; u += lane) {}",
        "for (; u != 64u; u += 8u) {}",
        "for (; v != 60u; v += 8u) {}",
        "for (; u != v; u++) { v++; }",
        "for (; u != outside; u++) { outside++; }",
        "for (; u != open[0]; u++) {}",
        "for (; s != 0; s >>= 1u) {}",
        "for (; u > 0u; u >>= n) {}",
        "for (; u > 0u; u /= lane + 1u) {}",
        "for (; v < 256u; v *= 2u) {}",
        "for (u = 1u; u < n; u *= 2u) {}",
        "for (; u < 9u; u++) { u--; }",
        "for (; u < 9u; u++) { reset(&u); }",
        "for (; u < 9u; u++) { for (var i = 0; i < 2; i++) { u = 0u; } }",
        "for (; u < 9u; u++) { switch n { case 1u: { u = 0u; } default: {} } }",
        "for (; u - v < 9u; u++) { v++; }",
        "for (; u < 9u || n == 1u; u++) {}",
        "for (; (u & 3u) < 9u; u++) {}",
        "while u < 9u { if n == 1u { continue; } u++; }",
        "while u < 9u { if n == 1u { u++; } }",
        "loop { if n == 1u { continue; } if u > 9u { break; } continuing { u++; } }",
        "loop { if n == 1u { if u > 9u { break; } } u++; }",
        "loop { switch n { default: { if u > 9u { break; } } } u++; }",
        "let old = u; for (; u < 9u; u = old + 1u) {}",
        "for (var p = vec2(0); p.x < 9; p.x++) { p[lane & 1u] = 0; }",
        "for (; f32(u) < 1e20; u++) {}",
        "helper(1u, n);",
    ] {
        assert_eq!(counters_in(body), 1, "{body}");
    }
}

#[test]
fn a_counter_starts_anew_for_each_run_of_its_loop() {
    let module = parse(
        "fn f(n: u32) { for (var i = 0; i < 2; i++) { loop { continuing { break if n == 0u; } } } }",
    );
    let text = wgsl(&checked(&module, &ONLY_LOOPS));
    assert!(text.contains("iterations_left = 4294967295u; loop { continuing {"), "{text}");
}

/// Mostly multiples of 2²⁷, with which an endless loop repeats itself after 32 iterations.
const NUMBERS: [u32; 12] = [
    0,
    1,
    3,
    0x0800_0000,
    0x1000_0000,
    0x7000_0000,
    0x7800_0001,
    0x7fff_ffff,
    0x8000_0000,
    0xf000_0000,
    0xf800_0001,
    u32::MAX,
];

/// A loop over `I`, beside another variable `J`. `N` is a uniform, and all have the type `T`.
fn loops() -> impl Strategy<Value = String> {
    const STEPS: &[&str] = &[
        "I += 0x08000000;",
        "I += 0x10000000;",
        "I += 0x10000000;",
        "I += 0x18000000;",
        "I -= 0x08000000;",
        "I -= 0x10000000;",
        "I += N;",
        "I += (N & 0x10000000) + 0x08000000;",
        "I = T(u32(I) + 0xf0000000u);",
        "I >>= 1u;",
        "I >>= u32(N) & 1u;",
        "I /= 4;",
        "I <<= 1u;",
        "I *= 4;",
        "I &= I - 1;",
        "I++;",
        "J += 0x10000000;",
        "J = I;",
        "I = J;",
        "",
    ];
    let number = || select(&NUMBERS[..]).prop_map(|number| format!("T({number}u)"));
    let bound =
        move || prop_oneof![4 => number(), 1 => select(&["N", "J"][..]).prop_map(str::to_owned)];
    let tested = select(&["I", "I", "I", "I", "I + N", "N - I", "I - J", "J"][..]);
    let test = (tested, select(&["<", "<", "<=", ">", ">=", "!=", "=="][..]), bound())
        .prop_map(|(tested, op, bound)| format!("(({tested}) {op} ({bound}))"));
    let condition = prop_oneof![
        4 => test.clone(),
        1 => (test.clone(), select(&["&&", "||"][..]), test.clone()).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
    ];
    let extra = (0..6, test, select(STEPS)).prop_map(|(kind, test, step)| match kind {
        0 => format!("if {test} {{ {step} continue; }}"),
        1 => format!("if {test} {{ break; }}"),
        2 => format!("if {test} {{ {step} }}"),
        3 => {
            format!("switch n {{ case 1u: {{ {step} }} default: {{ if {test} {{ continue; }} }} }}")
        }
        4 => format!("for (var once = 0; once < 1; once++) {{ {step} }}"),
        _ => step.to_owned(),
    });
    let parts = (0..5, bound(), condition, select(STEPS), vec(extra, 0..2), any::<bool>());
    parts.prop_map(|(shape, start, test, step, body, is_signed)| {
        let body = body.join(" ");
        let code = match shape {
            0 | 1 => format!("loop {{ if !{test} {{ break; }} {body} continuing {{ {step} }} }}"),
            2 => format!("while {test} {{ {body} {step} }}"),
            3 => format!("loop {{ {body} continuing {{ {step} break if !{test}; }} }}"),
            _ => format!("loop {{ if {test} {{ {body} continue; }} else {{ break; }} continuing {{ {step} }} }}"),
        };
        let names = if is_signed { ["s", "t", "m", "i32"] } else { ["u", "v", "n", "u32"] };
        let code = format!("I = {start}; {code} outside = u32(I);");
        ["I", "J", "N", "T"].iter().zip(names).fold(code, |code, (from, to)| code.replace(from, to))
    })
}

/// How the run ends, and the variable `outside`.
fn execute(module: &Module, given: [u32; 2], is_strict: bool) -> Result<Datum, Stop> {
    let mut machine = Machine::new(module, Strays::Clamp, 4);
    machine.is_strict = is_strict;
    machine.memory[0] = Datum::Parts(given.map(Datum::U32).to_vec());
    machine.call(&module.entry_points[0].function, vec![Datum::U32(0)])?;
    Ok(machine.memory[2].clone())
}

#[test]
fn no_generated_loop_is_endless_once_it_is_checked() {
    let (proved, endless) = (Cell::new(0), Cell::new(0));
    for_all(600, loops(), |body| {
        let source = program(&body);
        let raw = parse(&source);
        let module = checked(Shader::from_wgsl(&source).unwrap().module(), &ONLY_LOOPS);
        let is_proved = counters(&module) == 0;
        proved.set(proved.get() + u32::from(is_proved));
        let inputs = (0..NUMBERS.len()).map(|index| [NUMBERS[index], NUMBERS[index * 5 % 11]]);
        // One input shows that a counter changes nothing else.
        for given in inputs.take(if is_proved { NUMBERS.len() } else { 1 }) {
            let expected = execute(&raw, given, false);
            assert_eq!(execute(&module, given, true), expected, "given {given:?}: {body}");
            let is_endless = expected.is_err() && execute(&raw, given, true) == Err(Stop::Endless);
            endless.set(endless.get() + u32::from(is_endless));
        }
    });
    assert!(proved.get() > 50 && endless.get() > 50, "{proved:?} proved, {endless:?} endless");
}
