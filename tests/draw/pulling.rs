//! Pulled attributes are those that fixed function fetches.

use naga_pipeline::{Robustness, VertexBuffer, wgpu::Fetch};
use proptest::{collection::vec, prelude::*, sample::select};
use wgpu::{VertexAttribute, VertexFormat, VertexStepMode, vertex_attr_array};

use crate::{
    attributes::{Fetching, Stream},
    gpu::Gpu,
    routes::{Call, ROUTES, Route, Vertices},
    seeded::for_all,
    vertex_formats::{EDGE_VALUE_COUNT, FORMATS, Input, Scalar, edge_values, inputs},
};

const VEC4F: Input = Input { scalar: Scalar::F32, width: 4 };
const VEC4U: Input = Input { scalar: Scalar::U32, width: 4 };

fn layout(array_stride: u64, step_mode: VertexStepMode, all: &[VertexAttribute]) -> VertexBuffer {
    VertexBuffer { array_stride, step_mode, attributes: all.to_vec() }
}

/// Bytes that are all different, as far as that goes, and never 0.
fn counting(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251 + 1) as u8).collect()
}

/// A copy of the edge values for each type of input, with gaps that move them through a word.
fn every_input_of(format: VertexFormat) -> Fetching {
    let has_f16 = Gpu::get().device.features().contains(wgpu::Features::SHADER_F16);
    let inputs = inputs(format).into_iter().filter(|input| has_f16 || input.scalar != Scalar::F16);
    let inputs: Vec<_> = (0..).zip(inputs).collect();
    let step = if format.size() == 2 { 6 } else { format.size() + format.size().min(4) / 4 * 4 };
    let attribute = |&(shader_location, _): &(u32, Input)| VertexAttribute {
        format,
        offset: u64::from(shader_location) * step,
        shader_location,
    };
    let attributes: Vec<_> = inputs.iter().map(attribute).collect();
    let stride = (step * inputs.len() as u64).next_multiple_of(4);
    let mut bytes = vec![0xa5; stride as usize * EDGE_VALUE_COUNT];
    for (element, value) in bytes.chunks_mut(stride as usize).zip(edge_values(format)) {
        for attribute in &attributes {
            element[attribute.offset as usize..][..value.len()].copy_from_slice(&value);
        }
    }
    let stream = Stream::whole(layout(stride, VertexStepMode::Vertex, &attributes), bytes);
    Fetching { streams: vec![stream], inputs, call: Call::of(0..EDGE_VALUE_COUNT as u32) }
}

#[test]
fn every_format_into_every_input() {
    FORMATS.into_iter().for_each(|format| every_input_of(format).assert_as_fixed_function());
}

#[test]
fn indexed_with_base_vertex_and_first_instance() {
    let per_vertex = layout(8, VertexStepMode::Vertex, &vertex_attr_array![0 => Uint16x4]);
    let per_instance = layout(4, VertexStepMode::Instance, &vertex_attr_array![1 => Uint8x4]);
    for (indices, base_vertex) in [(vec![3, 0, 5, 3], 4), (vec![9, 7, 12], -6)] {
        Fetching {
            streams: vec![
                Stream::whole(per_vertex.clone(), counting(80)),
                Stream::whole(per_instance.clone(), counting(32)),
            ],
            inputs: vec![(0, VEC4U), (1, VEC4U)],
            call: Call { vertices: Vertices::Indexed { indices, base_vertex }, instances: 5..8 },
        }
        .assert_as_fixed_function();
    }
}

#[test]
fn a_stride_of_zero_repeats_the_first_element() {
    let attribute = |shader_location| {
        [VertexAttribute { format: VertexFormat::Unorm8x4, offset: 8, shader_location }]
    };
    Fetching {
        streams: vec![
            Stream::whole(layout(0, VertexStepMode::Vertex, &attribute(0)), counting(12)),
            Stream::whole(layout(0, VertexStepMode::Instance, &attribute(1)), counting(12)),
        ],
        inputs: vec![(0, VEC4F), (1, VEC4F)],
        call: Call { vertices: Vertices::Range(2..9), instances: 3..5 },
    }
    .assert_as_fixed_function();
}

fn words_at(slice: std::ops::Range<usize>, vertices: std::ops::Range<u32>) -> Fetching {
    let layout = layout(16, VertexStepMode::Vertex, &vertex_attr_array![0 => Uint32x3]);
    let stream = Stream { layout, bytes: counting(1024), slice };
    Fetching { streams: vec![stream], inputs: vec![(0, VEC4U)], call: Call::of(vertices) }
}

#[test]
fn a_slice_starts_at_any_word() {
    for start in [4, 252, 256, 260] {
        words_at(start..start + 64, 0..4).assert_as_fixed_function();
    }
}

#[test]
fn aligned_slices_need_no_offsets() {
    let fetching = words_at(512..576, 0..6);
    for route in ROUTES {
        let seen = fetching.run(route, Fetch::PulledAligned, Robustness::On);
        assert_eq!(fetching.faults(&seen), Vec::<String>::new());
    }
}

#[test]
fn the_last_vertex_needs_no_full_stride() {
    let layout = layout(32, VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3]);
    let streams = vec![Stream::whole(layout, counting(76))];
    Fetching { streams, inputs: vec![(0, VEC4F)], call: Call::of(0..3) }.assert_as_fixed_function();
}

#[test]
fn a_length_that_is_no_multiple_of_four_keeps_its_last_bytes() {
    let layout = layout(4, VertexStepMode::Vertex, &vertex_attr_array![0 => Uint8x2]);
    let streams = vec![Stream { layout, bytes: counting(16), slice: 4..10 }];
    Fetching { streams, inputs: vec![(0, VEC4U)], call: Call::of(0..2) }.assert_as_fixed_function();
}

#[test]
fn a_vertex_past_its_slice_is_the_last_one_or_has_default_attributes() {
    for slice in [20..64, 20..60, 20..28, 20..20] {
        words_at(slice, 0..5).assert_as_decoded();
    }
}

/// Vertex 2³⁰ lies 2³² words in, which is word 0 again.
#[test]
fn an_address_that_wraps_around_is_out_of_bounds() {
    let fetching = words_at(20..84, 1 << 30..(1 << 30) + 2);
    fetching.assert_as_decoded();

    let unchecked = fetching.run(Route::Passthrough, Fetch::Pulled, Robustness::Off);
    assert_eq!(unchecked[0][0].to_le_bytes(), counting(24)[20..]);
}

/// A layout without its locations, and with the input that reads each attribute, if one does.
type Shape = (VertexBuffer, Vec<Option<Input>>);

fn shape() -> impl Strategy<Value = Shape> {
    let attribute = select(&FORMATS[..]).prop_flat_map(|format| {
        let input = proptest::option::weighted(0.85, select(inputs(format)));
        let offset = (0..10_u64).prop_map(move |step| step * format.size().min(4));
        (offset, input).prop_map(move |(offset, input)| {
            (VertexAttribute { format, offset, shader_location: 0 }, input)
        })
    });
    let step_mode = select(&[VertexStepMode::Vertex, VertexStepMode::Instance][..]);
    let padding = proptest::option::weighted(0.9, 0..3_u64);
    (vec(attribute, 0..=4), step_mode, padding).prop_map(|(attributes, step_mode, padding)| {
        let (attributes, inputs): (Vec<_>, Vec<_>) = attributes.into_iter().unzip();
        let stride = padding.map_or(0, |words| extent(&attributes).next_multiple_of(4) + 4 * words);
        (layout(stride, step_mode, &attributes), inputs)
    })
}

fn extent(attributes: &[VertexAttribute]) -> u64 {
    attributes.iter().map(|each| each.offset + each.format.size()).max().unwrap_or(0)
}

/// Each slice ends with the last attribute of its eighth element.
fn fetching() -> impl Strategy<Value = Fetching> {
    let stream = (shape(), 0..80_usize, vec(any::<u8>(), 1024).no_shrink());
    let locations = Just((0..16).collect::<Vec<u32>>()).prop_shuffle();
    let call = (vec(0..5_u32, 1..6), 0..4, 0..5_u32).prop_map(|(indices, base_vertex, first)| {
        Call { vertices: Vertices::Indexed { indices, base_vertex }, instances: first..8 }
    });
    let all = (vec(stream, 1..=4), locations, call).prop_map(|(shapes, mut locations, call)| {
        let mut fetching = Fetching { streams: Vec::new(), inputs: Vec::new(), call };
        for ((mut layout, inputs), first_word, bytes) in shapes {
            for (attribute, input) in layout.attributes.iter_mut().zip(inputs) {
                attribute.shader_location = locations.pop().unwrap();
                fetching.inputs.extend(input.map(|input| (attribute.shader_location, input)));
            }
            let length = (7 * layout.array_stride + extent(&layout.attributes)) as usize;
            let slice = 4 * first_word..4 * first_word + length;
            fetching.streams.push(Stream { layout, bytes, slice });
        }
        fetching
    });
    all.prop_filter("nothing is read", |fetching| !fetching.inputs.is_empty())
}

#[test]
fn random_layouts() {
    for_all(40, fetching(), |fetching| fetching.assert_as_fixed_function());
}
