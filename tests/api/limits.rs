//! Past a limit the answer is an error. Just below it, a 2 MiB stack is enough.

use naga_pipeline::{ErrorKind, MslTarget, Shader, SingleStage, SpirvTarget, limits::*};

use crate::modules::{parse, says};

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

fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// Each `step` makes `X{n}` of two of `X{m}`. They are declared last to first.
fn doubling(levels: usize, first: &str, step: &str) -> String {
    let step = |n: usize| step.replace("{n}", &n.to_string()).replace("{m}", &(n - 1).to_string());
    repeated(levels, |at| step(levels - at)) + first
}

fn doubled_constants(levels: usize) -> String {
    doubling(levels, "const X0 = 1;", "const X{n} = array(X{m}, X{m});")
}

fn doubled_structs(levels: usize) -> String {
    doubling(levels, "struct X0 { x: u32 }", "struct X{n} { l: X{m}, r: X{m} }")
}

fn cases(count: usize) -> String {
    let values = repeated(count, |at| format!("{at},"));
    kernel("", &format!("switch x {{ case {values}: {{ a[1] = 1; }} default: {{}} }}"))
}

fn members(count: usize) -> String {
    let members = repeated(count, |at| format!("m{at}: u32,"));
    kernel(&format!("struct S {{ {members} }}"), "var s: S; a[1] = s.m0;")
}

fn arguments(count: usize) -> String {
    let declared = repeated(count, |at| format!("p{at}: u32,"));
    kernel(&format!("fn f({declared}) {{}}"), &format!("f({});", "x,".repeat(count)))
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
        (kernel("", &"a[x] = x;".repeat(MAX_FUNCTION_LENGTH / 4)), "in one function"),
        (
            format!("const t = array({});", "1,".repeat(MAX_FUNCTION_LENGTH)),
            "outside its functions",
        ),
        (kernel(&doubled_constants(28), "a[1] = X28[0];"), "spelt out"),
        (kernel(&doubled_constants(10), &"_ = X10[0];".repeat(5000)), "spelt out"),
        (kernel(&doubled_structs(28), "var one: X28; var other = one;"), "spelt out"),
        (doubled_structs(14), "members in one struct"),
        (members(MAX_STRUCT_MEMBERS + 1), "members in one struct"),
        (
            members(MAX_STRUCT_MEMBERS / 4 + 1).replace("u32,", "mat4x2f,").replace("s.m0", "x"),
            "members in one",
        ),
        (cases(MAX_SWITCH_CASES + 1), "cases in one `switch`"),
        (arguments(MAX_ARGUMENTS + 1), "arguments to one function"),
        (format!("fn {}() {{}}", "f".repeat(MAX_NAME_BYTES + 1)), "bytes in one name"),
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
fn constants_that_do_not_grow_are_not_taken_to() {
    for (first, step) in [
        ("const X0 = 1.0;", "const X{n} = X{m} * X{m};"),
        ("const X0 = vec2(1.0);", "const X{n} = vec2(X{m}.y, max(X{m}, X{m}).x);"),
        ("const X0 = array(1, 2);", "const X{n} = array(X{m}[1], X{m}[0]);"),
    ] {
        Shader::from_wgsl(&doubling(100, first, step)).unwrap();
    }
}

#[test]
fn a_module_whose_constants_double_is_refused() {
    let error = says(
        Shader::from_module(parse(&doubled_constants(21).replace("= 1;", "= 1u;"))),
        "numbers",
    );
    assert_eq!(error.kind(), ErrorKind::Limit);
}

fn assert_over_limit<T>(result: naga_pipeline::Result<T>, words: &str) {
    assert_eq!(says(result.map(drop), words).kind(), ErrorKind::Limit);
}

#[test]
fn a_long_pointer_expression_used_many_times_has_bounded_output() {
    let name = "n".repeat(MAX_NAME_BYTES);
    let index = format!("{name} + ").repeat(20);
    let uses = "*p = 1u;".repeat(10_000);
    let body = format!("let {name} = a[1]; let p = &a[{index} 1u]; {uses}");
    let shader = Shader::from_wgsl(&kernel("", &body)).unwrap();
    let stage = SingleStage::new(shader.entry("cs").unwrap());
    stage.to_spirv(&SpirvTarget::default()).unwrap();
    for text in [stage.to_msl(&MslTarget::default()), stage.to_wgsl()] {
        match text {
            Ok(output) => assert!(output.stage.code.len() < 4 << 20),
            refused => assert_over_limit(refused, "64 MiB"),
        }
    }
}

#[test]
fn long_names_passed_to_many_functions_stop_at_the_output_limit() {
    let name = "g".repeat(1000);
    let declared = repeated(1000, |at| format!("var<private> {name}{at}: u32;"));
    let used = repeated(1000, |at| format!("a[{at}] = {name}{at}; {name}{at} = a[0];"));
    let callers = repeated(1500, |at| format!("fn c{at}() {{ f(); }}"));
    let calls = repeated(1500, |at| format!("c{at}();"));
    let source = kernel(&format!("{declared} fn f() {{ {used} }} {callers}"), &calls);
    let shader = Shader::from_wgsl(&source).unwrap();
    let stage = SingleStage::new(shader.entry("cs").unwrap());
    assert_over_limit(stage.to_msl(&MslTarget::default()), "64 MiB");
    stage.to_wgsl().unwrap();
    stage.to_spirv(&SpirvTarget::default()).unwrap();
}

/// SPIR-V and naga's IR allow longer names than WGSL input does.
#[test]
fn a_very_long_name_is_refused_or_stops_at_the_output_limit() {
    let with_name = |bytes| {
        let mut module = parse(&kernel("", &repeated(2000, |at| format!("a[x + {at}] += 1u;"))));
        let globals = module.global_variables.iter_mut();
        globals.for_each(|(_, each)| each.name = Some("n".repeat(bytes)));
        Shader::from_module(module)
    };
    assert_over_limit(with_name(340_000), "bytes in one name");

    let shader = with_name(MAX_MODULE_NAME_BYTES).unwrap();
    let stage = SingleStage::new(shader.entry("cs").unwrap());
    assert_over_limit(stage.to_msl(&MslTarget::default()), "64 MiB");
    assert_over_limit(stage.to_wgsl(), "64 MiB");
    stage.to_spirv(&SpirvTarget { debug_names: true, ..Default::default() }).unwrap();
}

#[test]
fn many_resources_in_many_functions_stop_at_the_output_limit() {
    let declared =
        repeated(2100, |at| format!("@group(1) @binding({at}) var<uniform> block{at}: u32;"));
    let used = repeated(2100, |at| format!("a[{at}] = block{at};"));
    let callers = repeated(2100, |at| format!("fn c{at}() {{ f(); }}"));
    let calls = repeated(2100, |at| format!("c{at}();"));
    let source = kernel(&format!("{declared} fn f() {{ {used} }} {callers}"), &calls);
    let shader = Shader::from_wgsl(&source).unwrap();
    let stage = SingleStage::new(shader.entry("cs").unwrap());
    assert_over_limit(stage.to_spirv(&SpirvTarget::default()), "64 MiB");
}

#[test]
fn copies_of_large_padded_structs_are_limited() {
    let members = repeated(4096, |at| format!("m{at}: vec3f,"));
    let buffer = "@group(0) @binding(1) var<storage, read_write> b: array<S>;";
    let stores = repeated(MAX_COPIED_MEMBERS / 4096, |at| format!("b[x + {at}] = s;"));
    let source =
        kernel(&format!("struct S {{ {members} }} {buffer}"), &format!("let s = b[0]; {stores}"));
    let shader = Shader::from_wgsl(&source).unwrap();
    let stage = SingleStage::new(shader.entry("cs").unwrap());
    assert_over_limit(stage.to_msl(&MslTarget::default()), "one by one");
}

#[test]
fn brackets_in_comments_and_strings_do_not_count() {
    let noise = "(".repeat(1000);
    Shader::from_wgsl(&kernel(&format!("/* /* {noise} */ {noise} */ // {noise}\r"), "")).unwrap();
    let printing = |text: &str, then: &str| {
        let body = format!("debugPrintf(\"{text}\"); {then}");
        Shader::from_wgsl(&format!("enable wgpu_debug_printf; {}", kernel("", &body))).map(drop)
    };
    printing(&noise, "").unwrap();
    says(printing("\\\" /*", &noise), "brackets inside one another");
    says(printing(&"a ".repeat(MAX_NAME_BYTES), ""), "bytes in one name or string");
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
            arguments(MAX_ARGUMENTS),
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
