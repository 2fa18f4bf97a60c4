//! WGSL output reads back as what it was written from, where that of naga alone does not.

use std::{panic::catch_unwind, thread};

use naga_pipeline::{
    DepthClamp, ErrorKind, ParameterPlacement, Shader, SingleStage, WgslTarget,
    ir::{self, types, walk},
    naga::{
        self, AddressSpace, Barrier, Expression, Handle, Literal, MathFunction, Module,
        RelationalFunction, SampleLevel, Statement, Type, TypeInner,
        back::wgsl,
        valid::{Capabilities, ValidationFlags, Validator},
    },
};
use pretty_assertions::assert_eq;

use crate::modules::{kernel, parse, says};

fn our_text(module: &Module) -> String {
    let shader = Shader::from_module(module.clone()).unwrap();
    SingleStage::new(shader.find_entry(None, None).unwrap()).to_wgsl().unwrap().stage.code
}

#[track_caller]
fn read(text: &str) -> Module {
    let module = parse(text);
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(&module).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    module
}

/// What naga alone writes, if it does.
fn stock_text(module: &Module) -> Option<String> {
    let info = ir::validate(module).unwrap();
    catch_unwind(|| wgsl::write_string(module, &info, wgsl::WriterFlags::empty())).ok()?.ok()
}

/// Our text, which reads back, where naga's does not.
#[track_caller]
fn fixed(module: &Module) -> String {
    let stock = stock_text(module).and_then(|text| naga::front::wgsl::parse_str(&text).ok());
    assert!(
        stock.is_none_or(|read| ir::validate(&read).is_err()),
        "naga has fixed this: delete the workaround"
    );
    let text = our_text(module);
    read(&text);
    text
}

/// For what only another front end can make.
fn edit_expressions(mut module: Module, edit: impl Fn(&mut Expression)) -> Module {
    let expressions = &mut module.entry_points[0].function.expressions;
    expressions.iter_mut().for_each(|(_, expression)| edit(expression));
    module
}

/// The size of the first global, each stride in it, and the offset of each member but padding.
fn layout(module: &Module) -> Vec<String> {
    fn describe(module: &Module, ty: Handle<Type>, at: u32, lines: &mut Vec<String>) {
        match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => members
                .iter()
                .filter(|each| !each.name.as_ref().unwrap().starts_with("padding"))
                .for_each(|each| describe(module, each.ty, at + each.offset, lines)),
            &TypeInner::Array { base, stride, .. } => {
                lines.push(format!("stride {stride}"));
                describe(module, base, at, lines);
            }
            _ => lines.push(format!("at {at}")),
        }
    }
    let ty = module.global_variables.iter().next().unwrap().1.ty;
    let mut lines = vec![format!("size {}", types::size_of(module, ty))];
    describe(module, ty, 0, &mut lines);
    lines
}

#[test]
fn members_keep_their_offsets() {
    let module = kernel(
        "struct Block { first: f32, @align(64) second: f32, @size(32) third: f32, last: f32 }
         @group(0) @binding(0) var<storage, read_write> block: Block;",
        "block.last = block.first + block.second + block.third;",
    );
    let expected = ["size 128", "at 0", "at 64", "at 68", "at 100"];
    assert_eq!(layout(&read(&our_text(&module))), expected);
    assert_ne!(layout(&read(&stock_text(&module).unwrap())), expected, "naga has fixed this");
}

#[test]
fn every_kind_of_gap_is_kept_in_every_kind_of_buffer() {
    let anywhere = [
        "@size(100000) a: f32, b: f32",
        "@size(6) a: f16, @size(70) b: f16, c: f16",
        "a: f16, @align(8) b: vec2h, @size(20) c: vec3f",
        "@size(16) a: Small, b: f32",
        "@size(48) a: Small, @align(32) b: Wide, @size(40) c: Small",
        "a: f32, @align(256) b: mat2x2f",
    ];
    let arrays = ["a: f32, @align(64) b: array<Wide, 3>", "@size(200) a: array<array<Wide, 2>, 2>"];
    for (space, lists) in [
        ("@group(0) @binding(0) var<uniform>", [&anywhere[..], &arrays].concat()),
        ("@group(0) @binding(0) var<storage>", [&anywhere[..], &arrays].concat()),
        ("var<immediate>", anywhere.to_vec()),
    ] {
        for members in lists {
            let module = kernel(
                &format!(
                    "enable f16; struct Small {{ x: f32 }} struct Wide {{ @size(32) x: f32 }}
                     struct Data {{ {members} }} {space} data: Data;"
                ),
                "var copy = data;",
            );
            assert_eq!(layout(&read(&our_text(&module))), layout(&module), "{space} {members}");
        }
    }
}

#[test]
fn arrays_keep_a_stride_that_wgsl_would_not_give_them() {
    let mut module = kernel(
        "@group(0) @binding(0) var<storage, read_write> data: array<f32, 20>;",
        "var copy = data; copy[i] = data[1]; data = copy;",
    );
    let ty = module.global_variables.iter().next().unwrap().1.ty;
    let TypeInner::Array { base, size, .. } = module.types[ty].inner else { panic!() };
    types::reshape(&mut module, ty, TypeInner::Array { base, size, stride: 16 });
    assert_eq!(layout(&read(&our_text(&module))), ["size 320", "stride 16", "at 0"]);
}

#[test]
fn runtime_parameters_keep_their_offset_in_the_immediates() {
    let shader =
        Shader::from_wgsl("@fragment fn fs() -> @builtin(frag_depth) f32 { return 2; }").unwrap();
    let compiled = SingleStage::new(shader.entry("fs").unwrap())
        .depth_clamp(DepthClamp::Runtime)
        .parameters(ParameterPlacement::Immediates { offset: Some(72) })
        .to_wgsl()
        .unwrap();
    let module = read(&compiled.stage.code);
    assert_eq!(module.global_variables.iter().next().unwrap().1.space, AddressSpace::Immediate);
    assert_eq!(layout(&module), ["size 80", "at 0", "at 72", "at 76"]);
}

#[test]
fn the_results_of_builtins_can_be_variables() {
    for body in [
        "var parts = modf(f32(i)); parts = modf(2.5f);",
        "var parts = array(frexp(vec2(f32(i))));",
        "var outcome = atomicCompareExchangeWeak(&count, 1u, i);",
    ] {
        fixed(&kernel("var<workgroup> count: atomic<u32>;", body));
    }
}

#[test]
fn f16_is_enabled_for_a_literal() {
    let mut module = kernel("enable f16; var<private> x: f32;", "x = f32(f16(i) * 2h);");
    module = ir::extract(&module, &module.entry_points[0]);
    assert!(fixed(&module).starts_with("enable f16;"));
}

#[test]
fn cooperative_matrices_are_enabled_for_a_load() {
    fixed(&kernel(
        "enable wgpu_cooperative_matrix; var<workgroup> data: array<f32, 64>;",
        "coopStore(coopLoad<coop_mat8x8<f32, C>>(&data[0], 8u), &data[0], 8u);",
    ));
}

#[test]
fn an_overflow_through_a_let_does_not_become_a_constant_error() {
    for body in [
        "let big = 3e38f; x = big * big;",
        "let negative = -1.0; x = sqrt(negative);",
        "let big = 1e9; x = f32(f16(big));",
    ] {
        fixed(&kernel("enable f16; var<private> x: f32;", body));
    }
}

#[test]
fn infinity_is_made_at_run_time() {
    let mut module = kernel(
        "enable f16; const FAR = vec2(1h, 7h); var<private> nearest = array(FAR, FAR);",
        "var own = 7h; nearest[i] = FAR * own * 7h;",
    );
    let to_infinity = |expression: &mut Expression| match expression {
        Expression::Literal(Literal::F16(value)) if value.to_f32() == 7.0 => {
            *value = half::f16::INFINITY
        }
        _ => {}
    };
    module.global_expressions.iter_mut().for_each(|(_, each)| to_infinity(each));
    let text = fixed(&edit_expressions(module, to_infinity));
    assert!(text.contains("bitcast<f32>(bits)") && text.contains("nearest = array"), "{text}");
}

#[test]
fn operations_that_only_spirv_has_are_spelt_out() {
    let of_vectors = |body| kernel("var<private> v: vec2f; var<private> w: vec2<bool>;", body);
    for fun in [RelationalFunction::IsNan, RelationalFunction::IsInf] {
        fixed(&edit_expressions(of_vectors("w = vec2<bool>(-v);"), |expression| {
            if let Expression::Unary { expr, .. } = *expression {
                *expression = Expression::Relational { fun, argument: expr };
            }
        }));
    }
    fixed(&edit_expressions(of_vectors("_ = max(v, v);"), |expression| {
        if let Expression::Math { fun, .. } = expression {
            *fun = MathFunction::Outer;
        }
    }));

    let depth = kernel(
        "@group(0) @binding(0) var t: texture_depth_2d; @group(0) @binding(1) var s: sampler;",
        "_ = textureSampleLevel(t, s, vec2f(), 1);",
    );
    fixed(&edit_expressions(depth, |expression| {
        if let Expression::ImageSample { level, .. } = expression {
            *level = SampleLevel::Zero;
        }
    }));
}

#[test]
fn a_barrier_that_only_waits_is_kept() {
    let mut module = kernel("", "workgroupBarrier();");
    walk::statements_mut(&mut module.entry_points[0].function.body, |statement| {
        if let Statement::ControlBarrier(memory) = statement {
            *memory = Barrier::empty();
        }
    });
    assert!(!stock_text(&module).unwrap().contains("Barrier"), "naga has fixed this");
    assert!(our_text(&module).contains("workgroupBarrier();"));
}

#[test]
fn a_long_sum_does_not_nest_too_deep() {
    let check = || fixed(&kernel("var<private> n: u32;", &format!("n = i{};", " + i".repeat(220))));
    // naga alone recurses once per term.
    thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn attributes_and_filters_survive() {
    let module = parse(
        "diagnostic(off, derivative_uniformity);
         @fragment @early_depth_test(less_equal) fn fs(@location(0) x: f32) -> @location(0) f32 {
             if x > 0 { return dpdx(x); }
             return x;
         }",
    );
    let stock = stock_text(&module).unwrap();
    assert!(
        !stock.contains("early_depth_test") && !stock.contains("diagnostic"),
        "naga has fixed this"
    );
    let ours = read(&our_text(&module));
    assert_eq!(ours.entry_points[0].early_depth_test, module.entry_points[0].early_depth_test);
    assert!(ours.diagnostic_filter_leaf.is_some());
}

#[test]
fn the_entry_point_is_reported_by_its_new_name() {
    for (name, expected) in [("main", "main"), ("pass2", "pass2_"), ("größe", "gr_u00f6_u00df_e")]
    {
        let shader = Shader::from_wgsl(&format!("@fragment fn {name}() {{}}")).unwrap();
        let compiled = SingleStage::new(shader.entry(name).unwrap()).to_wgsl().unwrap();
        assert_eq!(read(&compiled.stage.code).entry_points[0].name, expected);
        assert_eq!(compiled.stage.entry_point, expected);
        assert_eq!(compiled.reflection.stages[0].entry_point, expected);
    }
}

#[test]
fn a_payload_that_is_renamed_is_still_found() {
    fixed(&parse(
        "enable wgpu_mesh_shader;
         var<task_payload> data0: u32;
         @task @payload(data0) @workgroup_size(1) fn ts() -> @builtin(mesh_task_size) vec3u {
             data0 = 1;
             return vec3u(1);
         }",
    ));
}

#[test]
fn the_largest_floats_are_spelt_in_range() {
    let rounded_up = "340282350000000000000000000000000000000f";
    let module = kernel(
        &format!(
            "enable f16; enable wgpu_f64; const LOWEST = -0x1.fffffep127f;
             var<private> x{rounded_up}: vec2f; var<private> h: f16; var<private> d: f64;"
        ),
        &format!(
            "x{rounded_up} *= vec2(0x1.fffffep127f, f32(i)) * LOWEST;
             h *= 65504h; d *= 1.7976931348623157e308lf;"
        ),
    );
    assert!(
        stock_text(&module).unwrap().contains(&format!("({rounded_up}")),
        "naga has fixed this"
    );
    let text = our_text(&module);
    for kept in ["(3.4028234e38f", "-3.4028234e38f", "65504h", "1.7976931348623157e308lf"] {
        assert!(text.contains(kept), "no `{kept}` in {text}");
    }
    assert_eq!(text.matches(rounded_up).count(), text.matches(&format!("x{rounded_up}")).count());
    let largest = Expression::Literal(Literal::F32(f32::MAX));
    assert!(ir::expressions(&read(&text)).any(|each| *each == largest));
}

#[test]
fn a_resource_that_is_only_mentioned_stays_statically_used() {
    let source = "
        @group(0) @binding(0) var<storage> spare: array<u32>;
        @group(0) @binding(1) var<uniform> tint: vec4f;
        @group(0) @binding(2) var picture: texture_2d<f32>;
        @group(0) @binding(3) var nearest: sampler;
        @group(0) @binding(4) var<storage, read_write> done: u32;
        @group(0) @binding(5) var<storage> unmentioned: u32;
        fn mention() { _ = nearest; let p = &tint; }
        @compute @workgroup_size(1) fn main() {
            _ = &spare; _ = picture; _ = &done; mention(); done = 1u;
        }";
    assert!(!stock_text(&parse(source)).unwrap().contains("&spare"), "naga has fixed this");
    let text = our_text(&parse(source));
    let module = read(&text);
    let info = ir::validate(&module).unwrap();
    let used = module.global_variables.iter().filter_map(|(handle, variable)| {
        variable.name.as_deref().filter(|_| !info.get_entry_point(0)[handle].is_empty())
    });
    assert_eq!(Vec::from_iter(used), ["spare", "tint", "picture", "nearest", "done"]);
    assert!(!text.contains("&done"), "{text}");
}

fn browser_text(module: Module) -> naga_pipeline::Result<String> {
    let shader = Shader::from_module(module).unwrap();
    let stage = SingleStage::new(shader.find_entry(None, None).unwrap());
    Ok(stage.to_wgsl_with(&WgslTarget { for_browser: true })?.stage.code)
}

#[test]
fn only_text_for_a_browser_enables_subgroups() {
    let module = kernel("var<private> n: u32;", "if i > 0 { n = subgroupBallot().x; }");
    let for_wgpu = our_text(&module);
    read(&for_wgpu);
    assert!(for_wgpu.contains("subgroupBallot(true)"), "{for_wgpu}");
    let directives = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n\n";
    assert_eq!(browser_text(module).unwrap(), format!("{directives}{for_wgpu}"));

    let builtin = "@compute @workgroup_size(1) fn cs(@builtin(subgroup_size) size: u32) {}";
    assert!(browser_text(parse(builtin)).unwrap().starts_with("enable subgroups;"));
    let plain = kernel("var<private> n: u32;", "n = i;");
    assert_eq!(browser_text(plain.clone()).unwrap(), our_text(&plain));
}

#[test]
fn text_for_a_browser_has_none_of_wgpus_extensions() {
    for module in [kernel("var<private> n: u64;", "n += 1;"), kernel("", "subgroupBarrier();")] {
        let error = says(browser_text(module), "browsers do not have");
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }
}
