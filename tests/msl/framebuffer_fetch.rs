//! Subpass inputs are read from the color attachments.

use naga_pipeline::{MslTarget, SingleStage};

use crate::{
    argument_buffers::assert_says,
    glsl::glsl,
    host::{Bindings, Stage},
    metal::Values,
};

fn target() -> MslTarget {
    MslTarget { framebuffer_fetch: true, ..MslTarget::default() }
}

#[test]
fn subpass_inputs_are_color_inputs_and_need_no_binding() {
    let shader = glsl(
        "frag",
        "layout(input_attachment_index = 0, binding = 0) uniform subpassInput albedo;
         layout(input_attachment_index = 2, binding = 1) uniform usubpassInput ids[2];
         layout(binding = 2) uniform Pick { int pick; };
         layout(location = 0) out vec4 color;
         vec4 doubled(subpassInput any) { return 2 * subpassLoad(any); }
         void main() { color = doubled(albedo) + vec4(subpassLoad(ids[pick])); }",
    );
    let msl = SingleStage::new(shader.entry("main").unwrap()).to_msl(&target()).unwrap();
    assert_eq!(msl.reflection.input_attachments, []);
    let stage = Stage::new(&msl.stage, &msl.reflection);
    assert!(stage.reflection.resources.iter().map(|each| each.binding).eq([2]));
    let inputs = &stage.reflection.metal.as_ref().unwrap().color_inputs;
    assert!(inputs.iter().map(|each| (each.index, each.binding)).eq([(0, 0), (2, 1)]));

    let lane = Values::default()
        .with("position", [3.5_f32, 4.5, 0.0, 1.0])
        .with("color(0)", [1_f32, 2.0, 3.0, 4.0])
        .with("color(2)", [20_u32; 4])
        .with("color(3)", [30_u32; 4]);
    for (pick, id) in [(0, 20.0), (1, 30.0), (99, 30.0)] {
        let finished = stage.run(&Bindings::default().words(2, [pick]), &[vec![lane.clone()]]);
        let color: [f32; 4] = finished.unwrap().lanes[0].outputs.get("color(0)");
        assert_eq!(color, [2.0, 4.0, 6.0, 8.0].map(|albedo| albedo + id));
    }
}

/// The specification of MSL asks for that, in section 5.2.3.5.
#[test]
fn an_attachment_is_read_as_the_type_that_is_written_to_it() {
    let shader = glsl(
        "frag",
        "layout(input_attachment_index = 0, binding = 0) uniform subpassInput old;
         layout(location = 0) out vec2 pair;
         layout(location = 1) out vec4 copy;
         void main() { copy = subpassLoad(old); pair = copy.yx; }",
    );
    let msl = SingleStage::new(shader.entry("main").unwrap()).to_msl(&target()).unwrap();
    assert!(msl.stage.code.contains("metal::float2 color0 [[color(0)]]"), "{}", msl.stage.code);
    let lane = Values::default().with("position", [0_f32; 4]).with("color(0)", [5_f32, 6.0]);
    let stage = Stage::new(&msl.stage, &msl.reflection);
    let finished = stage.run(&Bindings::default(), &[vec![lane]]).unwrap();
    assert_eq!(finished.lanes[0].outputs.get::<[f32; 2]>("color(0)"), [6.0, 5.0]);
    assert_eq!(finished.lanes[0].outputs.get::<[f32; 4]>("color(1)"), [5.0, 6.0, 0.0, 1.0]);
}

#[test]
fn what_cannot_be_fetched_is_refused() {
    for (index, ty, sample, version, words) in [
        (8, "subpassInput", "", None, "8 color attachments"),
        (0, "usubpassInput", "", None, "another base type than the output"),
        (0, "subpassInputMS", ", 1", None, "is multisampled"),
        (0, "subpassInput", "", Some((2, 2)), "framebuffer fetch needs MSL 2.3"),
    ] {
        let source = format!(
            "layout(input_attachment_index = {index}, binding = 0) uniform {ty} old;
             layout(location = 0) out vec4 color;
             void main() {{ color = vec4(subpassLoad(old{sample})); }}"
        );
        let shader = glsl("frag", &source);
        let msl = SingleStage::new(shader.entry("main").unwrap())
            .to_msl(&MslTarget { version, ..target() });
        assert_says(&msl.unwrap_err(), words);
    }
}
