//! What users' passes compute, on every target.

#[path = "../../examples/custom_pass.rs"]
#[expect(dead_code, reason = "its `main`")]
mod example;

use naga_pipeline::{
    ClipMode, ComputePipeline, MslTarget, ParameterPlacement, RenderPipeline, Result, Shader,
    SpirvTarget, Stage, State,
    ir::{self, Builder, Global, Value, types},
    naga::{
        BuiltIn, Expression, MathFunction, Sampling, Scalar, ShaderStage, StorageAccess, TypeInner,
    },
    passes::parameters::Values,
    stage::{Leaf, LeafType, Port},
    wgpu::RenderDescriptor,
};

use self::example::pixel_history;
use crate::{
    glslang,
    gpu::{self, Binding, Dispatch, Gpu},
    host::{self, Bindings},
    quad::{self, Buffers, CORNER, PARAMETERS, stages},
};

/// The bindings of the first two buffers that passes add.
const FIRST: u32 = PARAMETERS.binding + 1;
const SECOND: u32 = FIRST + 1;

const FRAGMENT: &str = "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(floor(at.xy), 2, 1);
}";

fn add_words(stage: &mut Stage, name: &str, access: StorageAccess) -> Global {
    stage.add_buffer(name, access, |module| types::array_of(module, TypeInner::Scalar(Scalar::U32)))
}

/// Watches the pixel (`x`, 1), and returns the count and the one colour that there is room for.
fn history(pipeline: RenderPipeline<'_>, x: u32, count: u32) -> (u32, [f32; 4]) {
    let buffers = Buffers::from([(FIRST, vec![count]), (SECOND, vec![0; 4])]);
    let values = Values::default().pass("x", x).pass("y", 1);
    let drawn = quad::draw(pipeline.pass("history", pixel_history), &buffers, &values);
    (drawn.buffers[&FIRST][0], [0, 1, 2, 3].map(|at| f32::from_bits(drawn.buffers[&SECOND][at])))
}

#[test]
fn the_example_records_a_pixel() {
    let shader = quad::shader(FRAGMENT);
    assert_eq!(history(stages(&shader), 1, 0), (1, [1.0, 1.0, 2.0, 1.0]));
    let immediates = stages(&shader).parameters(ParameterPlacement::Immediates { offset: None });
    assert_eq!(history(immediates, 0, 0), (1, [0.0, 1.0, 2.0, 1.0]));
}

#[test]
fn a_pass_gets_bounds_checks() {
    let shader = quad::shader(FRAGMENT);
    assert_eq!(history(stages(&shader), 1, 1000), (1001, [1.0, 1.0, 2.0, 1.0]));
}

#[test]
fn a_pass_works_on_spirv() {
    let source = "layout(location = 0) out vec4 color;
        void main() { color = vec4(floor(gl_FragCoord.xy), 3, 1); }";
    let (wgsl, spirv) =
        (quad::shader(""), Shader::from_spirv(&glslang::compile("frag", source)).unwrap());
    let pipeline =
        RenderPipeline::new(wgsl.entry("vs").unwrap()).fragment(spirv.entry("main").unwrap());
    assert_eq!(history(pipeline, 1, 0), (1, [1.0, 1.0, 3.0, 1.0]));
}

#[test]
fn a_pass_writes_nothing_for_a_clipped_or_discarded_fragment() {
    let clipping = Shader::from_wgsl(&format!(
        "enable clip_distances; {CORNER} {FRAGMENT}
         struct Out {{ @builtin(position) at: vec4f, @builtin(clip_distances) d: array<f32, 1> }}
         @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{
            return Out(corner(i), array(array(-1.0, 1.0, -0.8)[i]));
         }}"
    ))
    .unwrap();
    let discarding = quad::shader(
        "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            if at.x < 1 { discard; }
            return vec4f(1, 1, dpdx(2 * at.x), 1);
         }",
    );
    for pipeline in [stages(&clipping).clip(ClipMode::Emulate), stages(&discarding)] {
        assert_eq!(history(pipeline.clone(), 0, 0), (0, [0.0; 4]));
        assert_eq!(history(pipeline, 1, 0), (1, [1.0, 1.0, 2.0, 1.0]));
    }
}

#[test]
fn a_pass_changes_the_shaders_code() {
    struct RoundUp;
    impl ir::Rules for RoundUp {
        fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
            match expression {
                Expression::Math { fun: MathFunction::Floor, arg, .. } => {
                    b.math(MathFunction::Ceil, arg, &[])
                }
                other => b.append(other),
            }
        }
    }
    let shader = quad::shader(FRAGMENT);
    let pipeline = stages(&shader).pass("round_up", |stage| {
        stage.edit_module(|module| ir::rewrite_where(module, |_, _| true, &mut RoundUp))
    });
    let drawn = quad::draw(pipeline, &Buffers::new(), &Values::default());
    assert_eq!(drawn.colors[1], [2.0, 1.0, 2.0, 1.0]);
}

/// The vertex stage passes on `table[0] * scale`, and the fragment stage adds `table[1] * scale`.
fn share(stage: &mut Stage) -> Result<()> {
    let (kind, scale) = (stage.kind(), stage.add_parameter("scale"));
    let table = add_words(stage, "table", StorageAccess::LOAD);
    let ty = LeafType::scalar(Scalar::U32);
    let varying = Leaf::varying("passed".to_owned(), ty, 3, Sampling::Center);
    stage.edit(|b, wrapper| {
        let entry = b.load(b.field(b.global(table), (kind == ShaderStage::Fragment).into()));
        let own = b.to_u32(b.multiply(b.to_f32(entry), scale.load(b, Scalar::F32)));
        if kind == ShaderStage::Vertex {
            return wrapper.run_shader(b).set(varying, own);
        }
        let sum = b.to_f32(b.add(wrapper.input(b, &varying), own));
        let outputs = wrapper.run_shader(b);
        let color = outputs.get(Port::location(0)).unwrap();
        outputs.replace(Port::location(0), b.multiply(color, sum));
    });
    Ok(())
}

#[test]
fn stages_share_a_varying_a_buffer_and_a_parameter() {
    let shader = quad::shader(FRAGMENT);
    let values = Values::default().pass("scale", 0.5_f32.to_bits());
    for placement in [Default::default(), ParameterPlacement::Immediates { offset: None }] {
        let pipeline = stages(&shader).pass("share", share).parameters(placement);
        let drawn = quad::draw(pipeline, &[(FIRST, vec![4, 16])].into(), &values);
        assert_eq!(drawn.colors[1], [10.0, 0.0, 20.0, 10.0]);
    }
}

#[test]
fn wgpu_binds_a_buffer_that_one_stage_reads_and_another_writes() {
    let shader = quad::shader(FRAGMENT);
    let pipeline = stages(&shader).pass("share", share).pass("mark", |stage| {
        if stage.kind() == ShaderStage::Fragment {
            let table = add_words(stage, "table", StorageAccess::STORE);
            stage.edit(|b, _| b.store(b.field(b.global(table), 2), 7_u32));
        }
        Ok(())
    });
    let (gpu, target) = (Gpu::get(), quad::target());
    let descriptor = RenderDescriptor { targets: &target.color_targets(), ..Default::default() };
    let pipeline = pipeline.to_wgpu(gpu.device, &descriptor).unwrap();
    let table = gpu.buffer(&[4_u32, 16, 0]);
    let values = Values::default().pass("scale", 0.5_f32.to_bits());
    let bound =
        pipeline.binder().values(values).pass_buffer("table", table.slice(..)).finish().unwrap();
    let image = gpu.render(target, |pass| {
        pass.set_pipeline(&pipeline);
        bound.set(pass, &[]);
        pass.draw(0..3, 0..1);
    });
    assert_eq!(
        (image.colors[1], gpu.read::<u32>(&table)),
        ([10.0, 0.0, 20.0, 10.0], vec![4, 16, 7])
    );
}

#[test]
fn code_after_a_kernel_runs_after_an_early_return_and_is_checked() {
    let shader = Shader::from_wgsl(
        "@group(0) @binding(0) var<storage, read_write> own: array<u32, 4>;
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            if i % 2 == 0 { return; }
            own[i] = 1;
         }",
    )
    .unwrap();
    let state = State {
        pulling_group: Some(0),
        first_pulling_binding: PARAMETERS.binding,
        ..State::default()
    };
    let pipeline =
        ComputePipeline::new(shader.entry("main").unwrap()).state(state).pass("log", |stage| {
            let log = add_words(stage, "log", StorageAccess::STORE);
            stage.edit(|b, wrapper| {
                let lane = wrapper.builtin(b, BuiltIn::LocalInvocationIndex);
                wrapper.run_shader(b);
                // WGSL defines division by zero, and takes a shift count modulo 32.
                let value = b.shift_left(b.divide(12_u32, lane), b.add(lane, 32_u32));
                b.store(b.element(b.global(log), lane), value);
            });
            Ok(())
        });
    let expected = [vec![0, 1, 0, 1], vec![12, 24, 24, 32]];

    let gpu = Gpu::get();
    let on_vulkan: [gpu::Stage; 3] = [
        pipeline.to_spirv(&SpirvTarget::default()).unwrap().stage.into(),
        pipeline.to_naga().unwrap().stage.into(),
        pipeline.to_wgsl().unwrap().stage.into(),
    ];
    for stage in on_vulkan {
        let buffers = [0, 1].map(|_| gpu.buffer(&[0_u32; 4]));
        let bindings =
            [Binding::storage(0, 0, &buffers[0]), Binding::storage(0, FIRST, &buffers[1])];
        gpu.dispatch(&Dispatch::new(stage, bindings));
        assert_eq!(buffers.map(|buffer| gpu.read::<u32>(&buffer)), expected);
    }
    let msl = pipeline.to_msl(&MslTarget::default()).unwrap();
    let mut kernel = host::Stage::new(&msl.stage, &msl.reflection);
    quad::bind_pass_buffers_like_the_shaders(&mut kernel);
    let bindings = Bindings::default().words(0, [0; 4]).words(FIRST, [0; 4]);
    let finished = kernel.dispatch(&bindings, 1).unwrap();
    assert_eq!([0, FIRST].map(|at| finished.words(at)), expected);
}
