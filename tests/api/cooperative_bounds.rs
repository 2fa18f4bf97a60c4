//! A cooperative matrix stays inside its array, or is refused.

use naga_pipeline::{
    MslTarget, Result, Shader, SingleStage, SpirvTarget, passes::robustness::add_bounds_checks,
};

use crate::modules::{parse, refuses, run, says, validate_after, wgsl};

fn kernel(ty: &str, body: &str) -> String {
    format!(
        "enable wgpu_cooperative_matrix;
         struct Holder {{ first: f32, rest: array<f32, 63> }}
         @group(0) @binding(0) var<storage, read_write> data: {ty};
         @group(0) @binding(1) var<storage> counts: array<u32>;
         @compute @workgroup_size(32) fn cs() {{ {body} }}"
    )
}

fn copy_at(place: &str) -> String {
    format!("coopStore(coopLoad<coop_mat8x8<f32, C>>(&{place}, 8u), &{place}, 8u);")
}

fn guarded(ty: &str) -> String {
    let mut module = parse(&kernel(ty, &copy_at("data[0]")));
    run(&mut module, |module| add_bounds_checks(module, &Default::default())).unwrap();
    wgsl(&module)
}

#[test]
fn what_is_no_array_or_too_short_is_refused() {
    for (ty, place, words) in [
        ("f32", "data", "no element of an array"),
        ("Holder", "data.first", "no element of an array"),
        ("array<Holder, 64>", "data[0].first", "no element of an array"),
        ("array<f32, 7>", "data[0]", "shorter than one of its rows"),
    ] {
        let source = kernel(ty, &copy_at(place));
        refuses(&mut parse(&source), "cannot be kept in bounds", |module| {
            add_bounds_checks(module, &Default::default())
        });
        let shader = Shader::from_wgsl(&source).unwrap();
        says(SingleStage::new(shader.entry("cs").unwrap()).to_naga(), words);
    }
}

#[test]
fn a_runtime_sized_array_must_hold_one_run_of_its_own_elements() {
    assert_eq!(guarded("array<f32>").matches("< 8u) { break; }").count(), 2);
    assert_eq!(guarded("array<vec4f>").matches("< 2u) { break; }").count(), 2);
    assert!(!guarded("array<vec4f, 2>").contains("break"));
}

#[test]
fn a_store_comes_after_its_operands() -> Result<()> {
    let body = "let m = coopLoad<coop_mat8x8<f32, C>>(&data[0], 8u); coopStore(m, &data[counts[0] + 1], counts[1]);";
    let module = parse(&kernel("array<f32>", body));
    says(naga_pipeline::ir::validate(&module), "out of scope");
    naga_pipeline::ir::validate(Shader::from_module(module)?.module()).map(drop)
}

#[test]
fn control_flow_stays_uniform_on_every_target() -> Result<()> {
    let body = format!("if counts[arrayLength(&counts) - 1] > 0u {{ {} }}", copy_at("data[0]"));
    let shader = Shader::from_wgsl(&kernel("array<f32>", &body))?;
    let stage = SingleStage::new(shader.entry("cs")?).inspect(&validate_after);
    stage.to_msl(&MslTarget::default())?;
    stage.to_spirv(&SpirvTarget::default())?;
    Shader::from_wgsl(&stage.to_wgsl()?.stage.code).map(drop)
}
