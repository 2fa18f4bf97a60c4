//! The struct of values that change per draw.

use naga_pipeline::{
    DepthClamp, MslTarget, ParameterPlacement, RenderPipeline, Robustness, Shader,
    naga::ResourceBinding,
    passes::{
        array_lengths::lower_array_lengths,
        parameters::{self, Layout, Placement, Values, declare_parameters},
        robustness::{self, add_bounds_checks},
    },
    reflection::{Role, Slot},
};

use crate::modules::{parse, refuses, says, validate_after};

const LIGHTS: ResourceBinding = ResourceBinding { group: 0, binding: 2 };

fn shader() -> Shader {
    Shader::from_wgsl(
        "struct Lights { count: u32, all: array<vec4f> }
         @group(0) @binding(2) var<storage> lights: Lights;
         var<immediate> place: mat2x2f;
         @vertex fn vs() -> @builtin(position) vec4f { return place[0].xyxy; }
         @fragment fn fs() -> @builtin(frag_depth) f32 { return lights.all[lights.count].x; }",
    )
    .unwrap()
}

fn pipeline(shader: &Shader) -> RenderPipeline<'_> {
    RenderPipeline::new(shader.entry("vs").unwrap())
        .fragment(shader.entry("fs").unwrap())
        .inspect(&validate_after)
}

#[test]
fn they_are_added_only_when_needed() {
    let shader = shader();
    assert_eq!(pipeline(&shader).to_wgsl().unwrap().reflection.parameters, None);
    let unchecked =
        pipeline(&shader).robustness(Robustness::Off).to_msl(&MslTarget::default()).unwrap();
    assert_eq!(unchecked.reflection.parameters, None);

    let msl = pipeline(&shader)
        .to_msl(&MslTarget { sizes_slot: Some(9), ..MslTarget::default() })
        .unwrap();
    let slots = msl.reflection.stages.iter().map(|stage| {
        stage.resources.iter().find(|each| each.role == Role::Parameters).map(|each| each.slot)
    });
    assert_eq!(slots.collect::<Vec<_>>(), [None, Some(Slot::Buffer(9))]);
}

#[test]
fn the_layout_fills_its_bytes_and_needs_every_value() {
    let shader = shader();
    let msl =
        pipeline(&shader).depth_clamp(DepthClamp::Runtime).to_msl(&MslTarget::default()).unwrap();
    let parameters = msl.reflection.parameters.unwrap();
    assert_eq!(parameters.placement, Placement::Uniform { group: 1, binding: 0 });

    let values = Values::default().depth_range(0.75, 0.25);
    let bytes = parameters.layout.bytes(&values.clone().buffer_size(LIGHTS, 48)).unwrap();
    assert_eq!(
        bytes,
        [48_u32.to_le_bytes(), 0.25_f32.to_le_bytes(), 0.75_f32.to_le_bytes()].concat()
    );
    says(parameters.layout.bytes(&values), "`buffer_0_2_size` has no value");
    assert_eq!(parameters.layout.bytes(&values.buffer_size(LIGHTS, 0)).unwrap()[..4], [0; 4]);
}

#[test]
fn as_immediates_they_follow_those_of_either_stage() {
    let shader = shader();
    let at = |offset| {
        pipeline(&shader)
            .depth_clamp(DepthClamp::Runtime)
            .parameters(ParameterPlacement::Immediates { offset })
            .to_naga()
    };
    let reflection = at(None).unwrap().reflection;
    assert_eq!(reflection.parameters.unwrap().placement, Placement::Immediates { offset: 16 });
    assert_eq!(
        reflection.stages.iter().map(|stage| stage.immediates.unwrap().size).collect::<Vec<_>>(),
        [16, 24]
    );

    says(at(Some(18)), "multiple of 4");
    // Only the vertex stage has these bytes, and only the fragment stage reads the parameters.
    says(at(Some(8)), "own 16 bytes");
}

#[test]
fn a_pass_refuses_parameters_that_belong_to_another_module() {
    let mut module = parse(
        "@group(0) @binding(2) var<storage> depths: array<f32>;
         @fragment fn fs() -> @builtin(frag_depth) f32 { return depths[1]; }",
    );
    let mut layout = Layout::default();
    layout.add_buffer_size(LIGHTS, None);
    let placement = Placement::Uniform { group: 1, binding: 0 };
    let config = parameters::Config { name: "parameters", layout: &layout, placement };
    let mut other = module.clone();
    let sizes = &declare_parameters(&mut other, &config).unwrap();

    const WORDS: &str = "is not in the module, or has another type";
    let config = robustness::Config { sizes, ..Default::default() };
    refuses(&mut module, WORDS, |module| add_bounds_checks(module, &config));
    refuses(&mut module, WORDS, |module| lower_array_lengths(module, sizes));
}
