//! A clamp that is wrongly left out is a stray memory access. So programs are run: guarded, each
//! must stay in bounds and divide safely, and do just what the original does if every index is clamped.
//! That holds whether or not it was simplified first.

use naga_pipeline::{
    naga::Module,
    passes::{entry_point_io::canonicalize, safety::add_checks, simplify::simplify},
};
use proptest::{collection::vec, prelude::*, sample::select};

use crate::{
    interpreter::{Datum, Machine, Stop, Strays},
    modules::{parse, run},
    seeded::seeded,
};

fn program(helper: &str, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<uniform> given: vec2u;
         @group(0) @binding(1) var<storage, read_write> open: array<u32>;
         var<private> four: array<u32, 4>;
         var<private> sixteen: array<u32, 16>;
         fn ignore(k: u32, lane: vec3u) {{}}
         fn bump(p: ptr<function, u32>) {{ *p += 3u; }}
         fn drop_by(p: ptr<function, i32>, amount: i32) {{ *p -= amount; }}
         fn helper(k: u32, lane: vec3u) {{ var u = k; var v = 1u; var s = i32(k); var t = 0; {helper} }}
         @compute @workgroup_size(4, 2) fn main(@builtin(local_invocation_id) lane: vec3u) {{
             let k = given.x; var u = 0u; var v = given.y; var s = 0; var t = i32(given.y);
             {body}
         }}"
    )
}

fn guarded(original: &Module) -> Module {
    let mut module = original.clone();
    canonicalize(&mut module, &Default::default()).unwrap();
    run(&mut module, |module| add_checks(module, &Default::default())).unwrap();
    module
}

/// How the run ended, and what it left in the three arrays.
fn execute(module: &Module, strays: Strays, given: [u32; 2]) -> (Result<(), Stop>, Vec<Datum>) {
    let vector =
        |components: &[u32]| Datum::Parts(components.iter().copied().map(Datum::U32).collect());
    let mut machine = Machine::new(module, strays, 1 + given[0].wrapping_add(given[1]) % 6);
    machine.memory[0] = vector(&given);
    machine.is_strict = strays == Strays::Fail;
    let lane = vector(&[given[1] % 4, given[0] % 2, 0]);
    let end = machine.call(&module.entry_points[0].function, vec![lane]).map(drop);
    (end, machine.memory[1..4].to_vec())
}

const EDGES: [u32; 12] =
    [0, 1, 2, 3, 4, 15, 16, 33, 0x7fff_ffff, 0x8000_0000, u32::MAX - 1, u32::MAX];

fn assert_same_and_in_bounds(source: &str, original: &Module) {
    let mut simplified = original.clone();
    simplify(&mut simplified);
    let variants = [guarded(original), guarded(&simplified)];
    for (index, &first) in EDGES.iter().enumerate() {
        for given in [[first, first], [first, EDGES[(index * 5 + 3) % EDGES.len()]]] {
            let expected = execute(original, Strays::Clamp, given);
            for guarded in &variants {
                let actual = execute(guarded, Strays::Fail, given);
                assert_eq!(actual, expected, "given {given:?} in\n{source}");
            }
        }
    }
}

/// Checks `body` by running it, and counts the clamps that it is given.
#[track_caller]
fn clamps(helper: &str, body: &str) -> usize {
    let source = program(helper, body);
    let original = parse(&source);
    assert_same_and_in_bounds(&source, &original);
    let count = |module: &Module| {
        let functions = naga_pipeline::ir::functions(module);
        functions
            .map(|(_, function)| format!("{:?}", function.expressions).matches("fun: Min").count())
            .sum::<usize>()
    };
    count(&guarded(&original)) - count(&original)
}

#[test]
fn the_interpreter_sees_a_stray_index() {
    let module = parse(&program("", "four[k] = 1u;"));
    assert_eq!(execute(&module, Strays::Fail, [3, 0]).0, Ok(()));
    assert_eq!(execute(&module, Strays::Fail, [4, 0]).0, Err(Stop::OutOfBounds));
}

#[test]
fn provable_indices_get_no_clamp() {
    for body in [
        "four[k & 3u] = four[k % 4u] + four[k >> 30u] + four[min(k, 3u)] + four[clamp(t, 0, 3)];",
        "four[k / 0x40000000u] = sixteen[(k & 3u) * 4u + (v & 3u)] + sixteen[15u - (k & 7u)];",
        "four[lane.x] = sixteen[lane.y * 4u + lane.x] + four[lane.yx.y] + four[max(t, 0) & 3];",
        "for (var i = 0; i < 4; i++) { four[i] = 1u; }",
        "for (var i = 15; i >= 0; i -= 2) { sixteen[i] = 1u; }",
        "loop { if s < 4 { if k == 1u { continue; } four[s] = 1u; continue; } else { break; } continuing { s++; } }",
        "loop { four[s] = 1u; continuing { s++; break if s >= 4; } }",
        "loop { let i = s; if i < 4 { continue; } else { break; } continuing { four[i] = 1u; s = i + 1; } }",
        "for (var p = vec2(0); p.y < 4; p.y++) { four[p.y] = four[p.x]; }",
        "for (var step = 8u; step > 0u; step >>= 1u) { sixteen[lane.x + step] = 1u; }",
        "if u32(t) < 4u { if t != 9 { four[t] = 1u; } }",
        "for (var i = 0u; i < 16u; i += 4u) { sixteen[i + lane.x] = 1u; }",
        "while s < 4 { four[s] = 1u; s++; }",
        "for (var i = 0u; i < arrayLength(&open); i++) { open[i] = open[0]; }",
        "if k >= 4u || v >= 16u { return; } four[k] = sixteen[v];",
        "if t >= 0 && t < 4 { four[t] = 1u; }",
        "if given.x < 4u { four[given.x] = 1u; }",
        "if all(vec2u(k, v) < vec2u(4u)) { four[vec2u(k, v).y] = 1u; }",
        "if v > 3u { v = 3u; } four[v] = 1u;",
        "if k == 1u { u |= 1u; } if k == 2u { u |= 2u; } four[u] = 1u;",
    ] {
        assert_eq!(clamps("", body), 0, "{body}");
    }
    assert_eq!(clamps("four[k] = four[lane.x];", "helper(3u, lane); helper(k & 1u, lane);"), 0);
}

#[test]
fn a_clamp_serves_every_access_that_it_dominates() {
    assert_eq!(clamps("", "four[v] = four[v] + 1u; if k > 0u { four[v] = 2u; }"), 1);
    assert_eq!(clamps("", "open[k + 1u] = open[k + 1u] + 1u;"), 1);
    assert_eq!(clamps("", "if k > 0u { four[v] = 1u; } four[v] = 2u;"), 2);
    assert_eq!(clamps("", "four[v] = 1u; v++; four[v] = 2u;"), 2);
    assert_eq!(clamps("", "four[v] = sixteen[v];"), 2);
}

#[test]
fn indices_that_only_look_safe_keep_their_clamp() {
    for body in [
        "four[(k & 3u) - 1u] = 1u;",
        "four[t % 4] = 1u;",
        "four[min(t, 3)] = 1u;",
        "four[(k & 3u) / v] += 1u;",
        "if t < 4 { four[t] = 1u; }",
        "if k + 1u < 4u { four[k] = 1u; }",
        "if v < 4u { bump(&v); four[v] = 1u; }",
        "if v < 4u { v += 2u; four[v] = 1u; }",
        "if k < 4u || v < 4u { four[k] = 1u; }",
        "if any(vec2u(k, v) < vec2u(4u)) { four[k] = 1u; }",
        "if open[0] < 4u { open[0] = k; four[open[0]] = 1u; }",
        "if k <= arrayLength(&open) { open[k] = 1u; }",
        "for (var i = 0; i < 4; i++) { four[i] = 1u; drop_by(&i, 2); }",
        "for (var i = 0; i < 4; i--) { four[i] = 1u; }",
        "for (var i = 3; i <= 0x7fffffff; i += 0x40000000) { four[min(i, 3)] = 1u; }",
        "for (var i = 3u; i >= 0u; i--) { four[i] = 1u; }",
        "for (s = 0; s < 4;) { four[s] = 1u; for (var j = 0; j < 3; j++) { s += 0x30000000; } }",
        "let old = t; for (t = 0; t < 4; t = old + 1) { four[t] = 1u; }",
        "loop { if u == 5u { continue; } if u > 3u { break; } continuing { four[u] = 1u; u += 5u; } }",
        "switch k { case 1u: { u = 9u; } default: {} } four[u] = 1u;",
        "let old = v; v = 0u; if v < 4u { four[old] = 1u; }",
        "var ok = v < 4u; v = k; if ok { four[v] = 1u; }",
        "var ok = true; if k > 3u { ok = v > 0u; } if ok { four[k] = 1u; }",
        "var ok = false; for (s = 0; s < 2; s++) { if ok { four[v] = 1u; } ok = v < 4u; v += k; }",
        "if !all(vec2u(k, v) >= vec2u(4u)) { four[k] = 1u; }",
        "if all(vec2u(k, v) < vec2u(4u, 16u)) { four[v] = 1u; }",
        "if u32(t) > 0x7fffffffu { four[t + 0x7fffffff + 2] = 1u; }",
        "if i32(k) < 4 { four[k] = 1u; }",
        "if (k & 3u) == (v & 3u) { four[vec3u(vec2u(k & 3u, v), 1u).y] = 1u; }",
        "four[array(1u, k, 2u)[v & 1u]] = 1u;",
        "for (s = 3; s < 4; s++) { switch k { case 1u: { s = -9; } default: {} } four[s] = 1u; }",
        "s = 0x7ffffffe; loop { if k == 1u { if s > 3 { break; } } if s < 4 { four[s] = 1u; } s++; }",
        "loop { if u > 3u { u = k; } else { u = 9u; continue; } break; } four[u] = 1u;",
        "for (var i = 1u; i < 16u; i += 4u) { sixteen[i + lane.x] = 1u; }",
        "for (var i = 0u; i < 16u; i = ((k & 1u) + i) + 4u) { sixteen[i + 3u] = 1u; }",
        "var p = vec2(0u); p[k & 1u] = 9u; four[p.x] = 1u;",
        "loop { four[s] = 1u; continuing { s++; break if s > 4; } }",
        "loop { if k == 1u { continue; } if u > 3u { break; } continuing { four[u] = 1u; u++; } }",
        "if k < arrayLength(&open) { open[k + 1u] = 1u; }",
    ] {
        assert_eq!(clamps("", body), 1, "{body}");
    }
    assert_eq!(clamps("four[k] = 1u;", "helper(3u, lane); helper(4u, lane);"), 1);
}

/// An expression of type `u32`, and one of type `i32`.
fn numbers() -> impl Strategy<Value = [String; 2]> {
    const UNSIGNED: &[&str] = &[
        "u",
        "u",
        "v",
        "v",
        "k",
        "given.y",
        "lane.x",
        "lane.y",
        "0u",
        "1u",
        "3u",
        "4u",
        "15u",
        "30u",
        "0x7fffffffu",
        "0xffffffffu",
        "arrayLength(&open)",
        "open[0]",
    ];
    const SIGNED: &[&str] =
        &["s", "s", "t", "t", "0i", "1i", "3i", "4i", "15i", "(-1i)", "(-4i)", "0x7fffffffi"];
    let leaves = (select(UNSIGNED), select(SIGNED)).prop_map(|(u, s)| [u.to_owned(), s.to_owned()]);
    leaves.prop_recursive(2, 8, 3, |inner| {
        (0..17_usize, inner.clone(), inner.clone(), inner).prop_map(|(kind, a, b, c)| {
            [0, 1].map(|side| {
                let (ty, other, amount) = (["u32", "i32"][side], &a[1 - side], &b[0]);
                let (a, b, c) = (&a[side], &b[side], &c[side]);
                match kind {
                    0..=7 => {
                        format!("({a} {} {b})", ["+", "-", "*", "/", "%", "&", "|", "^"][kind])
                    }
                    8 | 9 => format!("({a} {} {amount})", ["<<", ">>"][kind - 8]),
                    10 | 11 => format!("{}({a}, {b})", ["min", "max"][kind - 10]),
                    12 => format!("clamp({a}, {b}, {c})"),
                    13 => format!("select({a}, {b}, {a} < {c})"),
                    14 => format!("(vec2({a}, {b}) & vec2({c})).yx.y"),
                    _ => format!("{ty}({other})"),
                }
            })
        })
    })
}

/// Often a bare variable or a small number, so that conditions and indices are about the same things.
fn operands() -> impl Strategy<Value = [String; 2]> {
    let pair = |(u, s): (&str, &str)| [u.to_owned(), s.to_owned()];
    prop_oneof![select(&[("u", "s"), ("v", "t")]).prop_map(pair), numbers()]
}

fn limits() -> impl Strategy<Value = [String; 2]> {
    const USUAL: &[(&str, &str)] = &[
        ("0u", "0"),
        ("3u", "3"),
        ("4u", "4"),
        ("16u", "16"),
        ("15u", "-1"),
        ("arrayLength(&open)", "15"),
    ];
    prop_oneof![3 => select(USUAL).prop_map(|(u, s)| [u.to_owned(), s.to_owned()]), 1 => numbers()]
}

const COMPARISONS: &[&str] = &["<", "<", "<=", ">", ">=", ">=", "==", "!="];

fn conditions() -> impl Strategy<Value = String> {
    let comparison = (operands(), select(COMPARISONS), limits(), 0..2_usize, 0..8_usize).prop_map(
        |(a, op, b, side, kind)| {
            let (a, b) = (&a[side], &b[side]);
            match kind {
                0 => format!("({b} {op} ({a}))"),
                1 | 2 => format!(
                    "{}((vec2({a}, {}) {op} vec2({b})))",
                    ["all", "any"][kind - 1],
                    ["u", "s"][side]
                ),
                _ => format!("(({a}) {op} {b})"),
            }
        },
    );
    comparison.prop_recursive(2, 4, 2, |inner| {
        (inner.clone(), select(&["&&", "||", "&", "|", "!="]), inner, select(&["", "!"]))
            .prop_map(|(a, op, b, not)| format!("({not}({a} {op} {b}))"))
    })
}

/// `LEAVE` stands for a way out of the enclosing loop or function, and `CALL` for the helper.
fn statements() -> impl Strategy<Value = String> {
    const CHANGES: &[&str] =
        &["u++;", "v--;", "s++;", "t -= 2;", "s += 0x40000000;", "bump(&u);", "drop_by(&t, 3);"];
    let access = (select(&["four", "sixteen", "open"]), operands(), 0..2_usize);
    let simple = prop_oneof![
        5 => access.prop_map(|(array, index, side)| format!("{array}[{}] += 1u;", index[side])),
        2 => (select(&[["u", "s"], ["v", "t"]]), limits(), 0..2_usize).prop_map(|(to, from, side)| format!("{} = {};", to[side], from[side])),
        2 => select(CHANGES).prop_map(str::to_owned),
        2 => conditions().prop_map(|condition| format!("if {condition} {{ LEAVE }}")),
        1 => operands().prop_map(|[k, _]| format!("CALL({k}, lane);")),
    ];
    let block = |inner: BoxedStrategy<String>| vec(inner, 0..4).prop_map(|all| all.join(" "));
    let statement = simple.prop_recursive(3, 24, 4, move |inner| {
        let counting = (0..2_usize, limits(), select(COMPARISONS), limits(), select(&["++", "--", " += 3", " += 4", " -= 2", " += 0x7fffffff", " -= 5"]));
        let body = (block(inner.clone()), select(&["break;", "continue;"])).prop_map(|(body, leave)| body.replace("LEAVE", leave));
        prop_oneof![
            3 => (conditions(), block(inner.clone()), block(inner.clone())).prop_map(|(c, a, b)| format!("if {c} {{ {a} }} else {{ {b} }}")),
            3 => (counting, body.clone()).prop_map(|((side, from, op, to, step), body)| {
                let (i, from, to) = (["u", "s"][side], &from[side], &to[side]);
                format!("for ({i} = {from}; {i} {op} ({to}); {i}{step}) {{ {body} }}")
            }),
            1 => (conditions(), body.clone()).prop_map(|(c, body)| format!("while {c} {{ {body} }}")),
            1 => (body, select(CHANGES), conditions()).prop_map(|(body, change, c)| {
                format!("loop {{ {body} continuing {{ four[u] += 1u; {change} break if {c}; }} }}")
            }),
            1 => (block(inner.clone()), block(inner)).prop_map(|(a, b)| format!("switch k {{ case 0u, 3u: {{ {a} }} default: {{ {b} }} }}")),
        ]
    });
    vec(statement, 1..5).prop_map(|all| all.join("\n").replace("LEAVE", "return;"))
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_global_rejects: u32::MAX, ..seeded(250) })]

    #[test]
    fn generated_programs_stay_in_bounds_and_keep_their_meaning(helper in statements(), body in statements()) {
        let source = program(&helper.replace("CALL", "ignore"), &body.replace("CALL", "helper"));
        // naga refuses a constant division by zero, overflow or stray index.
        let module = naga_pipeline::Shader::from_wgsl(&source);
        prop_assume!(module.is_ok());
        assert_same_and_in_bounds(&source, module.unwrap().module());
    }
}
