//! Pulled attributes have the values that the CPU decodes, and no vertex reaches past its buffer.

use naga_pipeline::{
    MslSlots, MslTarget, ParameterPlacement, Robustness, Shader, SingleStage, State, VertexBuffer,
    VertexBufferSizes, VertexOffsets,
    naga::ShaderStage,
    wgpu_types::{
        VertexAttribute,
        VertexFormat::{self, *},
        VertexStepMode,
    },
};
use proptest::{collection::vec, prelude::*, sample::select};

use crate::{
    host::{Bindings, Stage, bytes},
    metal::{Fault, Values},
    seeded::for_all,
    vertex_formats::{
        DEFAULTS, EDGE_VALUE_COUNT, FORMATS, Input, decode, edge_values, inputs, start_of,
    },
};

/// Vertex and instance indices whose byte or word address wraps around to a small one, or nearly.
const FAR_INDICES: [u32; 6] = [1 << 27, 1 << 28, 1 << 30, 1 << 31, u32::MAX - 1, u32::MAX];

/// Attributes get their locations in order of appearance.
fn layout(
    array_stride: u64,
    step_mode: VertexStepMode,
    first_location: u32,
    attributes: impl IntoIterator<Item = (VertexFormat, u64)>,
) -> VertexBuffer {
    let attribute =
        |(shader_location, (format, offset))| VertexAttribute { format, offset, shader_location };
    let attributes = (first_location..).zip(attributes).map(attribute).collect();
    VertexBuffer { array_stride, step_mode, attributes }
}

fn per_vertex(
    stride: u64,
    attributes: impl IntoIterator<Item = (VertexFormat, u64)>,
) -> VertexBuffer {
    layout(stride, VertexStepMode::Vertex, 0, attributes)
}

/// A vertex stage that hands on the bits of each input, at the same location.
struct Echo {
    shader: Shader,
    buffers: Vec<VertexBuffer>,
    inputs: Vec<Input>,
}

impl Echo {
    fn new(buffers: Vec<VertexBuffer>, inputs: Vec<Input>) -> Self {
        let each = |write: fn(usize, Input) -> String| -> String {
            inputs.iter().enumerate().map(|(at, &input)| write(at, input)).collect()
        };
        let shader = Shader::from_wgsl(&format!(
            "enable f16;
             struct Out {{ {} @builtin(position) position: vec4f }}
             @vertex fn main({}) -> Out {{ return Out({} vec4f()); }}",
            each(|at, _| format!("@location({at}) @interpolate(flat) bits{at}: vec4u,")),
            each(|at, input| format!("@location({at}) in{at}: {input},")),
            each(|at, input| input.bits_in_wgsl(&format!("in{at}")) + ","),
        ));
        Self { shader: shader.unwrap(), buffers, inputs }
    }

    /// With four components for each input.
    fn widest(buffers: Vec<VertexBuffer>) -> Self {
        let attributes = buffers.iter().flat_map(|buffer| &buffer.attributes);
        let inputs = attributes.map(|attribute| inputs(attribute.format)[3]).collect();
        Self::new(buffers, inputs)
    }

    fn pipeline(&self) -> SingleStage<'_> {
        SingleStage::new(self.shader.entry("main").unwrap()).vertex_buffers(&self.buffers)
    }

    /// Draws `indices` from `contents`, and compares each input with the CPU's reading of them.
    fn check(&self, stage: &Stage, contents: &[Vec<u8>], indices: &[(u32, u32)]) {
        let drawn = stage.draw(&Bindings::vertex_buffers(contents.to_vec()), indices.to_vec());
        self.compare(&drawn.unwrap(), contents, indices);
    }

    fn compare(&self, drawn: &[Values], contents: &[Vec<u8>], indices: &[(u32, u32)]) {
        assert_eq!(drawn.len(), indices.len());
        for (outputs, &(vertex, instance)) in drawn.iter().zip(indices) {
            for (buffer, content) in self.buffers.iter().zip(contents) {
                let is_per_vertex = buffer.step_mode == VertexStepMode::Vertex;
                let element = if is_per_vertex { vertex } else { instance };
                let ends = buffer.attributes.iter().map(|each| each.offset + each.format.size());
                let (extent, size) = (ends.max().unwrap_or(0), content.len() as u64);
                let start = start_of(element, buffer.array_stride, extent, size);
                for &VertexAttribute { format, offset, shader_location } in &buffer.attributes {
                    let expected = start.map_or(DEFAULTS, |start| {
                        decode(format, &content[(start + offset) as usize..])
                    });
                    let input = self.inputs[shader_location as usize];
                    let seen = outputs.get(&format!("user(loc{shader_location})"));
                    assert!(
                        input.matches(format, expected, seen),
                        "{format:?} at {start:?} + {offset} of {} bytes, as {input}: \
                         {seen:x?} is not {expected:?}",
                        content.len()
                    );
                }
            }
        }
    }
}

/// Bytes that differ from their neighbours, and from the harness's padding.
fn noise(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index * 37 + 11) as u8).collect()
}

fn first_vertices(count: usize) -> Vec<(u32, u32)> {
    (0..count as u32).map(|vertex| (vertex, 0)).collect()
}

/// A depth-only pipeline would lose the outputs that these tests look at.
fn alone(stage: SingleStage<'_>) -> Stage {
    Stage::alone(stage, &MslTarget::default())
}

#[test]
fn every_format_feeds_every_input_type_at_every_offset_in_a_word() {
    for format in FORMATS {
        let inputs = inputs(format);
        let alignment = format.size().min(4);
        let offsets = (0..inputs.len() as u64).map(|index| 20 * index + index * alignment % 4);
        let buffer = per_vertex(160, offsets.clone().map(|offset| (format, offset)));

        let mut content = noise(160 * EDGE_VALUE_COUNT);
        for (vertex, value) in content.chunks_mut(160).zip(edge_values(format)) {
            for offset in offsets.clone() {
                vertex[offset as usize..][..value.len()].copy_from_slice(&value);
            }
        }
        let echo = Echo::new(vec![buffer], inputs);
        let one_too_many = first_vertices(EDGE_VALUE_COUNT + 1);
        echo.check(&alone(echo.pipeline()), &[content], &one_too_many);
    }
}

/// The position that `wgsl` gives to one vertex.
fn position(wgsl: &str, buffer: VertexBuffer, content: Vec<u8>, vertex: u32) -> [f32; 4] {
    let shader = Shader::from_wgsl(wgsl).unwrap();
    let pipeline = SingleStage::new(shader.entry("vs").unwrap()).vertex_buffers([buffer]);
    let drawn = alone(pipeline).draw(&Bindings::vertex_buffers([content]), [(vertex, 0)]);
    drawn.unwrap()[0].get("position")
}

#[test]
fn the_last_vertex_needs_no_full_stride() {
    let wgsl = "@vertex fn vs(@location(0) corner: vec3f) -> @builtin(position) vec4f {
        return vec4f(corner, 1.0);
    }";
    let content = bytes((0..19_u8).map(f32::from));
    assert_eq!(position(wgsl, per_vertex(32, [(Float32x3, 0)]), content, 2), [16., 17., 18., 1.]);
}

#[test]
fn inputs_are_narrowed_and_widened() {
    let wgsl = "@vertex fn vs(
        @location(0) a: vec2f, @location(1) b: vec4f, @location(2) c: vec4u, @location(3) d: f32,
    ) -> @builtin(position) vec4f {
        return b + vec4f(c) + vec4f(a, d, 0.0);
    }";
    let buffer = per_vertex(28, [(Float32x3, 0), (Snorm16, 12), (Uint8x2, 14), (Unorm8x4Bgra, 16)]);
    let content = [bytes([100_f32, 200.0, 300.0]), vec![0x00, 0x80, 10, 20, 0, 0, 255, 0]].concat();
    assert_eq!(position(wgsl, buffer, content, 0), [109.0, 220.0, 1.0, 2.0]);
}

#[test]
fn each_buffer_steps_by_its_own_index_or_not_at_all() {
    let echo = Echo::widest(vec![
        per_vertex(4, [(Uint8x4, 0)]),
        VertexBuffer::default(),
        layout(8, VertexStepMode::Instance, 1, [(Sint16x2, 4)]),
        layout(0, VertexStepMode::Vertex, 2, [(Uint32, 8)]),
    ]);
    let stage = alone(echo.pipeline());
    let indices = [(0, 0), (3, 0), (0, 2), (1, 1), (u32::MAX, 1), (1, u32::MAX)];
    echo.check(&stage, &[noise(16), vec![], noise(24), noise(12)], &indices);
    echo.check(&stage, &[noise(16), vec![], noise(23), noise(11)], &indices);
}

#[test]
fn a_size_that_is_no_multiple_of_4_keeps_its_last_bytes() {
    let echo = Echo::widest(vec![per_vertex(4, [(Uint16, 0)])]);
    let bindings = Bindings::vertex_buffers([bytes([1_u16, 0, 2])]);
    let drawn = alone(echo.pipeline()).draw(&bindings, first_vertices(3)).unwrap();
    let seen: Vec<[u32; 4]> = drawn.iter().map(|outputs| outputs.get("user(loc0)")).collect();
    assert_eq!(seen, [[1, 0, 0, 1], [2, 0, 0, 1], [2, 0, 0, 1]]);
}

#[test]
fn no_size_and_no_index_reaches_the_guard_page() {
    let echo = Echo::widest(vec![per_vertex(16, [(Float32x2, 0), (Unorm8, 9)])]);
    let stage = alone(echo.pipeline());
    let indices: Vec<_> = (0..4).chain(FAR_INDICES).map(|vertex| (vertex, 0)).collect();
    for size in 0..=33 {
        echo.check(&stage, &[noise(size)], &indices);
    }
}

#[test]
fn without_robustness_the_same_reads_reach_it() {
    let echo = Echo::widest(vec![per_vertex(16, [(Float32x2, 0), (Unorm8, 9)])]);
    let stage = alone(echo.pipeline().robustness(Robustness::Off));
    echo.check(&stage, &[noise(26)], &first_vertices(2));
    for (size, vertex) in [(0, 0), (6, 0), (26, 2), (26, u32::MAX)] {
        let drawn = stage.draw(&Bindings::vertex_buffers([noise(size)]), [(vertex, 0)]);
        assert_eq!(drawn, Err(Fault::Memory), "vertex {vertex} of {size} bytes");
    }
}

#[test]
fn vertex_0_can_lie_at_an_offset_given_in_the_immediates() {
    let echo = Echo::widest(vec![per_vertex(8, [(Uint16, 4)])]);
    let stage = alone(echo.pipeline().state(State {
        vertex_buffers: echo.buffers.clone(),
        vertex_offsets: VertexOffsets::Runtime,
        parameters: ParameterPlacement::Immediates { offset: Some(16) },
        ..State::default()
    }));
    let (content, indices) = (noise(34), first_vertices(5));
    for offset in [0, 12, 32, 36, u32::MAX - 3] {
        let mut bindings = Bindings::vertex_buffers([content.clone()]);
        bindings.parameters = bindings.parameters.vertex_buffer_offset(0, offset);
        let rest = content.get(offset as usize..).unwrap_or_default().to_vec();
        echo.compare(&stage.draw(&bindings, indices.clone()).unwrap(), &[rest], &indices);
    }
}

#[test]
fn sizes_can_come_from_a_buffer_that_the_host_keeps_by_itself() {
    let echo = Echo::widest(vec![
        per_vertex(4, [(Uint8x2, 0)]),
        VertexBuffer::default(),
        layout(4, VertexStepMode::Vertex, 1, [(Sint32, 0)]),
    ]);
    let slots = MslSlots {
        vertex_buffers: [(0, 30), (2, 28)].into(),
        vertex_buffer_sizes: Some(VertexBufferSizes { slot: 5, buffers: vec![0, 1, 2] }),
        ..MslSlots::default()
    };
    let target = MslTarget { slots: [(ShaderStage::Vertex, slots)].into(), ..MslTarget::default() };
    let msl = echo.pipeline().to_msl(&target).unwrap();
    let stage = Stage::new(&msl.stage, &msl.reflection);
    echo.check(&stage, &[noise(10), noise(100), noise(4)], &first_vertices(4));
}

#[test]
fn generated_layouts_decode_at_any_size() {
    // A format, its place in units of its alignment, and its input's type.
    let attribute = (select(&FORMATS[..]), 0..6_u64, any::<prop::sample::Index>());
    let stride_beyond_end = prop_oneof![1 => Just(None), 5 => (0..3_u64).prop_map(Some)];
    let step_mode = select(&[VertexStepMode::Vertex, VertexStepMode::Instance][..]);
    let buffer = (vec(attribute, 1..5), stride_beyond_end, step_mode);
    for_all(24, (vec(buffer, 1..4), vec(vec(0..120_usize, 3), 6)), |(buffers, sizes)| {
        let (mut layouts, mut types) = (Vec::new(), Vec::new());
        for (attributes, spare_words, step_mode) in buffers {
            let placed =
                attributes.iter().map(|&(format, at, _)| (format, at * format.size().min(4)));
            let end = placed.clone().map(|(format, offset)| offset + format.size()).max().unwrap();
            let stride = spare_words.map_or(0, |words| end.next_multiple_of(4) + 4 * words);
            layouts.push(layout(stride, step_mode, types.len() as u32, placed));
            types.extend(attributes.iter().map(|(format, _, input)| *input.get(&inputs(*format))));
        }
        let echo = Echo::new(layouts, types);
        let stage = alone(echo.pipeline());
        let indices = (0..8).chain(FAR_INDICES);
        let indices: Vec<_> = indices.clone().zip(indices.rev()).collect();
        for sizes in sizes {
            echo.check(&stage, &sizes.into_iter().map(noise).collect::<Vec<_>>(), &indices);
        }
    });
}
