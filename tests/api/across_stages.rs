//! A pipeline loses the outputs that nothing reads and the code behind them, but no side effect and
//! no slot.

use naga_pipeline::{
    CompiledRender, MslTarget, RenderPipeline, Shader, SingleStage, VertexBuffer,
    reflection::{Slot, StageReflection, Varying},
    wgpu_types::{VertexAttribute, VertexFormat},
};

use crate::modules::validate_after;

const SOURCE: &str = "
    override LIT = false;
    @group(0) @binding(0) var<uniform> normal_matrix: mat4x4f;
    @group(0) @binding(1) var<uniform> camera: mat4x4f;
    @group(1) @binding(0) var lights: texture_2d<f32>;
    @group(1) @binding(1) var albedo: texture_2d<f32>;

    struct Varyings {
        @builtin(position) position: vec4f,
        @location(0) normal: vec4f,
        @location(1) uv: vec4f,
    }

    @vertex
    fn vs(@location(0) position: vec4f, @location(1) normal: vec4f, @location(2) uv: vec4f) -> Varyings {
        return Varyings(camera * position, normalize(normal_matrix * normal), fract(uv));
    }

    @fragment
    fn fs(in: Varyings) -> @location(0) vec4f {
        var color = textureLoad(albedo, vec2u(in.uv.xy), 0);
        if LIT { color *= dot(in.normal, textureLoad(lights, vec2u(), 0)); }
        return color;
    }";

/// Pulls each attribute from a buffer of its own.
fn depth_only(shader: &Shader) -> RenderPipeline<'_> {
    let buffer = |shader_location| VertexBuffer {
        array_stride: 16,
        attributes: vec![VertexAttribute {
            format: VertexFormat::Float32x4,
            offset: 0,
            shader_location,
        }],
        ..Default::default()
    };
    RenderPipeline::new(shader.entry("vs").unwrap())
        .vertex_buffers([0, 1, 2].map(buffer))
        .inspect(&validate_after)
}

fn compile(lit: bool) -> CompiledRender<String> {
    let shader = Shader::from_wgsl(SOURCE).unwrap();
    let pipeline = depth_only(&shader).fragment(shader.entry("fs").unwrap());
    pipeline.constant("LIT", f64::from(lit)).to_msl(&MslTarget::default()).unwrap()
}

fn locations(varyings: &[Varying]) -> Vec<u32> {
    varyings.iter().filter_map(Varying::location).collect()
}

/// The group and binding of each resource that is listed but not used.
fn unused(stage: &StageReflection) -> Vec<(u32, u32)> {
    let unused = stage.resources.iter().filter(|resource| !resource.used);
    unused.map(|resource| (resource.group, resource.binding)).collect()
}

#[test]
fn a_dead_branch_takes_its_varying_attribute_and_resources_with_it() {
    let (lit, unlit) = (compile(true), compile(false));
    let [vertex, fragment] = &lit.reflection.stages[..] else { panic!("two stages") };
    assert_eq!(locations(&vertex.outputs), [0, 1]);
    assert_eq!([unused(vertex), unused(fragment)], [[], []]);
    assert!(lit.vertex.code.contains("normalize"));

    let [vertex, fragment] = &unlit.reflection.stages[..] else { panic!("two stages") };
    assert_eq!([locations(&vertex.outputs), locations(&fragment.inputs)], [[1], [1]]);
    assert_eq!(unused(vertex), [(0, 0), (2, 1)], "the normal matrix and the normals");
    assert_eq!(unused(fragment), [(1, 0)]);
    assert!(!unlit.vertex.code.contains("normalize"), "{}", unlit.vertex.code);
    assert!(!unlit.fragment.unwrap().code.contains("dot("));
}

#[test]
fn slots_and_layouts_do_not_depend_on_what_was_removed() {
    let [lit, unlit] = [true, false].map(|lit| compile(lit).reflection);
    let slots = |stages: &[StageReflection]| -> Vec<Slot> {
        stages.iter().flat_map(|stage| &stage.resources).map(|resource| resource.slot).collect()
    };
    assert_eq!(slots(&lit.stages), slots(&unlit.stages));
    assert_eq!(lit.parameters, unlit.parameters);
    assert_eq!(lit.vertex_buffers, unlit.vertex_buffers);
}

#[test]
fn a_depth_only_pipeline_computes_only_a_position() {
    let shader = Shader::from_wgsl(SOURCE).unwrap();
    let compiled = depth_only(&shader).to_msl(&MslTarget::default()).unwrap();
    let vertex = &compiled.reflection.stages[0];
    assert_eq!(vertex.outputs.len(), 1);
    assert_eq!(unused(vertex), [(0, 0), (1, 1), (1, 2)]);
    let code = compiled.vertex.code;
    assert!(!code.contains("normalize") && !code.contains("fract"), "{code}");
}

#[test]
fn a_separately_compiled_stage_keeps_its_outputs() {
    let shader = Shader::from_wgsl(SOURCE).unwrap();
    let compiled = SingleStage::new(shader.entry("vs").unwrap()).to_wgsl().unwrap();
    assert_eq!(locations(&compiled.reflection.stages[0].outputs), [0, 1]);
}

#[test]
fn a_side_effect_behind_an_unread_output_stays() {
    let source = "
        @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        struct Out { @builtin(position) position: vec4f, @location(0) number: f32 }
        @vertex fn vs() -> Out { return Out(vec4f(), sqrt(f32(atomicAdd(&count, 1)))); }";
    let shader = Shader::from_wgsl(source).unwrap();
    let compiled = RenderPipeline::new(shader.entry("vs").unwrap()).to_wgsl().unwrap();
    let code = compiled.vertex.code;
    assert!(code.contains("atomicAdd") && !code.contains("sqrt"), "{code}");
    assert_eq!(unused(&compiled.reflection.stages[0]), []);
}
