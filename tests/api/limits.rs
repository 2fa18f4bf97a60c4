//! Past a limit the answer is an error. Just below it, a 2 MiB stack is enough.

use naga_pipeline::{ErrorKind, MslTarget, Shader, SingleStage, SpirvTarget, limits::*};

use crate::modules::says;

fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> a: array<u32>; {declarations}
         @compute @workgroup_size(1) fn cs() {{ let x = a[0]; {body} }}"
    )
}

fn brackets(depth: usize) -> String {
    kernel("", &format!("a[1] = {}x{};", "a[".repeat(depth), "]".repeat(depth)))
}

fn sum(length: usize) -> String {
    kernel("", &format!("a[x{}] = 1u;", " + x".repeat(length)))
}

fn else_ifs(length: usize) -> String {
    kernel("", &format!("if x == 0u {{}} {}", "else if a[x] == 1u { a[x] = 2u; } ".repeat(length)))
}

fn loops(depth: usize) -> String {
    kernel(
        "",
        &format!(
            "{} a[x] = 1u; {}",
            "loop { if a[x] > 0u { break; } ".repeat(depth),
            "}".repeat(depth)
        ),
    )
}

fn structs(depth: usize) -> String {
    let declarations: String =
        (1..depth).map(|level| format!("struct S{level} {{ m: S{} }}", level - 1)).collect();
    let last = depth - 1;
    format!(
        "struct S0 {{ m: f32 }} {declarations} @fragment fn fs(@location(0) s: S{last}) -> @location(0) S{last} {{ return s; }}"
    )
}

/// Each function calls the one after it, so that the parser has to follow the whole chain first.
fn calls(length: usize) -> String {
    let chain: String =
        (0..length).map(|at| format!("fn f{at}(i: u32) {{ f{}(i); }}", at + 1)).collect();
    kernel(&format!("{chain} fn f{length}(i: u32) {{ a[i] = 1u; }}"), "f0(x);")
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let parentheses = kernel("", &format!("a[1] = {}x{};", "(".repeat(50_000), ")".repeat(50_000)));
    for (source, words) in [
        (parentheses, "brackets inside one another"),
        (kernel("", &"{".repeat(50_000)), "brackets inside one another"),
        (sum(100_000), "operators in one chain"),
        (kernel("", &format!("_ = {}x;", "~".repeat(100_000))), "operators in one chain"),
        (
            kernel(
                &format!("alias T = {}f32{};", "array<".repeat(50_000), ", 1>".repeat(50_000)),
                "",
            ),
            "operators in one chain",
        ),
        (else_ifs(50_000), "`else`s in one chain"),
        (else_ifs(MAX_BLOCK_DEPTH), "blocks inside one another"),
        (structs(MAX_TYPE_DEPTH + 1), "arrays and structs inside one another"),
        (calls(MAX_FUNCTIONS), "functions"),
        (";".repeat(MAX_DECLARATIONS + 1), "declarations"),
        (" ".repeat(MAX_SOURCE_BYTES + 1), "bytes"),
        ("@fragment fn fs(@location(4000000000) x: f32) {}".to_owned(), "past the last location"),
        (
            "@fragment fn fs(@location(0) x: array<array<f32, 4000>, 4000>) {}".to_owned(),
            "128 inputs or outputs",
        ),
    ] {
        let error = says(Shader::from_wgsl(&source).map(drop), words);
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.to_string().len() < 2000, "the diagnostic for `{words}` quotes too much");
    }
}

#[test]
fn brackets_in_comments_do_not_count() {
    let noise = "(".repeat(1000);
    Shader::from_wgsl(&kernel(&format!("/* /* {noise} */ {noise} */ // {noise}\r"), "")).unwrap();
}

#[test]
fn what_is_just_below_the_limits_compiles_on_a_small_stack() {
    let compile = || {
        let deepest = [
            brackets(MAX_BRACKET_DEPTH - 1),
            sum(MAX_EXPRESSION_DEPTH - 8),
            else_ifs(MAX_BLOCK_DEPTH - 3),
            loops(120),
            structs(MAX_TYPE_DEPTH),
            calls(MAX_FUNCTIONS / 4),
        ];
        // Shallow ones run on the caller's own stack.
        for source in deepest
            .into_iter()
            .chain((10..24).flat_map(|depth| [loops(depth), else_ifs(depth), brackets(depth)]))
        {
            let shader = Shader::from_wgsl(&source).unwrap();
            let stage = SingleStage::new(shader.entries().next().unwrap());
            stage.to_spirv(&SpirvTarget::default()).unwrap();
            let msl = stage.to_msl(&MslTarget::default()).unwrap().stage.code;

            let depths = msl.bytes().scan(0, |depth, byte| {
                *depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
                Some(*depth)
            });
            assert!(depths.max().unwrap() < 256, "Metal's compiler would refuse this nesting");
            match stage.to_wgsl() {
                Ok(wgsl) => drop(Shader::from_wgsl(&wgsl.stage.code).unwrap()),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Limit, "{error}"),
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(compile).unwrap().join().unwrap();
}
