//! Shaders with generated index expressions, many of them only just in or out of range.

use proptest::{prelude::*, sample::select};

/// Of the fixed-size arrays. Each has a buffer of its own, which ends with its last element.
pub const LENGTHS: [u32; 5] = [1, 4, 7, 8, 16];
pub const RUNTIME_LENGTH: u32 = 5;
pub const INPUTS: [u32; 12] =
    [0, 1, 3, 4, 7, 8, 15, 16, i32::MAX as u32, 1 << 31, u32::MAX - 3, u32::MAX];
const LANES: u32 = 8;

/// Expressions of the type `T`. The first operand is never constant, so none is folded or refused.
fn expression() -> impl Strategy<Value = String> {
    let constant = || select(&[1, 2, 3, 4, 6, 7, 8, 15, 16, 0x4000_0000, 0x7fff_ffff][..]);
    let leaf = select(&["a", "b", "k", "T(lane)", "v"][..]).prop_map(str::to_owned);
    leaf.prop_recursive(3, 8, 2, move |inner| {
        let operand = prop_oneof![3 => constant().prop_map(|c| c.to_string()), 1 => inner.clone()];
        let operator = select(&["+", "-", "*", "/", "%", "%", "&", "&", "|", "^"][..]);
        prop_oneof![
            6 => (inner.clone(), operator, operand.clone())
                .prop_map(|(x, operator, y)| format!("({x} {operator} {y})")),
            2 => (inner.clone(), select(&[">>", "<<"][..]), select(&[1, 2, 28, 29, 31][..]))
                .prop_map(|(x, shift, bits)| format!("({x} {shift} {bits})")),
            3 => (select(&["min", "min", "max"][..]), inner.clone(), operand.clone())
                .prop_map(|(name, x, y)| format!("{name}({x}, {y})")),
            1 => (inner.clone(), constant()).prop_map(|(x, high)| format!("clamp({x}, 0, {high})")),
            1 => (inner.clone(), operand).prop_map(|(x, y)| format!("select({x}, {y}, a < b)")),
            1 => (select(&["abs", "~", "countOneBits", "firstLeadingBit"][..]), inner.clone())
                .prop_map(|(name, x)| format!("({name}({x}))")),
            1 => (inner, select(&["i32", "u32"][..]), constant())
                .prop_map(|(x, other, limit)| format!("T(min({other}({x}), {limit}))")),
        ]
    })
}

/// Code around `ACCESS`, which may tell something about the index `i`, the counter `k` or `v`.
const SURROUNDINGS: &[&str] = &[
    "let k = a; let i = INDEX; ACCESS",
    "let k = a; let i = INDEX; if i < LIMIT { ACCESS }",
    "let k = a; let i = INDEX; if i <= LIMIT && i >= 0 { ACCESS }",
    "let k = a; let i = INDEX; if i < LIMIT || b == 0 { ACCESS }",
    "let k = a; let i = INDEX; if i >= LIMIT { return; } ACCESS",
    "let k = a; let i = INDEX; if !(i > LIMIT) {} else { ACCESS }",
    "let k = a; let i = INDEX; if u32(i) < arrayLength(&open) { ACCESS }",
    "let k = b; if a < LIMIT { let i = INDEX; ACCESS }",
    "let k = b; if v < LIMIT { v += b; let i = INDEX; ACCESS }",
    "let k = b; if v < LIMIT { bump(&v); let i = v; ACCESS }",
    "for (var k = T(0); k < LIMIT; k++) { let i = INDEX; ACCESS }",
    "for (var k = T(0); k <= LIMIT; k += 2) { let i = k; ACCESS }",
    "for (var k = T(0); k < LIMIT; k++) { bump(&k); let i = k; ACCESS }",
    "for (var k = T(LIMIT); k > 0; k--) { let i = INDEX; ACCESS }",
    "var k = T(0); loop { let i = k; ACCESS continuing { k++; break if k > LIMIT; } }",
    "var k = T(0); while k < LIMIT { k++; } let i = k; ACCESS",
];

/// The body of a function that makes one access, and counts it as wrong if it was in range and
/// still gave another element.
pub fn access() -> impl Strategy<Value = String> {
    let limit = select(&[1, 3, 4, 5, 7, 8, 15, 16][..]);
    let array = select(&LENGTHS[..]).prop_map(|length| (format!("fixed{length}"), length));
    let array = prop_oneof![4 => array, 1 => Just(("open".to_owned(), RUNTIME_LENGTH))];
    (select(SURROUNDINGS), expression(), limit, array).prop_map(
        |(around, index, limit, (array, length))| {
            let access = format!("tally({array}[i], u32(i), {length});");
            around
                .replace("ACCESS", &access)
                .replace("INDEX", &index)
                .replace("LIMIT", &limit.to_string())
        },
    )
}

pub fn shader(ty: &str, accesses: &[String]) -> String {
    let array = |length| {
        format!("@group(0) @binding({length}) var<storage> fixed{length}: array<u32, {length}>;\n")
    };
    let function = |(number, body)| {
        format!("fn access{number}(a: T, b: T, lane: u32) {{ var v = a; {body} }}\n")
    };
    let call = |number| format!("access{number}(a, b, lane);\n");
    format!(
        "alias T = {ty};
         struct Counts {{ inside: u32, outside: u32, wrong: u32 }}
         @group(0) @binding(20) var<storage, read_write> counts: Counts;
         @group(0) @binding(21) var<storage> inputs: array<T, {count}>;
         @group(0) @binding(22) var<storage> open: array<u32>;
         {}
         fn bump(value: ptr<function, T>) {{ *value += 3; }}
         fn tally(element: u32, index: u32, length: u32) {{
             if index < length {{ counts.inside++; }} else {{ counts.outside++; }}
             if element >= length || (index < length && element != index) {{ counts.wrong++; }}
         }}
         {}
         @compute @workgroup_size({LANES})
         fn main(@builtin(local_invocation_index) lane: u32) {{
             for (var pair = 0; pair < {count} * {count}; pair++) {{
                 let a = inputs[pair / {count}];
                 let b = inputs[pair % {count}];
                 {}
             }}
         }}",
        LENGTHS.map(array).concat(),
        accesses.iter().enumerate().map(function).collect::<String>(),
        (0..accesses.len()).map(call).collect::<String>(),
        count = INPUTS.len(),
    )
}
