//! The entry-point pass, run alone.

use naga_pipeline::{
    Shader, SingleStage, SpirvTarget, VertexBuffer, ir,
    naga::{BuiltIn, Statement},
    passes::entry_point_io::{Config, DeclaredBuiltins, Interface, canonicalize},
    wgpu_types::{PrimitiveTopology, VertexAttribute, VertexFormat},
};

use crate::modules::{parse, refuses, run, validate_after, wgsl};

const STAGES: &str = "
    struct In { @builtin(vertex_index) n: u32, @location(1) uv: vec2f }
    @vertex fn vs(in: In, @location(0) p: vec4f) -> @builtin(position) vec4f { return p * f32(in.n); }
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return at; }";

#[test]
fn declared_builtins_are_hoisted_and_still_passed_directly() {
    let mut module = parse(STAGES);
    let report = run(&mut module, |module| canonicalize(module, &Config::default())).unwrap();

    let hoisted: Vec<_> = report.builtins.keys().copied().collect();
    assert_eq!(hoisted, [BuiltIn::VertexIndex, BuiltIn::Position { invariant: false }]);
    let text = wgsl(&module);
    assert!(text.contains("var<private> vertex_index: u32;"), "{text}");
    assert!(
        text.contains("vertex_index = n;") && text.contains("vs_inner(In(n, uv), p)"),
        "{text}"
    );
    assert!(text.contains("position = at;") && text.contains("fs_inner(at)"), "{text}");
}

#[test]
fn a_builtin_that_is_asked_for_goes_to_the_stages_that_have_it() {
    let mut module = parse(STAGES);
    let config =
        Config { declared: DeclaredBuiltins::PassOn, requested: vec![BuiltIn::InstanceIndex] };
    let report = run(&mut module, |module| canonicalize(module, &config)).unwrap();

    assert_eq!(report.builtins.keys().collect::<Vec<_>>(), [&BuiltIn::InstanceIndex]);
    let has_it = |index| {
        Interface::of(&module, &module.entry_points[index])
            .unwrap()
            .input(BuiltIn::InstanceIndex)
            .is_some()
    };
    assert_eq!([has_it(0), has_it(1)], [true, false]);
}

#[test]
fn a_builtin_that_no_stage_has_is_refused() {
    let config = Config { requested: vec![BuiltIn::LocalInvocationId], ..Config::default() };
    refuses(&mut parse(STAGES), "`@builtin(local_invocation_id)`", |module| {
        canonicalize(module, &config)
    });
}

#[test]
fn a_stage_has_one_wrapper_however_many_passes_edit_it() {
    // Legalizing, clipping, the point size and pulling all edit this stage.
    let shader = Shader::from_wgsl(
        "enable clip_distances;
         struct Out { @builtin(position) p: vec4f, @builtin(clip_distances) d: array<f32, 1> }
         @vertex fn vs(@location(0) p: array<vec4f, 1>) -> Out { return Out(p[0], array(1.0)); }",
    )
    .unwrap();
    let attribute =
        VertexAttribute { format: VertexFormat::Float32x4, offset: 0, shader_location: 0 };
    let buffer =
        VertexBuffer { array_stride: 16, attributes: vec![attribute], ..Default::default() };
    let last = std::sync::Mutex::new(None);
    let keep = |_: &str, module: &naga_pipeline::naga::Module| {
        *last.lock().unwrap() = Some(module.clone())
    };
    SingleStage::new(shader.entry("vs").unwrap())
        .clip(naga_pipeline::ClipMode::Emulate)
        .topology(PrimitiveTopology::PointList)
        .vertex_buffers([buffer])
        .inspect(&keep)
        .to_spirv(&SpirvTarget::default())
        .unwrap();

    let module = last.into_inner().unwrap().unwrap();
    let names: Vec<_> =
        module.functions.iter().map(|(_, each)| each.name.as_deref().unwrap()).collect();
    assert_eq!(names, ["vs_inner"]);
    let calls = ir::walk::statements(&module.entry_points[0].function.body)
        .filter(|each| matches!(each, Statement::Call { .. }));
    assert_eq!(calls.count(), 1);
    let structs = module.types.iter().filter_map(|(_, ty)| ty.name.as_deref());
    assert_eq!(structs.collect::<Vec<_>>(), ["Out", "vs_outputs"]);
}

#[test]
fn other_stages_stay_unwrapped_and_are_still_guarded() {
    let shader = Shader::from_wgsl(
        "enable wgpu_mesh_shader;
         var<task_payload> payload: array<u32, 4>;
         @task @payload(payload) @workgroup_size(1)
         fn choose(@builtin(workgroup_id) id: vec3u) -> @builtin(mesh_task_size) vec3u {
             payload[id.x] = 1u;
             return id;
         }",
    )
    .unwrap();
    let pipeline = SingleStage::new(shader.entry("choose").unwrap()).inspect(&validate_after);
    let module = pipeline.to_naga().unwrap().stage.code;
    assert!(module.functions.is_empty());
    assert!(wgsl(&module).contains("payload[min(id.x, 3u)]"));
    pipeline.to_spirv(&SpirvTarget::default()).unwrap();
}

#[test]
fn a_module_with_composite_locations_is_taken_like_wgsl() {
    let module =
        parse("@fragment fn fs(@location(3) frame: mat2x4f, @location(0) ids: array<u32, 2>) {}");
    let shader = Shader::from_module(module).unwrap();
    let reflection = SingleStage::new(shader.entry("fs").unwrap()).to_naga().unwrap().reflection;
    let inputs: Vec<_> = reflection.stages[0]
        .inputs
        .iter()
        .map(|each| format!("{}: {}", each.name, each.ty))
        .collect();
    assert_eq!(inputs, ["ids_0: u32", "ids_1: u32", "frame_0: vec4<f32>", "frame_1: vec4<f32>"]);
}
