//! GLSL, read as SPIR-V, means the same in MSL.

use naga_pipeline::{MslTarget, RenderPipeline, Robustness, Shader, SingleStage};

use crate::{
    glslang,
    host::{Bindings, Stage, bytes, quad},
    metal::{self, Values},
};

pub fn glsl(stage: &str, source: &str) -> Shader {
    Shader::from_spirv(&glslang::compile_with(stage, source, &["--target-env", "vulkan1.1"]))
        .unwrap()
}

#[test]
fn std140_arrays_and_matrices_keep_their_offsets() {
    let shader = glsl(
        "comp",
        "layout(binding = 0) buffer Out { float seen[5]; };
         layout(binding = 1, std140) uniform In {
             float a[2]; mat2 m; layout(row_major) mat2x3 r; vec3 v; float last;
         };
         void main() { seen = float[](a[1], m[1][1], r[1][2], v.z, last); }",
    );
    let mut bindings = Bindings::default().words(0, [0; 5]);
    bindings.buffers.insert(1, bytes((0..32_u8).map(f32::from)));
    let finished = Stage::kernel_of(&shader, Robustness::On).dispatch(&bindings, 1).unwrap();
    assert_eq!(finished.words(0), [4.0, 13.0, 25.0, 30.0, 31.0].map(f32::to_bits));
}

#[test]
fn blocks_arrays_of_structs_and_components_reach_the_fragment_stage() {
    let varyings = |way| {
        format!(
            "struct Light {{ vec2 place; float power[2]; }};
             layout(location = 0) {way} Light lights[2];
             layout(location = 6) {way} Block {{ mat2 turn; flat int pick; }} block;
             layout(location = 9, component = 0) {way} float low;
             layout(location = 9, component = 2) {way} vec2 high;"
        )
    };
    let vertex = varyings("out")
        + "void main() {
               gl_Position = vec4(0, 0, 0, 1);
               for (int i = 0; i < 2; i++) lights[i] = Light(vec2(i, 7), float[](10 + i, 20 + i));
               block.turn = mat2(1, 2, 3, 4);
               block.pick = 1;
               low = 5;
               high = vec2(6, 8);
           }";
    let fragment = varyings("in")
        + "layout(location = 0) out vec4 color;
           void main() {
               Light light = lights[block.pick];
               color = vec4(light.power[block.pick], (block.turn * light.place).y, low, high.y);
           }";
    let (vertex, fragment) = (glsl("vert", &vertex), glsl("frag", &fragment));
    let (vertex, fragment) = Stage::both(
        RenderPipeline::new(vertex.entry("main").unwrap())
            .fragment(fragment.entry("main").unwrap()),
    );
    let drawn = vertex.draw(&Bindings::default(), [(0, 0), (1, 0), (2, 0)]).unwrap();
    let finished = fragment.run(&Bindings::default(), &[quad(&drawn, 8.0, [0.5, 0.5])]).unwrap();
    let color = Values::default().with("color(0)", [21_f32, 30.0, 5.0, 8.0]);
    assert_eq!(finished.lanes[0].outputs, color);
}

#[test]
fn what_only_spirv_can_say_type_checks() {
    let sources = [
        "#extension GL_KHR_shader_subgroup_ballot : require
         layout(binding = 0) buffer Io { uvec4 a, b; uint bit; };
         void main() { bit = subgroupBallotFindLSB(a & b); }",
        "#extension GL_EXT_shader_explicit_arithmetic_types : require
         layout(binding = 0) buffer Io { float16_t x; };
         void main() { x = min(x, float16_t(1.0 / 0.0)); }",
        "layout(binding = 0) buffer Io { vec3 v; float x; mat3 m; };
         void main() { m = outerProduct(v, v); x = normalize(x) + reflect(x, v.x); }",
    ];
    for source in sources {
        let shader = glsl("comp", source);
        let msl = SingleStage::new(shader.entry("main").unwrap()).to_msl(&MslTarget::default());
        metal::check(&msl.unwrap().stage.code).unwrap_or_else(|why| panic!("{source}\n{why}"));
    }
}
