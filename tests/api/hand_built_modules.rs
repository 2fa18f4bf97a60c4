//! `Shader::from_module` refuses what naga's validator lets through, and would go wrong later.

use naga_pipeline::{
    Shader,
    naga::{Block, Module, ShaderStage, Statement},
};

use crate::modules::{parse, says};

/// A module whose entry point has an `if`, after `edit` has had its two branches.
fn with_branches(edit: impl FnOnce(&mut Block, &mut Block)) -> Module {
    let mut module = parse(
        "var<private> four: array<u32, 4>;
         @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
             let i = id.x;
             if i < 4 { four[i] = 1; }
         }",
    );
    let branches = module.entry_points[0].function.body.iter_mut().find_map(|each| match each {
        Statement::If { accept, reject, .. } => Some((accept, reject)),
        _ => None,
    });
    let (accept, reject) = branches.unwrap();
    edit(accept, reject);
    module
}

#[test]
fn an_access_cannot_be_taken_out_of_the_branch_that_proves_it_safe() {
    assert!(Shader::from_module(with_branches(|_, _| {})).is_ok());
    let twice = with_branches(|accept, reject| *reject = accept.clone());
    says(Shader::from_module(twice), "evaluated in two places");
    let store_only =
        with_branches(|accept, reject| *reject = Block::from_vec(vec![accept[1].clone()]));
    says(Shader::from_module(store_only), "out of scope");
}

#[test]
fn a_function_cannot_call_itself_or_a_later_one() {
    for callee in 0..2 {
        let mut module = parse("fn first() {} fn second() {}");
        let handles = Vec::from_iter(module.functions.iter().map(|(handle, _)| handle));
        let call = Statement::Call { function: handles[callee], arguments: vec![], result: None };
        module.functions[handles[0]].body = Block::from_vec(vec![call]);
        says(Shader::from_module(module), "`first` calls a function that does not come before it");
    }
}

#[test]
fn a_miss_stage_needs_its_payload() {
    let mut module = parse("@fragment fn main() {}");
    module.entry_points[0].stage = ShaderStage::Miss;
    says(Shader::from_module(module), "no incoming ray payload");
}

#[cfg(feature = "spv-in")]
#[test]
fn what_nagas_own_spirv_reader_gives_is_taken() {
    let source = "struct Out { @builtin(position) at: vec4f, @location(0) uv: vec2f }
        @vertex fn vs(@location(0) at: vec4f) -> Out { return Out(at, at.xy); }";
    let compile = |shader: Shader| {
        let stage = naga_pipeline::SingleStage::new(shader.entry("vs").unwrap());
        stage.to_spirv(&Default::default()).unwrap().stage.code
    };
    let words = compile(Shader::from_wgsl(source).unwrap());
    let reader =
        naga_pipeline::naga::front::spv::Frontend::new(words.into_iter(), &Default::default());
    assert!(!compile(Shader::from_module(reader.parse().unwrap()).unwrap()).is_empty());
}
