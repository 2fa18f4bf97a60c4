//! Finding out which attributes a vertex stage was given, and which it should have been.

use std::{fmt::Write, ops::Range};

use naga_pipeline::{Robustness, Shader, VertexBuffer, wgpu::Fetch};
use wgpu::{PrimitiveTopology, VertexAttribute, VertexStepMode};

use crate::{
    gpu::{Binding, Gpu, Target},
    routes::{Call, ROUTES, Route, Scene, Vertices, stages},
    vertex_formats::{DEFAULTS, Input, Scalar, decode, start_of},
};

/// A vertex buffer, of which `slice` is bound.
#[derive(Clone, Debug)]
pub struct Stream {
    pub layout: VertexBuffer,
    pub bytes: Vec<u8>,
    pub slice: Range<usize>,
}

impl Stream {
    pub fn whole(layout: VertexBuffer, bytes: Vec<u8>) -> Self {
        Self { layout, slice: 0..bytes.len(), bytes }
    }
}

/// A draw whose vertex stage writes down its inputs.
#[derive(Clone, Debug)]
pub struct Fetching {
    pub streams: Vec<Stream>,
    /// By location.
    pub inputs: Vec<(u32, Input)>,
    pub call: Call,
}

/// One input of one vertex of one instance.
struct Reading {
    /// Where the shader writes it.
    place: usize,
    input: Input,
    attribute: VertexAttribute,
    expected: [f64; 4],
}

impl Fetching {
    /// Asserts that both routes give what fixed function gives, and what the CPU decodes.
    #[track_caller]
    pub fn assert_as_fixed_function(&self) {
        let fixed = self.run(Route::Naga, Fetch::FixedFunction, Robustness::On);
        for pulled in self.assert_as_decoded() {
            for Reading { place, input, attribute, .. } in self.readings() {
                let is_snorm = format!("{:?}", attribute.format).starts_with("Snorm");
                let expected = fixed[place].map(|bits| match input.scalar {
                    Scalar::U32 => bits.into(),
                    Scalar::I32 => (bits as i32).into(),
                    // Per instance, lavapipe does not stop the lowest number at -1.
                    _ if is_snorm => f32::from_bits(bits).max(-1.0).into(),
                    _ => f32::from_bits(bits).into(),
                });
                let same = pulled[place] == fixed[place]
                    || near(input, attribute, expected, pulled[place]);
                assert!(
                    same,
                    "{attribute:?} as {input}: {:x?}, fixed {:x?}",
                    pulled[place], fixed[place]
                );
            }
        }
    }

    /// Asserts that both routes give what the CPU decodes, and gives their results.
    #[track_caller]
    pub fn assert_as_decoded(&self) -> [Vec<[u32; 4]>; 2] {
        ROUTES.map(|route| {
            let seen = self.run(route, Fetch::Pulled, Robustness::On);
            assert_eq!(self.faults(&seen), Vec::<String>::new(), "{route:?}");
            seen
        })
    }

    /// What of `seen` is not what the CPU decodes.
    pub fn faults(&self, seen: &[[u32; 4]]) -> Vec<String> {
        let fault = |Reading { place, input, attribute, expected }| {
            let seen = seen[place];
            (!input.matches(attribute.format, expected, seen))
                .then(|| format!("{attribute:?} as {input}: {seen:x?}, not {expected:?}"))
        };
        self.readings().into_iter().filter_map(fault).collect()
    }

    #[track_caller]
    pub fn run(&self, route: Route, fetch: Fetch, robustness: Robustness) -> Vec<[u32; 4]> {
        let gpu = Gpu::get();
        let shader = Shader::from_wgsl(&self.source()).unwrap();
        let layouts = self.streams.iter().map(|stream| &stream.layout);
        let pipeline = stages(&shader).vertex_buffers(layouts).robustness(robustness);

        let count = self.call.instances.len() * self.span() * self.inputs.len();
        let seen = gpu.buffer(&vec![0xdead_beef_u32; 4 * count]);
        let buffers: Vec<_> = self.streams.iter().map(|stream| gpu.buffer(&stream.bytes)).collect();
        let slices = self.streams.iter().zip(&buffers).map(|(Stream { slice, .. }, buffer)| {
            Some(buffer.slice(slice.start as u64..slice.end as u64))
        });
        let scene = Scene {
            bindings: vec![Binding::storage(0, 0, &seen)],
            vertex_buffers: slices.collect(),
            fetch,
            topology: PrimitiveTopology::PointList,
            target: Target { color: None, depth: true, ..Target::default() },
            call: self.call.clone(),
            ..Scene::default()
        };
        route.draw(&pipeline, &scene);
        gpu.read(&seen)
    }

    fn vertices(&self) -> Vec<u32> {
        match &self.call.vertices {
            Vertices::Range(range) => range.clone().collect(),
            Vertices::Indexed { indices, base_vertex } => {
                indices.iter().map(|index| index.wrapping_add_signed(*base_vertex)).collect()
            }
        }
    }

    fn first_vertex(&self) -> u32 {
        self.vertices().into_iter().min().unwrap()
    }

    /// From the first vertex to the last.
    fn span(&self) -> usize {
        (self.vertices().into_iter().max().unwrap() - self.first_vertex()) as usize + 1
    }

    fn source(&self) -> String {
        let (mut parameters, mut writes) = (String::new(), String::new());
        for (index, (location, input)) in self.inputs.iter().enumerate() {
            write!(parameters, ", @location({location}) a{index}: {input}").unwrap();
            let bits = input.bits_in_wgsl(&format!("a{index}"));
            write!(writes, "seen[first + {index}] = {bits};").unwrap();
        }
        format!(
            "enable f16;
             @group(0) @binding(0) var<storage, read_write> seen: array<vec4u>;
             @vertex fn vs(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32
                           {parameters}) -> @builtin(position) vec4f {{
                 let first = ((instance - {}u) * {} + (vertex - {}u)) * {};
                 {writes}
                 return vec4f(0, 0, 0, 1);
             }}",
            self.call.instances.start,
            self.span(),
            self.first_vertex(),
            self.inputs.len(),
        )
    }

    fn readings(&self) -> Vec<Reading> {
        let mut readings = Vec::new();
        let (first_vertex, span) = (self.first_vertex(), self.span());
        for (row, instance) in self.call.instances.clone().enumerate() {
            for vertex in self.vertices() {
                let first = (row * span + (vertex - first_vertex) as usize) * self.inputs.len();
                for (index, &(location, input)) in self.inputs.iter().enumerate() {
                    let (stream, attribute) = self.attribute(location);
                    let expected = match stream.layout.step_mode {
                        VertexStepMode::Vertex => self.expected(stream, attribute, vertex),
                        VertexStepMode::Instance => self.expected(stream, attribute, instance),
                    };
                    readings.push(Reading { place: first + index, input, attribute, expected });
                }
            }
        }
        readings
    }

    fn attribute(&self, location: u32) -> (&Stream, VertexAttribute) {
        let mut all = (self.streams.iter())
            .flat_map(|stream| stream.layout.attributes.iter().map(move |&each| (stream, each)));
        all.find(|(_, each)| each.shader_location == location).unwrap()
    }

    /// An element is there if the slice, rounded up to a word, has all that is read of it.
    /// Otherwise the last one that is there stands in.
    fn expected(&self, stream: &Stream, attribute: VertexAttribute, element: u32) -> [f64; 4] {
        let used = stream.layout.attributes.iter().filter(|each| {
            self.inputs.iter().any(|(location, _)| *location == each.shader_location)
        });
        let extent = used.map(|each| each.offset + each.format.size()).max().unwrap();
        let size = stream.slice.len().next_multiple_of(4) as u64;
        let Some(start) = start_of(element, stream.layout.array_stride, extent, size) else {
            return DEFAULTS;
        };
        let mut bytes = stream.bytes[stream.slice.start..].to_vec();
        bytes.extend([0; 3]);
        decode(attribute.format, &bytes[(start + attribute.offset) as usize..])
    }
}

/// Like `Input::matches`, where `expected` has been rounded too.
fn near(input: Input, attribute: VertexAttribute, expected: [f64; 4], seen: [u32; 4]) -> bool {
    let unround = |value: f64| match input.scalar {
        Scalar::F16 if value.is_finite() && value != 0.0 => value.next_up(),
        _ => value,
    };
    input.matches(attribute.format, expected.map(unround), seen)
}
