//! Overrides that stay open take the host's value, or else their default.

use naga_pipeline::{
    GeometryOutput, MslTarget, PrimitiveState, RenderPipeline, Shader, SingleStage,
    stage::PrimitiveKind, wgpu_types::PrimitiveTopology,
};

use crate::{
    glsl::glsl,
    host::{Bindings, Stage},
    metal::Values,
};

fn kernel(stage: SingleStage<'_>) -> Stage {
    Stage::alone(stage, &MslTarget { function_constants: true, ..MslTarget::default() })
}

fn main_of(shader: &Shader) -> SingleStage<'_> {
    SingleStage::new(shader.entry("main").unwrap())
}

/// Binding 0 afterwards, which starts as six nines.
fn run(kernel: &Stage, constants: &[(u16, u32)]) -> Vec<u32> {
    let lane = Values::default().with("thread_index_in_threadgroup", 0_u32);
    let lane = (constants.iter())
        .fold(lane, |lane, (id, value)| lane.with(&format!("function_constant({id})"), *value));
    kernel.run(&Bindings::default().words(0, [9; 6]), &[vec![lane]]).unwrap().words(0)
}

fn listed(kernel: &Stage) -> Vec<(&str, u16, &str, bool)> {
    let constants = &kernel.reflection.metal.as_ref().unwrap().function_constants;
    constants.iter().map(|it| (it.name.as_deref().unwrap(), it.id, &*it.ty, it.required)).collect()
}

const IO: &str = "@group(0) @binding(0) var<storage, read_write> io: array<u32, 6>;";

#[test]
fn defaults_follow_the_values_that_they_depend_on() {
    let shader = Shader::from_wgsl(&format!(
        "{IO} override given = 1u;
         @id(0) override base = 4u;
         override derived = 24 / base + given;
         @id(7) override fog: bool;
         var<private> start = vec2(derived, 2 * base);
         fn twice() -> u32 {{ var local = 2 * derived; return local; }}
         @compute @workgroup_size(1) fn main() {{
             io = array(base, derived, start.y, twice(), u32(fog), given);
         }}"
    ))
    .unwrap();
    let kernel = kernel(main_of(&shader).constant("given", 100.0));
    assert_eq!(
        listed(&kernel),
        [("base", 0, "uint", false), ("derived", 2, "uint", false), ("fog", 7, "bool", true)]
    );
    assert_eq!(run(&kernel, &[(7, 0)]), [4, 106, 8, 212, 0, 100]);
    assert_eq!(run(&kernel, &[(7, 1), (0, 12)]), [12, 102, 24, 204, 1, 100]);
    assert_eq!(run(&kernel, &[(7, 1), (2, 5)]), [4, 5, 8, 10, 1, 100]);
    assert_eq!(run(&kernel, &[(0, 0)]), [0, 124, 0, 248, 0, 100]);
}

#[test]
fn what_a_size_depends_on_is_resolved() {
    let shader = Shader::from_wgsl(&format!(
        "{IO} override half = 2u; override count = 2 * half; override width = 1u; override open = 3u;
         var<workgroup> tile: array<u32, count + 1>;
         @compute @workgroup_size(width) fn main() {{ tile[open] = half; io[0] = tile[4] + width; }}"
    ))
    .unwrap();
    let kernel = kernel(main_of(&shader));
    assert_eq!(listed(&kernel), [("open", 3, "uint", false)]);
    assert_eq!([3, 4, 99].map(|open| run(&kernel, &[(3, open)])[0]), [1, 3, 3]);
}

#[test]
fn no_check_is_dropped_for_a_harmless_default() {
    let wgsl = Shader::from_wgsl(&format!(
        "{IO} @id(0) override index = 1u; @id(1) override divisor = 3u; @id(2) override on = false;
         @compute @workgroup_size(1) fn main() {{
             io[0] /= divisor;
             if on {{ io[2] = 2; }}
             io[index] = 7;
         }}"
    ))
    .unwrap();
    let spirv = glsl(
        "comp",
        "layout(binding = 0) buffer Io { uint io[6]; };
         layout(constant_id = 0) const uint index = 1;
         layout(constant_id = 1) const uint divisor = 3;
         layout(constant_id = 2) const bool on = false;
         layout(constant_id = 3) const uint size = 2;
         const uint next = index + size;
         shared uint tile[size];
         void main() {
             io[0] /= divisor;
             tile[1] = size;
             if (on) io[2] = tile[1];
             io[next - 2] = 7;
         }",
    );
    for shader in [wgsl, spirv] {
        let kernel = kernel(main_of(&shader));
        assert!(listed(&kernel).iter().map(|constant| constant.1).eq([0, 1, 2]));
        assert_eq!(run(&kernel, &[]), [3, 7, 9, 9, 9, 9]);
        assert_eq!(run(&kernel, &[(0, 1000), (1, 0), (2, 1)]), [9, 9, 2, 9, 9, 7]);
    }
}

/// Otherwise the host's value would reach some of the stages, and the default the others.
#[test]
fn none_stays_open_beside_a_geometry_stage() {
    let shader = Shader::from_wgsl(
        "override gain = 2.0;
         struct Vertex { @builtin(position) position: vec4f }
         struct Emitted { vertices: array<Vertex, 1> }
         @vertex fn vs() -> Vertex { return Vertex(vec4(gain)); }
         fn gs(vertices: array<Vertex, 1>) -> Emitted {
             return Emitted(array(Vertex(vertices[0].position / gain)));
         }
         @fragment fn fs() -> @location(0) vec4f { return vec4(gain); }",
    )
    .unwrap();
    let open_in = |pipeline: RenderPipeline<'_>| -> usize {
        let target = MslTarget { function_constants: true, ..MslTarget::default() };
        let stages = pipeline.to_msl(&target).unwrap().reflection.stages;
        stages.iter().map(|stage| stage.metal.as_ref().unwrap().function_constants.len()).sum()
    };
    let plain = || {
        RenderPipeline::new(shader.entry("vs").unwrap())
            .fragment(shader.entry("fs").unwrap())
            .topology(PrimitiveTopology::PointList)
    };
    assert_eq!(open_in(plain()), 2);
    let with_geometry = plain()
        .geometry(shader.primitive_entry(PrimitiveKind::Geometry, "gs").unwrap())
        .primitives(PrimitiveState {
            geometry_output: Some(GeometryOutput::Points),
            ..PrimitiveState::default()
        });
    assert_eq!(open_in(with_geometry), 0);
}

#[test]
fn one_that_sizes_something_in_one_stage_is_resolved_in_the_other() {
    let vertex = glsl(
        "vert",
        "layout(constant_id = 0) const int count = 2;
         layout(binding = 0) uniform Points { vec4 points[count]; };
         void main() { gl_Position = points[gl_VertexIndex]; }",
    );
    let fragment = glsl(
        "frag",
        "layout(constant_id = 0) const int count = 2;
         layout(location = 0) out vec4 color;
         void main() { color = vec4(1.0 / count); }",
    );
    let target = MslTarget { function_constants: true, ..MslTarget::default() };
    let pipeline = RenderPipeline::new(vertex.entry("main").unwrap())
        .fragment(fragment.entry("main").unwrap());
    for stage in pipeline.to_msl(&target).unwrap().reflection.stages {
        assert_eq!(stage.metal.unwrap().function_constants, []);
    }
}
