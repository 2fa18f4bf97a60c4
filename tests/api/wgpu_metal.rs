//! What wgpu is handed on Metal, which needs no device to find out.

use naga::ShaderStage;
use naga_pipeline::{
    ComputePipeline, ErrorKind, RenderPipeline, Shader, VertexBuffer,
    passes::parameters::Parameter,
    reflection::{Role, Slot},
    wgpu::{Fetch, Layout, Prepared, Target},
};
use pretty_assertions::assert_eq;
use wgpu::{Backend, BindGroupLayoutEntry, BufferBindingType, ShaderStages};

const MESH: &str = "
    @group(0) @binding(4) var<storage> bones: array<mat4x4f>;
    @group(1) @binding(0) var<uniform> tint: vec4f;
    @vertex fn vs(@location(0) at: vec4f, @location(2) bone: u32) -> @builtin(position) vec4f {
        return bones[bone] * at * tint;
    }
    @fragment fn fs() -> @location(0) vec4f { return tint; }";

fn buffer(binding: u32, visibility: ShaderStages, ty: BufferBindingType) -> BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

fn target(backend: Backend) -> Target {
    let bones = buffer(4, ShaderStages::VERTEX, BufferBindingType::Storage { read_only: true });
    let tint = buffer(0, ShaderStages::VERTEX_FRAGMENT, BufferBindingType::Uniform);
    let (features, limits) = Default::default();
    let layout = Layout::new(&[&[bones], &[tint]], 0);
    Target { backend, features, limits, layout, fetch: Fetch::Pulled }
}

/// Buffer 1 is not read, and slot 2 is empty.
fn mesh(shader: &Shader) -> RenderPipeline<'_> {
    let layout = |attributes: &[_]| VertexBuffer {
        array_stride: 16,
        attributes: attributes.to_vec(),
        ..Default::default()
    };
    let stages =
        RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").unwrap());
    stages.vertex_buffers([
        layout(&wgpu::vertex_attr_array![0 => Float32x4]),
        layout(&wgpu::vertex_attr_array![1 => Float32x4]),
        layout(&[]),
        layout(&wgpu::vertex_attr_array![2 => Uint8]),
    ])
}

fn slots(prepared: &Prepared<String>, stage: ShaderStage) -> Vec<(Role, Slot)> {
    let resources = &prepared.reflection.stage(stage).unwrap().resources;
    resources.iter().map(|each| (each.role, each.slot)).collect()
}

#[test]
fn pulled_buffers_and_their_sizes_are_where_set_vertex_buffer_puts_them() {
    let shader = Shader::from_wgsl(MESH).unwrap();
    let prepared = target(Backend::Metal).msl(&mesh(&shader)).unwrap();
    assert_eq!(
        slots(&prepared, ShaderStage::Vertex),
        [
            (Role::Shader, Slot::Buffer(0)),
            (Role::Shader, Slot::Buffer(1)),
            (Role::VertexBuffer(0), Slot::Buffer(30)),
            (Role::VertexBuffer(3), Slot::Buffer(27)),
            (Role::Parameters, Slot::Buffer(2)),
            (Role::VertexBufferSizes, Slot::Buffer(3)),
        ]
    );
    assert_eq!(slots(&prepared, ShaderStage::Fragment), [(Role::Shader, Slot::Buffer(0))]);
    assert_eq!(prepared.vertex_buffers.len(), 4);

    // wgpu lists the size of the unread buffer too, and none for the empty slot.
    let code = &prepared.stages[0].code;
    let members = code.lines().filter_map(|line| line.trim().strip_prefix("uint vertex_buffer_"));
    assert_eq!(members.collect::<Vec<_>>(), ["0_size;", "1_size;", "3_size;"], "{code}");

    // It gives no size for the shader's own array, so that one is a parameter, in the new group.
    let fields = prepared.reflection.parameters.as_ref().unwrap().layout.fields();
    let parameters: Vec<_> = fields.iter().map(|field| field.parameter.clone()).collect();
    assert_eq!(parameters, [Parameter::BufferSize { group: 0, binding: 4 }]);
    assert_eq!((prepared.added_group, prepared.layout.group(2).len()), (2, 1));
}

#[test]
fn parameters_in_a_shared_group_move_the_later_groups_up() {
    let shader = Shader::from_wgsl(MESH).unwrap();
    let pipeline = mesh(&shader).pull_from(naga::ResourceBinding { group: 0, binding: 5 });
    let prepared = target(Backend::Metal).msl(&pipeline).unwrap();
    let [_, _, _, parameters, tint, sizes] = slots(&prepared, ShaderStage::Vertex)[..] else {
        panic!("{:?}", prepared.reflection)
    };
    assert_eq!(parameters, (Role::Parameters, Slot::Buffer(1)));
    assert_eq!((tint.1, sizes.1), (Slot::Buffer(2), Slot::Buffer(3)));
}

#[test]
fn the_shader_applies_the_mask_only_where_wgpu_ignores_it() {
    let shader = Shader::from_wgsl(MESH).unwrap();
    for (backend, left_to_wgpu) in [
        (Backend::Vulkan, 0b0101),
        (Backend::Dx12, 0b0101),
        (Backend::BrowserWebGpu, 0b0101),
        (Backend::Metal, u32::MAX),
    ] {
        let prepared = target(backend).naga(&mesh(&shader).sample_mask(0b0101)).unwrap();
        let fragment = prepared.reflection.stage(ShaderStage::Fragment).unwrap();
        assert_eq!(prepared.sample_mask, left_to_wgpu);
        assert_eq!(fragment.has_builtin(naga::BuiltIn::SampleMask), left_to_wgpu == u32::MAX);
    }
    let error = target(Backend::Gl).naga(&mesh(&shader).sample_mask(0b0101)).unwrap_err();
    assert!(error.message().contains("`sample_mask`"), "{error}");
}

#[test]
fn what_passthrough_cannot_do_names_the_route_that_can() {
    let shader = Shader::from_wgsl(
        "var<workgroup> total: u32;
         @compute @workgroup_size(1) fn sum() { total += 1; }
         @vertex fn vs() -> @builtin(position) @invariant vec4f { return vec4f(); }",
    )
    .unwrap();
    let metal = target(Backend::Metal);
    let compute = ComputePipeline::new(shader.entry("sum").unwrap());
    let render = RenderPipeline::new(shader.entry("vs").unwrap());
    let error = metal.msl(&render).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(
        error.message().contains("@invariant") && error.to_string().contains("`to_wgpu`"),
        "{error}"
    );
    assert!(metal.naga(&render).is_ok());

    // wgpu sets no threadgroup lengths, and a kernel that declares its own variables needs none.
    assert!(metal.msl(&compute).unwrap().reflection.stages[0].workgroup_memory.is_empty());
}
