//! A host that follows the reflection reaches each resource of an argument buffer.

use naga_pipeline::{
    ArgumentBuffers, Error, MslTarget, RenderPipeline, Shader, SingleStage,
    naga::ResourceBinding,
    reflection::{Access, Role, Slot},
};

use crate::{
    glsl::glsl,
    host::{Bindings, Stage, bytes},
    metal::{TextureSize, Values},
};

const SPACES: [ArgumentBuffers; 2] = [ArgumentBuffers::Constant, ArgumentBuffers::Device];

fn target(space: ArgumentBuffers) -> MslTarget {
    MslTarget { argument_buffers: Some(space), ..MslTarget::default() }
}

fn texture(width: u32) -> TextureSize {
    TextureSize { extent: [width, 1, 1], layers: 1, levels: 1, samples: 1 }
}

fn main_of(shader: &Shader) -> SingleStage<'_> {
    SingleStage::new(shader.entry("main").unwrap())
}

fn at(group: u32, binding: u32) -> ResourceBinding {
    ResourceBinding { group, binding }
}

const ALL_KINDS: &str = "enable wgpu_binding_array;
    struct Word { value: u32 }
    struct Words { values: array<u32> }
    @group(0) @binding(0) var<storage, read_write> io: array<u32>;
    @group(0) @binding(1) var<uniform> single: Word;
    @group(2) @binding(2) var maps: binding_array<texture_2d<f32>, 3>;
    @group(2) @binding(3) var<uniform> lights: binding_array<Word, 2>;
    @group(2) @binding(4) var<storage> lists: binding_array<Words, 2>;
    @group(2) @binding(5) var samplers: binding_array<sampler, 2>;
    @group(2) @binding(9) var last: texture_2d<f32>;
    fn width(index: u32) -> u32 { return textureDimensions(maps[index]).x; }
    @compute @workgroup_size(1) fn main() {
        let index = io[0];
        io[0] = single.value;
        io[1] = width(index);
        io[2] = lights[index].value;
        io[3] = lists[index].values[index];
        io[4] = textureDimensions(last).x;
        io[5] = u32(textureSampleLevel(last, samplers[index], vec2(6), 0).x);
    }";

fn all_kinds(index: u32) -> Bindings {
    let mut bindings = Bindings::default().words(0, [index; 6]).words(1, [11]);
    bindings.textures.extend([(2, [20, 21, 22].map(texture).into()), (9, vec![texture(90)])]);
    bindings.buffer_arrays.insert(3, vec![bytes([30_u32]), bytes([31_u32])]);
    bindings.buffer_arrays.insert(4, vec![bytes([40_u32]), bytes([41_u32, 42, 43])]);
    bindings
}

#[test]
fn every_kind_of_resource_is_reached_however_it_is_bound() {
    let shader = Shader::from_wgsl(ALL_KINDS).unwrap();
    let in_slots = MslTarget { max_slot_array_length: 3, ..MslTarget::default() };
    let with_gaps = MslTarget {
        argument_ids: [(at(0, 0), 7), (at(2, 9), 1), (at(2, 2), 4)].into(),
        argument_buffer_slots: [(2, 30)].into(),
        ..target(ArgumentBuffers::Constant)
    };
    for target in SPACES.map(target).into_iter().chain([MslTarget::default(), in_slots, with_gaps])
    {
        let kernel = Stage::alone(main_of(&shader), &target);
        let run = |index| kernel.dispatch(&all_kinds(index), 1).unwrap().words(0);
        assert_eq!(run(0), [11, 20, 30, 40, 90, 6]);
        assert_eq!(run(1), [11, 21, 31, 42, 90, 6]);
        assert_eq!(run(u32::MAX), [11, 22, 31, 43, 90, 6], "indices are clamped");
    }
}

#[test]
fn the_reflection_has_ids_offsets_and_residency() {
    let shader = Shader::from_wgsl(ALL_KINDS).unwrap();
    let msl = main_of(&shader).to_msl(&target(ArgumentBuffers::Device)).unwrap();
    let stage = &msl.reflection.stages[0];
    let member = |buffer, id| Slot::Argument { buffer, id, offset: 8 * id };
    let slots =
        |role| stage.resources.iter().filter(move |each| each.role == role).map(|each| each.slot);
    let ids = [(0, 0), (0, 1), (2, 0), (2, 3), (2, 5), (2, 7), (2, 9)];
    assert!(slots(Role::Shader).eq(ids.map(|(buffer, id)| member(buffer, id))));
    assert!(slots(Role::Parameters).eq([Slot::Buffer(1)]));

    let metal = stage.metal.as_ref().unwrap();
    assert!(
        metal.argument_buffers.iter().map(|each| (each.slot, each.size)).eq([(0, 16), (2, 80)])
    );
    let resident: Vec<_> = metal.resident.iter().map(|each| (each.binding, each.usage)).collect();
    let read = [1, 2, 3, 4, 9].map(|binding| (binding, Access::Read));
    assert_eq!(resident, [&[(0, Access::ReadWrite)], &read[..]].concat());
}

#[test]
fn hundreds_of_resources_need_argument_buffers() {
    let (mut declared, mut code) = (String::new(), String::new());
    let mut bindings = Bindings::default().words(0, [0; 200]);
    for index in 0..200 {
        let (buffer, map) = (2 * index + 1, 2 * index + 2);
        declared += &format!(
            "@group(1) @binding({buffer}) var<uniform> b{index}: u32;
             @group(1) @binding({map}) var t{index}: texture_2d<f32>;"
        );
        code += &format!("io[{index}] = b{index} + textureDimensions(t{index}).x;");
        bindings = bindings.words(buffer, [1000 * index]);
        bindings.textures.insert(map, vec![texture(index + 1)]);
    }
    let shader = Shader::from_wgsl(&format!(
        "@group(0) @binding(0) var<storage, read_write> io: array<u32, 200>; {declared}
         @compute @workgroup_size(1) fn main() {{ {code} }}"
    ))
    .unwrap();
    let refusal = main_of(&shader).to_msl(&MslTarget::default()).unwrap_err();
    assert_says(&refusal, "argumentBuffers");

    let kernel = Stage::alone(main_of(&shader), &target(ArgumentBuffers::Device));
    let expected: Vec<u32> = (0..200).map(|index| 1001 * index + 1).collect();
    assert_eq!(kernel.dispatch(&bindings, 1).unwrap().words(0), expected);
}

#[test]
fn stages_that_use_parts_of_a_group_agree_on_its_layout() {
    let shader = Shader::from_wgsl(
        "enable wgpu_binding_array;
         override DETAIL = false;
         @group(0) @binding(0) var heights: binding_array<texture_2d<f32>, 2>;
         @group(0) @binding(1) var detail: texture_2d<f32>;
         @group(0) @binding(2) var<uniform> tint: f32;
         @group(0) @binding(3) var<uniform> scale: f32;
         @vertex fn vs() -> @builtin(position) vec4f {
             return vec4(f32(textureDimensions(heights[1]).x) * scale);
         }
         @fragment fn fs() -> @location(0) f32 {
             if DETAIL { return textureLoad(detail, vec2(0), 0).x; }
             return tint;
         }",
    )
    .unwrap();
    let pipeline =
        RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").unwrap());
    let msl = pipeline.to_msl(&target(ArgumentBuffers::Constant)).unwrap();
    let vertex = Stage::new(&msl.vertex, &msl.reflection);
    let fragment = Stage::new(&msl.fragment.unwrap(), &msl.reflection);
    let [of_vertex, of_fragment] = [&vertex, &fragment]
        .map(|stage| &stage.reflection.metal.as_ref().unwrap().argument_buffers);
    assert_eq!(of_vertex, of_fragment);
    assert!(of_vertex[0].members.iter().map(|member| member.id).eq([0, 2, 3, 4]));

    let mut bindings =
        Bindings::default().words(2, [0.25_f32.to_bits()]).words(3, [2_f32.to_bits()]);
    bindings.textures.insert(0, [3, 5].map(texture).into());
    assert_eq!(vertex.draw(&bindings, [(0, 0)]).unwrap()[0].get::<f32>("position"), 10.0);
    let finished = fragment.run(&bindings, &[vec![Values::default()]]).unwrap();
    assert_eq!(finished.lanes[0].outputs.get::<f32>("color(0)"), 0.25);
}

#[test]
fn a_small_array_takes_consecutive_slots() {
    let shader = glsl(
        "comp",
        "layout(binding = 0) uniform sampler2D maps[2];
         layout(binding = 1) uniform sampler2D last;
         layout(binding = 2) buffer Out { int widths[3]; };
         void main() {
             widths = int[](textureSize(maps[0], 0).x, int(textureLod(maps[1], vec2(7), 0).x), textureSize(last, 0).x);
         }",
    );
    let target = MslTarget { max_slot_array_length: 2, ..MslTarget::default() };
    let kernel = Stage::alone(main_of(&shader), &target);
    let slots = kernel.reflection.resources.iter().map(|each| each.slot);
    assert!(slots.take(4).eq([
        Slot::Texture(0),
        Slot::Texture(2),
        Slot::Buffer(0),
        Slot::Sampler(0)
    ]));
    let mut bindings = Bindings::default().words(2, [0; 3]);
    bindings.textures.extend([(0, [3, 5].map(texture).into()), (1, vec![texture(8)])]);
    assert_eq!(kernel.dispatch(&bindings, 1).unwrap().words(2), [3, 7, 8]);
}

#[test]
fn a_layout_that_cannot_be_is_refused() {
    let shader = Shader::from_wgsl(ALL_KINDS).unwrap();
    let base = || target(ArgumentBuffers::Constant);
    let slots = |slot| MslTarget { argument_buffer_slots: [(2, slot)].into(), ..base() };
    let ids = |id| MslTarget { argument_ids: [(at(2, 9), id)].into(), ..base() };
    for (target, words) in [
        (slots(0), "slot 0, which group 0 has"),
        (slots(31), "slot 31, since Metal has 31"),
        (ids(1), "cannot have id 1, which binding 2 has"),
        (ids(u32::MAX), "does not fit"),
        (MslTarget { sizes_slot: Some(2), ..base() }, "which the argument buffer of group 2 has"),
    ] {
        assert_says(&main_of(&shader).to_msl(&target).unwrap_err(), words);
    }

    let unsized_array = Shader::from_wgsl(&ALL_KINDS.replace("<f32>, 3>", "<f32>>")).unwrap();
    let unchecked = main_of(&unsized_array).robustness(naga_pipeline::Robustness::Off);
    assert_says(&unchecked.to_msl(&base()).unwrap_err(), "an array with no length");
}

#[track_caller]
pub fn assert_says(error: &Error, words: &str) {
    let said = format!("{error} {error:?}");
    assert!(said.contains(words), "{said}");
}
