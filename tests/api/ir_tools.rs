//! The rewriter, the extractor and the scope check.

use naga_pipeline::{
    ir::{self, Builder, Rules},
    naga::{Function, Module, Span},
};

use crate::modules::{parse, says, wgsl};

const SOURCE: &str = "
    const UNUSED = 3u;
    struct Unused { a: f32 }
    var<private> start = vec2f(1.0, 2.0);
    var<workgroup> count: atomic<u32>;
    fn unused() -> Unused { return Unused(f32(UNUSED)); }
    fn split(x: f32) -> f32 { var parts = vec2f(0.5, 1.5); let whole = modf(x).whole; return whole + parts.y; }
    @fragment fn other() { _ = unused(); }
    @compute @workgroup_size(1) fn cs() {
        loop {
            let seen = atomicAdd(&count, 1u);
            switch seen { case 1u, 2u: { continue; } default: { start.x = split(start.y); } }
            continuing { break if seen > 3u; }
        }
    }";

struct Keep;

impl Rules for Keep {}

/// The names of temporaries are their expressions' indices, which a rewrite may change.
fn shape(module: &Module) -> String {
    let text = wgsl(module);
    text.split("_e").map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

#[test]
fn a_rewrite_with_no_rules_keeps_code_names_and_spans() {
    let original = parse(SOURCE);
    let mut module = original.clone();
    for (id, function) in ir::functions(&original) {
        ir::rewrite(&mut module, id, &mut Keep);
        let spans = |function: &Function| {
            let all = function
                .expressions
                .iter()
                .filter_map(|(value, _)| function.expressions.get_span(value).to_range());
            all.map(|range| (range.start, range.end)).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(spans(id.get(&module)), spans(function));
    }
    assert_eq!(shape(&module), shape(&original));
}

#[test]
fn extraction_copies_only_what_is_reached() {
    let module = parse(SOURCE);
    let text = wgsl(&ir::extract(&module, &module.entry_points[1]));
    assert!(
        text.contains("fn split") && text.contains("start: vec2<f32> = vec2<f32>(1f, 2f)"),
        "{text}"
    );
    assert!(!text.to_lowercase().contains("unused") && !text.contains("other"), "{text}");

    let other = ir::extract(&module, &module.entry_points[0]);
    assert!(other.global_variables.is_empty() && other.special_types.predeclared_types.is_empty());
}

#[test]
fn an_operand_from_a_closed_block_is_found() {
    let mut module = parse("var<private> x: u32;");
    let (x, _) = module.global_variables.iter().next().unwrap();
    let b = Builder::new(&mut module, Function::default());
    let mut inner = None;
    b.if_then(b.value(true), || inner = Some(b.load(b.global(x))));
    b.store(b.global(x), b.add(inner.unwrap(), 1_u32));
    let function = b.finish();
    module.functions.append(function, Span::UNDEFINED);
    says(ir::validate(&module), "out of scope");
}
