//! Where Metal differs from Vulkan and WebGPU, the default output makes up for it.

use naga_pipeline::{
    MathMode, MslTarget, RenderPipeline, Robustness, Shader, SingleStage, SpirvTarget,
    reflection::{Access, ResourceKind},
    wgpu_types::MultisampleState,
};

use crate::{
    argument_buffers::assert_says,
    glsl::glsl,
    host::{Bindings, Stage},
    metal::{Fault, Program, Resources, TextureSize, Values},
    writer_faults::stock,
};

const SIZE: TextureSize = TextureSize { extent: [4, 4, 1], layers: 1, levels: 1, samples: 1 };

fn main_of(shader: &Shader) -> SingleStage<'_> {
    SingleStage::new(shader.entry("main").unwrap())
}

fn stage(shader: &Shader) -> Stage {
    Stage::alone(main_of(shader), &MslTarget::default())
}

fn color(stage: &Stage, lane: Values) -> [f32; 4] {
    stage.run(&Bindings::default(), &[vec![lane]]).unwrap().lanes[0].outputs.get("color(0)")
}

#[test]
fn a_texture_is_fenced_between_a_write_and_a_read() {
    let shader = Shader::from_wgsl(
        "@group(0) @binding(0) var image: texture_storage_2d<r32uint, read_write>;
         @group(0) @binding(1) var<storage, read_write> io: u32;
         fn put() { textureStore(image, vec2(io), vec4(7)); }
         @compute @workgroup_size(1) fn main() {
             textureStore(image, vec2(io), vec4(7));
             io = textureLoad(image, vec2(0)).x;
             put();
             io += textureLoad(image, vec2(1)).x;
         }",
    )
    .unwrap();
    let mut bindings = Bindings::default().words(1, [0]);
    bindings.textures.insert(0, vec![SIZE]);
    assert_eq!(stage(&shader).dispatch(&bindings, 1).unwrap().words(1), [2]);

    let resources = Resources {
        buffers: bindings.buffers,
        textures: [(0, SIZE)].into(),
        ..Resources::default()
    };
    let unfenced = Program::compile(&stock(shader.module()).unwrap());
    assert_eq!(unfenced.run(&resources, &[vec![Values::default()]]).err(), Some(Fault::Fence));
}

#[test]
fn a_texture_is_declared_with_the_access_that_is_used() {
    let shader = glsl(
        "comp",
        "layout(binding = 0, r11f_g11f_b10f) uniform image2D written;
         layout(binding = 1, rgba8) uniform image2D source;
         layout(binding = 2, r32f) uniform image2D both;
         void main() {
             imageStore(written, ivec2(1), imageLoad(source, ivec2(2)));
             imageStore(both, ivec2(0), imageLoad(both, ivec2(3)));
         }",
    );
    let kernel = stage(&shader);
    let kinds = [Access::Write, Access::Read, Access::ReadWrite].map(ResourceKind::StorageTexture);
    assert!(kernel.reflection.resources.iter().map(|each| each.kind).eq(kinds));
    for (slot, access) in ["::write>", "::read>", "::read_write>"].into_iter().enumerate() {
        let mut parameters = kernel.program.signature.parameters.iter();
        assert!(
            parameters.any(|it| it.key() == format!("texture({slot})") && it.ty.ends_with(access))
        );
    }
    let bindings =
        Bindings { textures: [0, 1, 2].map(|at| (at, vec![SIZE])).into(), ..Bindings::default() };
    assert_eq!(kernel.dispatch(&bindings, 1).unwrap().lanes[0].texels.len(), 4);
}

#[test]
fn a_kill_ends_the_invocation_from_any_depth() {
    let shader = glsl(
        "frag",
        "layout(location = 0) flat in uint when;
         layout(location = 0) out vec4 color;
         layout(binding = 0) buffer Log { uint steps; };
         uint test(uint step) { steps = step; if (when == step) discard; return 1; }
         void nested(uint step) { test(step); steps = 99; }
         void main() {
             nested(1);
             for (uint i = 0; i < 2; i += test(3)) test(2);
             for (steps = 4; ; steps++) { if (when == 4) discard; if (steps == 5) break; }
             color = vec4(1);
         }",
    );
    let compiled = main_of(&shader).to_naga().unwrap();
    let for_wgpu = Program::compile(&stock(&compiled.stage.code).unwrap());
    let resources = Resources { buffers: [(0, vec![0; 4])].into(), ..Resources::default() };
    for program in [stage(&shader).program, for_wgpu] {
        for when in 1..=5_u32 {
            let lane = Values::default().with("user(loc0)", when);
            let finished = program.run(&resources, &[vec![lane]]).unwrap();
            assert_eq!((finished.words(0), finished.lanes[0].discarded), (vec![when], when < 5));
        }
    }
}

/// Sample 1 of four, at positions that are not the standard ones.
fn sample_1() -> Values {
    Values::default()
        .with("sample_id", 1_u32)
        .with("sample_mask", 0b0110_u32)
        .with("position", [10.5_f32, 20.5, 0.0, 1.0])
        .with("sample_count", 4_u32)
        .with("sample_positions", [0.25_f32, 0.25, 0.75, 0.125, 0.25, 0.75, 0.75, 0.75])
}

#[test]
fn per_sample_shading_has_the_samples_position_and_bit() {
    let source = |last| {
        format!(
            "layout(location = 0) out vec4 color;
             void main() {{ color = vec4(gl_FragCoord.xy, gl_SampleMaskIn[0], {last}); }}"
        )
    };
    let per_sample = glsl("frag", &source("gl_SampleID"));
    assert_eq!(color(&stage(&per_sample), sample_1()), [10.75, 20.125, 2.0, 1.0]);
    assert_eq!(color(&stage(&glsl("frag", &source("0"))), sample_1()), [10.5, 20.5, 6.0, 0.0]);

    // naga's IR cannot ask the device, and takes the standard positions.
    let four = MultisampleState { count: 4, ..MultisampleState::default() };
    let module = main_of(&per_sample).multisample(four).to_naga().unwrap().stage.code;
    let finished =
        Program::compile(&stock(&module).unwrap()).run(&Resources::default(), &[vec![sample_1()]]);
    let color: [f32; 4] = finished.unwrap().lanes[0].outputs.get("color(0)");
    assert_eq!(color, [10.875, 20.375, 2.0, 1.0]);
}

#[test]
fn with_no_sample_count_the_device_is_asked_or_else_the_user() {
    let position = glsl(
        "frag",
        "layout(location = 0) out vec4 color;
         void main() { color = vec4(gl_SamplePosition, 0, 0); }",
    );
    assert_eq!(color(&stage(&position), sample_1()), [0.75, 0.125, 0.0, 0.0]);
    assert_says(&main_of(&position).to_wgsl().unwrap_err(), "sample count");

    let interpolation = glsl(
        "frag",
        "layout(location = 0) noperspective in vec2 at;
         layout(location = 0) out vec4 color;
         void main() { color = vec4(interpolateAtSample(at, 2), interpolateAtCentroid(at)); }",
    );
    let spirv = main_of(&interpolation).to_spirv(&SpirvTarget::default());
    assert_says(&spirv.unwrap_err(), "sample count");
    let stage = stage(&interpolation);
    for (mask, centroid) in [(0b0110_u32, [0.75, 0.125]), (0b1111, [0.5, 0.5])] {
        let quad = [[0.5_f32, 0.5], [1.5, 0.5], [0.5, 1.5], [1.5, 1.5]]
            .map(|at| sample_1().with("user(loc0)", at).with("sample_mask", mask));
        let finished = stage.run(&Bindings::default(), &[quad.into()]).unwrap();
        assert_eq!(
            finished.lanes[0].outputs.get::<[[f32; 2]; 2]>("color(0)"),
            [[0.25, 0.75], centroid]
        );
    }
}

#[test]
fn the_layer_and_the_viewport_pass_between_the_stages() {
    let vertex = glsl(
        "vert",
        "#extension GL_ARB_shader_viewport_layer_array : require
         void main() { gl_Position = vec4(0); gl_Layer = gl_InstanceIndex; gl_ViewportIndex = 3; }",
    );
    let fragment = glsl(
        "frag",
        "layout(location = 0) out vec4 color;
         void main() { color = vec4(gl_Layer, gl_ViewportIndex, 0, 0); }",
    );
    let (vertex, fragment) = Stage::both(
        RenderPipeline::new(vertex.entry("main").unwrap())
            .fragment(fragment.entry("main").unwrap()),
    );
    let outputs = vertex.draw(&Bindings::default(), [(0, 5)]).unwrap().remove(0);
    assert_eq!(outputs.get::<u32>("render_target_array_index"), 5);
    assert_eq!(color(&fragment, outputs), [5.0, 3.0, 0.0, 0.0]);
}

#[test]
fn a_kernel_declares_any_number_of_workgroup_variables_itself() {
    let each = |line: fn(u32) -> String| (0..40).map(line).collect::<String>();
    let wgsl = format!(
        "@group(0) @binding(0) var<storage, read_write> sum: u32; {}
         @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) lane: u32) {{
             if lane == 1 {{ {} }}
             workgroupBarrier();
             if lane == 0 {{ {} }}
         }}",
        each(|at| format!("var<workgroup> w{at}: u32;")),
        each(|at| format!("w{at} += {at};")),
        each(|at| format!("sum += w{at};")),
    );
    let kernel = Stage::kernel(&wgsl, Robustness::On);
    assert_eq!(kernel.dispatch(&Bindings::default().words(0, [0]), 1).unwrap().words(0), [780]);
    assert_eq!(kernel.reflection.workgroup_memory, [], "the host has no length to set");
    assert_eq!(kernel.reflection.metal.unwrap().static_threadgroup_memory, 40 * 16);
}

#[test]
fn the_math_mode_is_in_the_code_and_in_the_reflection() {
    let shader = Shader::from_wgsl("@compute @workgroup_size(1) fn main() {}").unwrap();
    for (math_mode, version, second_line, is_set) in [
        (MathMode::Relaxed, (2, 4), "#if __METAL_VERSION__ >= 320", false),
        (MathMode::Relaxed, (3, 2), "#pragma METAL fp math_mode(relaxed)", true),
        (MathMode::Safe, (3, 2), "#pragma METAL fp math_mode(safe)", true),
        (MathMode::Fast, (3, 2), "#include <metal_stdlib>", false),
    ] {
        let target = MslTarget { math_mode, version: Some(version), ..MslTarget::default() };
        let msl = main_of(&shader).to_msl(&target).unwrap();
        assert_eq!(msl.stage.code.lines().nth(1), Some(second_line));
        let metal = msl.reflection.stages[0].metal.as_ref().unwrap();
        assert_eq!((metal.math_mode, metal.sets_math_mode), (math_mode, is_set));
    }
}

#[test]
fn the_min_size_is_that_of_the_declared_type() {
    let wgsl = "struct List { count: u32, items: array<vec3f> }
        @group(0) @binding(0) var<storage, read_write> list: List;
        @group(0) @binding(1) var<uniform> direction: vec3f;
        @compute @workgroup_size(1) fn main() { list.items[list.count] = direction; }";
    let msl = main_of(&Shader::from_wgsl(wgsl).unwrap()).to_msl(&MslTarget::default()).unwrap();
    let sizes = msl.reflection.stages[0].resources.iter().map(|each| each.min_size.unwrap());
    let asserts = sizes
        .zip(["List", "metal::float3"])
        .map(|(size, ty)| format!("static_assert(sizeof({ty}) == {size}, \"\");\n"));
    crate::metal::check(&(msl.stage.code + &asserts.collect::<String>())).unwrap();
}

#[test]
fn the_entry_point_avoids_every_name_of_the_shader() {
    let shader = Shader::from_wgsl(
        "struct vertexInput { @location(0) a: f32 }
         struct vertex_Output { @location(1) a: f32, @builtin(vertex_index) vertex_id: u32 }
         struct vertex_ { returned: f32 }
         var<private> varyings = vertex_(1);
         var<private> vertex_id = 2.0;
         @vertex fn vertex(returned: vertexInput, group0: vertex_Output) -> @builtin(position) vec4f {
             vertex_id += f32(group0.vertex_id);
             varyings.returned += returned.a;
             return vec4(varyings.returned, vertex_id, returned.a, group0.a);
         }",
    )
    .unwrap();
    let stage =
        Stage::alone(SingleStage::new(shader.entry("vertex").unwrap()), &MslTarget::default());
    let lane = Values::default()
        .with("attribute(0)", 3_f32)
        .with("attribute(1)", 4_f32)
        .with("vertex_id", 5_u32);
    let finished = stage.run(&Bindings::default(), &[vec![lane]]).unwrap();
    assert_eq!(finished.lanes[0].outputs.get::<[f32; 4]>("position"), [4.0, 7.0, 3.0, 4.0]);
}
