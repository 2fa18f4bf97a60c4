//! Running SPIR-V as it is and as this crate compiles it, to compare the two.

use naga_pipeline::{ComputePipeline, RenderPipeline, Shader, SpirvTarget};

use crate::{
    glsl,
    gpu::{Binding, Dispatch, Draw, Gpu, Image, Stage, Target},
};

/// The text of a file in `tests/cases`.
macro_rules! case {
    ($name:literal) => {
        include_str!(concat!("../cases/", $name))
    };
}
pub(crate) use case;

/// Defines `corner()`: a triangle with slanted edges and a different `w` at each vertex.
pub const TRIANGLE: &str = "
    vec4 corner() {
        const vec3 corners[3] = {{-0.93, -0.81, 1.0}, {0.89, -0.52, 2.5}, {-0.17, 0.95, 0.6}};
        vec3 at = corners[gl_VertexIndex];
        return vec4(at.xy, 0.5, 1.0) * at.z;
    }";

pub fn target(samples: u32) -> Target {
    Target { size: [16, 16], samples, ..Target::default() }
}

pub fn untouched(module: &[u8]) -> Stage {
    Stage::spirv(bytemuck::pod_collect_to_vec(module), "main")
}

/// Two stages of SPIR-V.
pub struct Pair {
    pub vertex: Vec<u8>,
    pub fragment: Vec<u8>,
    shaders: [Shader; 2],
}

impl Pair {
    /// The vertex stage may call [`TRIANGLE`]'s `corner`, unless it has a `#version` line.
    pub fn glsl(vertex: &str, fragment: &str) -> Self {
        let prelude = if vertex.contains("#version") { "" } else { TRIANGLE };
        let vertex = glsl::compile("vert", &format!("{prelude}{vertex}"));
        Self::new(vertex, glsl::compile("frag", fragment))
    }

    pub fn new(vertex: Vec<u8>, fragment: Vec<u8>) -> Self {
        let shaders = [&vertex, &fragment].map(|each| Shader::from_spirv(each).unwrap());
        Self { vertex, fragment, shaders }
    }

    pub fn without_sample_count(&self) -> RenderPipeline<'_> {
        let [vertex, fragment] = self.shaders.each_ref().map(|each| each.entry("main").unwrap());
        RenderPipeline::new(vertex).fragment(fragment)
    }

    pub fn pipeline(&self, samples: u32) -> RenderPipeline<'_> {
        let multisample = wgpu::MultisampleState { count: samples, ..Default::default() };
        self.without_sample_count().multisample(multisample)
    }

    /// A draw of the two as they are.
    pub fn original(&self, samples: u32) -> Draw {
        let draw = Draw::new(untouched(&self.vertex), untouched(&self.fragment));
        Draw { target: target(samples), ..draw }
    }

    /// A draw of what they compile to.
    pub fn compiled(&self, samples: u32) -> Draw {
        let compiled = self.pipeline(samples).to_spirv(&SpirvTarget::default()).unwrap();
        Draw { target: target(samples), ..Draw::of(compiled) }
    }

    #[track_caller]
    pub fn assert_draws_as_original(&self, samples: u32) {
        self.assert_draws_as_original_with(samples, |draw| draw);
    }

    #[track_caller]
    pub fn assert_draws_as_original_with(&self, samples: u32, set_up: impl Fn(Draw) -> Draw) {
        let gpu = Gpu::get();
        let draw = |draw| gpu.draw(&set_up(draw));
        assert_alike(&draw(self.compiled(samples)), &draw(self.original(samples)));
    }
}

/// Panics unless the images agree up to rounding, and show something.
#[track_caller]
pub fn assert_alike(ours: &Image, expected: &Image) {
    assert!(expected.colors.iter().any(|color| *color != [0.0; 4]), "nothing was drawn");
    for (index, (ours, expected)) in ours.colors.iter().zip(&expected.colors).enumerate() {
        let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-4 * b.abs().max(1.0);
        assert!(
            ours.iter().zip(expected).all(is_close),
            "sample {index}: {ours:?} for {expected:?}"
        );
    }
}

/// Declares `results`, which `put` appends to, and `zero`, which no compiler can see through.
const RESULTS: &str = "
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Results { int zero; uint results[]; };
    uint written = 0;
    void put(uint value) { results[written++] = value; }
    void put(int value) { put(uint(value)); }
    void put(bool value) { put(value ? 1u : 0u); }
    void put(float value) { put(floatBitsToUint(value)); }
    void put(vec2 value) { put(value.x); put(value.y); }
    void put(vec3 value) { put(value.xy); put(value.z); }
    void put(vec4 value) { put(value.xyz); put(value.w); }
";

const UNWRITTEN: u32 = 0xdead_beef;

/// Compiles a compute shader that may use what [`RESULTS`] declares.
pub fn compute_shader(source: &str) -> Vec<u8> {
    let extensions = "#version 460\n#extension GL_EXT_scalar_block_layout : enable\n";
    glsl::compile("comp", &format!("{extensions}{RESULTS}{source}"))
}

pub fn compiled(module: &[u8], constants: &[(&str, f64)]) -> Stage {
    let shader = Shader::from_spirv(module).unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let pipeline = constants.iter().fold(pipeline, |all, &(name, value)| all.constant(name, value));
    pipeline.to_spirv(&SpirvTarget::default()).unwrap().stage.into()
}

/// The floats 0, 1, 2 and so on: each tells its place in a buffer.
pub fn ramp(length: u16) -> Vec<f32> {
    (0..length).map(f32::from).collect()
}

/// What a [`compute_shader`] puts, with a [`ramp`] for its push constants.
pub fn results(gpu: &Gpu, stage: Stage, bindings: &[Binding]) -> Vec<u32> {
    let mut words = [UNWRITTEN; 1024];
    words[0] = 0;
    let buffer = gpu.buffer(&words);
    let bindings = [&[Binding::storage(0, 0, &buffer)], bindings].concat();
    let immediates = bytemuck::cast_slice(&ramp(32)).to_vec();
    gpu.dispatch(&Dispatch { immediates, ..Dispatch::new(stage, bindings) });
    gpu.read::<u32>(&buffer).into_iter().skip(1).take_while(|&word| word != UNWRITTEN).collect()
}

pub fn floats(words: Vec<u32>) -> Vec<f32> {
    words.into_iter().map(f32::from_bits).collect()
}

/// Panics unless a [`compute_shader`] puts the same before and after compiling, also when an
/// optimizer had it first.
#[track_caller]
pub fn assert_computes_as_original(source: &str, bindings: &[Binding]) {
    let (gpu, module) = (Gpu::get(), compute_shader(source));
    let expected = results(&gpu, untouched(&module), bindings);
    assert!(!expected.is_empty());
    assert_eq!(results(&gpu, compiled(&module, &[]), bindings), expected);
    assert_eq!(
        results(&gpu, compiled(&glsl::optimize(&module), &[]), bindings),
        expected,
        "optimized"
    );
}

/// What the SPIR-V assembly `body` leaves in the ids of `values`, which are 32-bit scalars.
///
/// It may use the scalar types, `constants`, and `%zero`, a `uint` that no compiler can see through.
pub fn evaluate(constants: &str, body: &str, values: &[&str]) -> Vec<u32> {
    let stores = (0..).zip(values).map(|(index, value)| {
        let (constant, at) = (format!("%index_{index}"), index + 1);
        let store = format!(
            "%bits_{index} = OpBitcast %uint {value}
             %slot_{index} = OpAccessChain %word_pointer %results %first {constant}
             OpStore %slot_{index} %bits_{index}\n"
        );
        (format!("{constant} = OpConstant %uint {at}\n"), store)
    });
    let (indices, stores): (String, String) = stores.unzip();
    let module = glsl::assemble(&format!(
        r#"OpCapability Shader
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %words ArrayStride 4
        OpDecorate %Results BufferBlock
        OpMemberDecorate %Results 0 Offset 0
        OpDecorate %results DescriptorSet 0
        OpDecorate %results Binding 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %int = OpTypeInt 32 1
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %action = OpTypeFunction %void
        %words = OpTypeRuntimeArray %uint
        %Results = OpTypeStruct %words
        %results_pointer = OpTypePointer Uniform %Results
        %word_pointer = OpTypePointer Uniform %uint
        %results = OpVariable %results_pointer Uniform
        %first = OpConstant %uint 0
        {indices}{constants}
        %main = OpFunction %void None %action
        %entry = OpLabel
        %zero_pointer = OpAccessChain %word_pointer %results %first %first
        %zero = OpLoad %uint %zero_pointer
        {body}
        {stores}
        OpReturn
        OpFunctionEnd"#
    ));
    results(&Gpu::get(), compiled(&module, &[]), &[])
}
