//! Generated interfaces, layouts and options: valid after every pass, and the same on every run.

use naga_pipeline::{
    Clip, ClipMode, ClipPlanes, DepthClamp, ErrorKind, MslTarget, ParameterPlacement,
    RenderPipeline, Robustness, Shader, SpirvTarget, State, VertexBuffer, VertexOffsets,
    naga::ResourceBinding,
    passes::{
        Multisampling,
        clip_distances::hide_distances,
        entry_point_io::canonicalize,
        parameters::Declared,
        robustness::add_bounds_checks,
        vertex_pulling::{self, Bounds, pull_vertices},
    },
    wgpu_types::{PrimitiveTopology, VertexAttribute, VertexFormat as F, VertexStepMode},
};
use proptest::{
    collection::vec, option, prelude::*, sample::select, strategy::ValueTree,
    test_runner::TestRunner,
};

use crate::{
    modules::{run, validate_after},
    seeded::seeded,
};

/// A type that can have a location, and formats that can feed each of its leaves.
#[derive(Clone, Debug)]
struct Shape {
    wgsl: String,
    leaves: Vec<F>,
}

fn shapes() -> impl Strategy<Value = Shape> {
    let floats = || {
        select(&[
            F::Float32x3,
            F::Float16x2,
            F::Unorm8,
            F::Snorm16x4,
            F::Unorm8x4Bgra,
            F::Snorm10_10_10_2,
        ])
    };
    let shape = |(wgsl, leaves): (&str, Vec<F>)| Shape { wgsl: wgsl.to_owned(), leaves };
    let leaf = prop_oneof![
        (select(&["f32", "vec2f", "vec3h", "vec4f"]), vec(floats(), 1)).prop_map(shape),
        (select(&["u32", "vec3u"]), vec(select(&[F::Uint8x2, F::Uint16, F::Uint32x4]), 1))
            .prop_map(shape),
        (select(&["i32", "vec4i"]), vec(select(&[F::Sint8, F::Sint16x2, F::Sint32]), 1))
            .prop_map(shape),
        (select(&["mat2x2f", "mat2x3f"]), vec(floats(), 2)).prop_map(shape),
        (Just("Pair"), floats().prop_map(|format| vec![format, F::Uint8x4])).prop_map(shape),
    ];
    leaf.prop_recursive(2, 3, 1, |inner| {
        (inner, 1..3_usize).prop_map(|(Shape { wgsl, leaves }, length)| Shape {
            wgsl: format!("array<{wgsl}, {length}>"),
            leaves: leaves.repeat(length),
        })
    })
}

/// `@location(n) name: type` for each shape, with no location left out.
fn declare(shapes: &[Shape], prefix: &str, qualifier: &str) -> Vec<String> {
    let mut location = 0;
    let declare = |(index, shape): (usize, &Shape)| {
        location += shape.leaves.len();
        format!(
            "@location({}) {qualifier} {prefix}{index}: {},",
            location - shape.leaves.len(),
            shape.wgsl
        )
    };
    shapes.iter().enumerate().map(declare).collect()
}

#[derive(Clone, Debug)]
struct Case {
    source: String,
    state: State,
}

prop_compose! {
    fn sources()(
        inputs in vec(shapes(), 1..4),
        loose in 0..4_usize,
        varyings in vec(shapes(), 0..3),
        flat in select(&["", "@interpolate(flat)"]),
        planes in 0..9_u32,
        reads_planes in any::<bool>(),
        fragment_input in select(&["", "@builtin(sample_mask) m: u32", "@builtin(sample_index) s: u32"]),
        fragment_output in select(&["", "@builtin(sample_mask) m: u32", "@builtin(frag_depth) z: f32"]),
        effect in select(&["", "data[k] = 1u;", "k = atomicAdd(&count, k);", "if k > 2u { discard; }"]),
    ) -> (String, Vec<F>) {
        let mut members = declare(&inputs, "a", "");
        let loose = members.split_off(loose.min(members.len())).concat();
        let (members, varyings) = (members.concat(), declare(&varyings, "v", flat).concat());
        let distances = if planes > 0 { format!("@builtin(clip_distances) d: array<f32, {planes}>,") } else { String::new() };
        let read = if reads_planes { &distances[..] } else { "" };
        let source = format!(
            "enable f16; enable clip_distances;
             struct Pair {{ x: vec2f, n: u32 }}
             struct In {{ {members} @builtin(instance_index) instance: u32 }}
             struct Out {{ {varyings} {distances} @builtin(position) at: vec4f }}
             struct Colors {{ @location(0) color: array<vec4f, 2>, {fragment_output} }}
             var<immediate> pick: u32;
             @group(0) @binding(0) var<storage> places: array<vec4f>;
             @group(1) @binding(0) var<storage, read_write> data: array<u32>;
             @group(1) @binding(1) var<storage, read_write> count: atomic<u32>;
             @vertex fn vs({loose} in: In) -> Out {{ var out: Out; out.at = places[in.instance + pick]; return out; }}
             @fragment fn fs({varyings} {read} {fragment_input}) -> Colors {{
                 var out: Colors; var k = pick; {effect} out.color[k].x = 1.0; return out;
             }}"
        );
        (source, inputs.into_iter().flat_map(|shape| shape.leaves).collect())
    }
}

prop_compose! {
    fn states()(
        robustness in select(&[Robustness::On, Robustness::On, Robustness::Off]),
        parameters in select(&[ParameterPlacement::AfterVertexBuffers, ParameterPlacement::Immediates { offset: None }]),
        vertex_offsets in select(&[VertexOffsets::Zero, VertexOffsets::Runtime]),
        topology in option::of(select(&[PrimitiveTopology::PointList, PrimitiveTopology::TriangleStrip])),
        count in option::of(select(&[1, 4, 8])),
        alpha_to_coverage in proptest::bool::weighted(0.1),
        sample_mask in select(&[u32::MAX, 0b0101, 0]),
        depth_clamp in select(&[DepthClamp::Off, DepthClamp::Runtime]),
        mode in select(&[ClipMode::Native, ClipMode::Emulate, ClipMode::Emulate, ClipMode::Ignore]),
        planes in select(vec![ClipPlanes::All, ClipPlanes::Constant(5), ClipPlanes::Runtime, ClipPlanes::Member("pick".into())]),
    ) -> State {
        let (multisampling, clip) = (Multisampling { count, alpha_to_coverage }, Clip { mode, planes, ..Clip::default() });
        State { robustness, parameters, vertex_offsets, topology, multisampling, sample_mask, depth_clamp, clip, ..State::default() }
    }
}

prop_compose! {
    fn cases()((source, formats) in sources(), state in states(), slots in vec(0..3_usize, 24), flaw in 0..20) -> Case {
        let mut buffers = vec![VertexBuffer::default(); 3];
        buffers[1].step_mode = VertexStepMode::Instance;
        for ((shader_location, format), slot) in (0..).zip(formats).zip(slots) {
            let buffer = &mut buffers[slot];
            let offset = buffer.array_stride.next_multiple_of(format.size().min(4));
            buffer.attributes.push(VertexAttribute { format, offset, shader_location });
            buffer.array_stride = offset + format.size();
        }
        buffers.iter_mut().for_each(|buffer| buffer.array_stride = buffer.array_stride.next_multiple_of(4));
        match flaw {
            0 => buffers[0].array_stride += 2,
            1 => drop(buffers[0].attributes.pop()),
            2 => buffers[2].array_stride = 0,
            3 => buffers.clear(),
            _ => {}
        }
        Case { source, state: State { vertex_buffers: buffers, ..state } }
    }
}

fn compile(shader: &Shader, state: &State, checked: bool) -> naga_pipeline::Result<String> {
    let pipeline =
        RenderPipeline::new(shader.entry("vs")?).fragment(shader.entry("fs")?).state(state.clone());
    let msl = if checked { pipeline.clone().inspect(&validate_after) } else { pipeline.clone() }
        .to_msl(&MslTarget::default())?;
    let wgsl = pipeline.to_wgsl()?;
    if checked {
        for stage in wgsl.fragment.iter().chain([&wgsl.vertex]) {
            Shader::from_wgsl(&stage.code).unwrap();
        }
    }
    Ok(format!("{msl:?} {wgsl:?} {:?}", pipeline.to_spirv(&SpirvTarget::default())?))
}

/// The properties below also hold for a pipeline that is refused, so most must not be.
#[test]
fn most_generated_pipelines_compile() {
    let (mut runner, count) = (TestRunner::deterministic(), 100);
    let compiles = |_: &usize| {
        let case = cases().new_tree(&mut runner).unwrap().current();
        compile(&Shader::from_wgsl(&case.source).unwrap(), &case.state, false).is_ok()
    };
    let compiled = (0..count).filter(compiles).count();
    assert!(compiled >= count * 3 / 5, "only {compiled} of {count} compiled");
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn pipelines_are_valid_or_refused_and_always_alike(case in cases()) {
        let shader = Shader::from_wgsl(&case.source).unwrap();
        let first = compile(&shader, &case.state, true);
        if let Err(error) = &first {
            let expected = [ErrorKind::VertexLayout, ErrorKind::PipelineState, ErrorKind::Limit].contains(&error.kind())
                || (case.state.clip.mode == ClipMode::Ignore && error.message().contains("disagree"));
            prop_assert!(expected, "{error}");
        }

        let reread = Shader::from_wgsl(&case.source).unwrap();
        let others = std::thread::scope(|scope| {
            [&shader, &reread].map(|shader| scope.spawn(|| compile(shader, &case.state, false))).map(|each| each.join().unwrap())
        });
        for other in others {
            prop_assert_eq!(format!("{other:?}"), format!("{first:?}"));
        }
    }

    #[test]
    fn passes_in_any_order_leave_the_module_valid_or_untouched(case in cases(), order in Just([0, 1, 2, 3]).prop_shuffle()) {
        let State { vertex_buffers, sample_mask: mask, .. } = case.state;
        let mut module = Shader::from_wgsl(&case.source).unwrap().module().clone();
        let pulling = vertex_pulling::Config {
            buffers: &vertex_buffers,
            first_binding: ResourceBinding { group: 1 + mask % 2, binding: 0 },
            bounds: Bounds::Checked,
            parameters: &Declared::new(),
        };
        for pass in order {
            // `run` makes the assertions, whichever way the pass ends.
            let _ = run(&mut module, |module| match pass {
                0 => canonicalize(module, &Default::default()).map(drop),
                1 => pull_vertices(module, &pulling).map(drop),
                2 => hide_distances(module).map(drop),
                _ => add_bounds_checks(module, &Default::default()),
            });
        }
    }
}
