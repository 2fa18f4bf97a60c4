//! The slots that are computed for a layout are those that wgpu binds it at.

use std::{collections::BTreeMap, num::NonZeroU32};

use naga::{ResourceBinding, ShaderStage};
use naga_pipeline::{ErrorKind, MslSlots, VertexBuffer, VertexBufferSizes, wgpu::Layout};
use pretty_assertions::assert_eq;
use wgpu_types::{BindGroupLayoutEntry, BindingType, ShaderStages};

const BUFFER: BindingType = BindingType::Buffer {
    ty: wgpu_types::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
const TEXTURE: BindingType = BindingType::Texture {
    sample_type: wgpu_types::TextureSampleType::Uint,
    view_dimension: wgpu_types::TextureViewDimension::D2,
    multisampled: false,
};
const SAMPLER: BindingType = BindingType::Sampler(wgpu_types::SamplerBindingType::Filtering);

fn entry(binding: u32, visibility: ShaderStages, ty: BindingType) -> BindGroupLayoutEntry {
    BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

fn at(group: u32, binding: u32) -> ResourceBinding {
    ResourceBinding { group, binding }
}

/// Unsorted and sparse, with a gap for a group.
fn layout() -> Layout {
    let (vertex, fragment) = (ShaderStages::VERTEX, ShaderStages::FRAGMENT);
    let first = [
        entry(9, vertex | fragment, BUFFER),
        entry(2, fragment, BUFFER),
        entry(5, fragment, BindingType::ExternalTexture),
        entry(7, vertex | fragment, TEXTURE),
    ];
    let third = [
        BindGroupLayoutEntry { count: NonZeroU32::new(6), ..entry(1, fragment, TEXTURE) },
        entry(3, fragment, SAMPLER),
        entry(4, vertex | fragment, SAMPLER),
    ];
    Layout::new(&[&first, &[], &third], 16)
}

fn positions() -> VertexBuffer {
    let attributes = wgpu::vertex_attr_array![0 => Float32x3].to_vec();
    VertexBuffer { array_stride: 12, attributes, ..Default::default() }
}

#[test]
fn vulkan_bindings_are_ranks_in_their_group() {
    let ranks = [(0, 2, 0), (0, 5, 1), (0, 7, 5), (0, 9, 6), (2, 1, 0), (2, 3, 1), (2, 4, 2)];
    let expected = ranks.map(|(group, binding, rank)| (at(group, binding), at(group, rank)));
    assert_eq!(layout().vulkan_bindings(), expected.into());
}

#[test]
fn metal_slots_count_what_a_stage_sees() {
    let buffers = [positions(), VertexBuffer::default(), positions()];
    assert_eq!(
        layout().metal_slots(ShaderStage::Vertex, &buffers).unwrap(),
        MslSlots {
            immediates: Some(0),
            resources: [(at(0, 7), 0), (at(0, 9), 1), (at(2, 4), 0)].into(),
            vertex_buffer_sizes: Some(VertexBufferSizes { slot: 2, buffers: vec![0, 2] }),
            vertex_buffers: [(0, 30), (2, 28)].into(),
        }
    );

    let fragment = layout().metal_slots(ShaderStage::Fragment, &buffers).unwrap();
    let slots = [(0, 2, 1), (0, 5, 0), (0, 7, 3), (0, 9, 3), (2, 1, 4), (2, 3, 0), (2, 4, 1)];
    let resources = BTreeMap::from(slots.map(|(group, binding, slot)| (at(group, binding), slot)));
    assert_eq!(fragment, MslSlots { immediates: Some(0), resources, ..MslSlots::default() });
}

#[test]
fn metal_buffers_from_the_two_ends_must_not_meet() {
    let slots = |count: u32| {
        let entries = (0..count).map(|binding| entry(binding, ShaderStages::VERTEX, BUFFER));
        let layout = Layout { groups: vec![entries.collect()], immediate_size: 0 };
        layout.metal_slots(ShaderStage::Vertex, &[positions(), positions()])
    };
    assert_eq!(slots(28).unwrap().vertex_buffer_sizes.unwrap().slot, 28);
    assert_eq!(slots(29).unwrap_err().kind(), ErrorKind::Limit);
}
