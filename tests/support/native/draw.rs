//! The description of a pipeline and one draw with it.

use std::{ffi::CString, io::Cursor, ops::Range};

use ash::vk;

use super::{Buffer, Resource, Target};

/// By default one triangle, without culling.
#[derive(Clone)]
pub struct Draw {
    /// Without a fragment stage, nothing is rasterized.
    pub stages: Vec<Stage>,
    pub topology: Topology,
    pub primitive_restart: bool,
    pub domain_origin: vk::TessellationDomainOrigin,
    pub cull_mode: vk::CullModeFlags,
    pub front_face: vk::FrontFace,
    pub blend: Option<vk::PipelineColorBlendAttachmentState>,
    pub vertex_buffers: Vec<VertexBuffer>,
    pub indices: Option<Indices>,
    pub bindings: Vec<Binding>,
    pub target: Target,
    /// The range of vertices, or of indices if there are any.
    pub vertices: Range<u32>,
    pub instances: Range<u32>,
}

impl Draw {
    pub fn new(stages: impl Into<Vec<Stage>>) -> Self {
        Self {
            stages: stages.into(),
            topology: Topology::Primitives(vk::PrimitiveTopology::TRIANGLE_LIST),
            primitive_restart: false,
            domain_origin: vk::TessellationDomainOrigin::UPPER_LEFT,
            cull_mode: vk::CullModeFlags::NONE,
            front_face: vk::FrontFace::COUNTER_CLOCKWISE,
            blend: None,
            vertex_buffers: Vec::new(),
            indices: None,
            bindings: Vec::new(),
            target: Target::default(),
            vertices: 0..3,
            instances: 0..1,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Topology {
    /// Patches of this many control points.
    Patches(u32),
    /// Lists and strips, with or without adjacency.
    Primitives(vk::PrimitiveTopology),
}

/// An entry point in SPIR-V, by default `main`.
#[derive(Clone, Debug)]
pub struct Stage {
    pub kind: vk::ShaderStageFlags,
    pub words: Vec<u32>,
    pub entry_point: CString,
}

impl Stage {
    pub fn vertex(spirv: &[u8]) -> Self {
        Self::new(vk::ShaderStageFlags::VERTEX, spirv)
    }

    pub fn control(spirv: &[u8]) -> Self {
        Self::new(vk::ShaderStageFlags::TESSELLATION_CONTROL, spirv)
    }

    pub fn evaluation(spirv: &[u8]) -> Self {
        Self::new(vk::ShaderStageFlags::TESSELLATION_EVALUATION, spirv)
    }

    pub fn geometry(spirv: &[u8]) -> Self {
        Self::new(vk::ShaderStageFlags::GEOMETRY, spirv)
    }

    pub fn fragment(spirv: &[u8]) -> Self {
        Self::new(vk::ShaderStageFlags::FRAGMENT, spirv)
    }

    fn new(kind: vk::ShaderStageFlags, spirv: &[u8]) -> Self {
        let words = ash::util::read_spv(&mut Cursor::new(spirv)).unwrap();
        Self { kind, words, entry_point: c"main".into() }
    }
}

#[derive(Clone)]
pub struct VertexBuffer {
    pub buffer: Buffer,
    pub stride: u32,
    pub rate: vk::VertexInputRate,
    /// The location, format and offset of each attribute.
    pub attributes: Vec<(u32, vk::Format, u32)>,
}

#[derive(Clone)]
pub struct Indices {
    pub buffer: Buffer,
    pub ty: vk::IndexType,
    pub base_vertex: i32,
}

/// A resource that every stage sees.
#[derive(Clone)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub ty: vk::DescriptorType,
    pub resource: Resource,
}

impl Binding {
    pub fn storage(set: u32, binding: u32, buffer: &Buffer) -> Self {
        let resource = Resource::Buffer(buffer.clone());
        Self { set, binding, ty: vk::DescriptorType::STORAGE_BUFFER, resource }
    }

    pub fn uniform(set: u32, binding: u32, buffer: &Buffer) -> Self {
        Self { ty: vk::DescriptorType::UNIFORM_BUFFER, ..Self::storage(set, binding, buffer) }
    }
}
