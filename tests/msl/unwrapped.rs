//! An entry point that no pass changes keeps the structs that it was given.

use naga_pipeline::{
    Compiled, MslTarget, Shader, SingleStage, wgpu_types::PrimitiveTopology::PointList,
};

use crate::{
    host::{Bindings, Stage},
    metal::Values,
    modules::validate_after,
};

fn compile(wgsl: &str) -> Compiled<String> {
    let shader = Shader::from_wgsl(wgsl).unwrap();
    let stage = SingleStage::new(shader.entry("main").unwrap()).inspect(&validate_after);
    stage.to_msl(&MslTarget::default()).unwrap()
}

/// `Both` has a packed member and gaps. `Odd` has the buffer's types replaced by padded ones.
const SHARED: &str = "
    enable f16;
    struct Both {
        @location(3) normal: vec3f,
        @location(1) @size(52) fog: f32,
        @builtin(position) position: vec4f,
    }
    struct Odd { @size(14) a: vec3f, b: f16, both: Both }
    @group(0) @binding(0) var<storage, read_write> kept: Odd;
    struct Out { @builtin(frag_depth) depth: f32, @location(1) b: vec3f, @location(0) a: f32 }
    @fragment fn main(@builtin(front_facing) normal: bool, in: Both) -> Out {
        kept.both = in;
        if normal { return Out(in.position.z, in.normal, in.fog); }
        return Out();
    }";

#[test]
fn structs_in_any_order_and_layout_need_no_wrapper() {
    let msl = compile(SHARED);
    assert!(!msl.stage.code.contains("main_inner"));
    let stage = Stage::new(&msl.stage, &msl.reflection);
    let inputs = Values::default()
        .with("user(loc3)", [1_f32, 2., 3.])
        .with("user(loc1)", 4_f32)
        .with("position", [5_f32, 6., 0.5, 8.])
        .with("front_facing", 1_u8);
    let finished = stage.run(&Bindings::default().words(0, [0; 24]), &[vec![inputs]]).unwrap();
    let outputs = &finished.lanes[0].outputs;
    assert_eq!(outputs.get::<f32>("color(0)"), 4.);
    assert_eq!(outputs.get::<[f32; 3]>("color(1)"), [1., 2., 3.]);
    assert_eq!(outputs.get::<f32>("depth(any)"), 0.5);
    let kept: Vec<f32> = finished.words(0).into_iter().map(f32::from_bits).collect();
    assert_eq!((&kept[4..8], &kept[20..24]), (&[1., 2., 3., 4.][..], &[5., 6., 0.5, 8.][..]));
}

#[test]
fn the_reflection_is_sorted_all_the_same() {
    let shader = Shader::from_wgsl(SHARED).unwrap();
    let stage = SingleStage::new(shader.entry("main").unwrap());
    let unwrapped = stage.to_msl(&MslTarget::default()).unwrap().reflection.stages.remove(0);
    let wrapped = stage.to_wgsl().unwrap().reflection.stages.remove(0);
    let names: Vec<_> = unwrapped.outputs.iter().map(|each| &each.name).collect();
    assert_eq!(names, ["a", "b", "depth"]);
    assert_eq!((unwrapped.inputs, unwrapped.outputs), (wrapped.inputs, wrapped.outputs));
}

#[test]
fn barycentric_and_per_vertex_members_are_read() {
    let barycentric = "struct In { @builtin(barycentric) at: vec3f }
        @fragment fn main(in: In) -> @location(0) vec3f { return in.at; }";
    let inputs = Values::default().with("barycentric_coord", [0.5_f32, 0.25, 0.25]);
    let msl = compile(barycentric);
    let stage = Stage::new(&msl.stage, &msl.reflection);
    let finished = stage.run(&Bindings::default(), &[vec![inputs]]).unwrap();
    assert_eq!(finished.lanes[0].outputs.get::<[f32; 3]>("color(0)"), [0.5, 0.25, 0.25]);

    let per_vertex = compile(
        "enable wgpu_per_vertex;
        struct In { @location(0) @interpolate(per_vertex) heights: array<f32, 3> }
        @fragment fn main(in: In) -> @location(0) f32 { return in.heights[1]; }",
    );
    assert!(per_vertex.stage.code.contains("varyings.heights.get("), "{}", per_vertex.stage.code);
}

#[test]
fn a_wrapper_that_a_pass_adds_gets_no_name_of_metals() {
    let wgsl = "@vertex fn METAL() -> @builtin(position) vec4f { return vec4f(); }";
    let shader = Shader::from_wgsl(wgsl).unwrap();
    let stage = SingleStage::new(shader.entry("METAL").unwrap()).topology(PointList);
    let code = stage.to_msl(&MslTarget::default()).unwrap().stage.code;
    assert!(code.contains(" user_METAL_inner(") && !code.contains(" METAL_"), "{code}");
}
