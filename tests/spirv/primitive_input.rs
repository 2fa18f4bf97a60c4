//! Tessellation and geometry entry points, and the builtins that come with them.

use std::{fs, process::Command};

use naga_pipeline::{
    ErrorKind, Shader,
    stage::{ExtraBuiltIn, Interface, Leaf, PrimitiveKind},
};

use crate::{
    glsl,
    input_support::{assert_says, shader},
};

const POINTS: &str = "layout(points) in; layout(points, max_vertices = 1) out;";

#[test]
fn layer_and_viewport_pass_from_a_vertex_to_a_fragment_stage() {
    let interface =
        |shader: Shader| Interface::of(shader.module(), &shader.module().entry_points[0]).unwrap();
    let vertex = interface(shader(
        "vert",
        "#extension GL_ARB_shader_viewport_layer_array : require
        void main() { gl_Layer = 1; gl_ViewportIndex = 2; }",
    ));
    let fragment = interface(shader(
        "frag",
        "layout(location = 0) out int color; void main() { color = gl_Layer + gl_ViewportIndex; }",
    ));
    for builtin in [ExtraBuiltIn::Layer, ExtraBuiltIn::ViewportIndex] {
        let wanted = Some(Leaf::extra(builtin).ty);
        assert_eq!(vertex.output(builtin).map(|leaf| leaf.ty), wanted);
        assert_eq!(fragment.input(builtin).map(|leaf| leaf.ty), wanted);
    }
}

#[test]
fn one_module_holds_stages_of_every_kind() {
    let folder = tempfile::tempdir().unwrap();
    let mut link = Command::new("spirv-link");
    for (stage, source) in [
        ("tesc", "layout(vertices = 3) out; void main() { gl_TessLevelOuter[0] = 1.0; }"),
        ("vert", "void main() { gl_Position = vec4(1); }"),
        ("geom", &format!("{POINTS} void main() {{ EmitVertex(); }}")),
    ] {
        fs::write(folder.path().join(stage), glsl::compile(stage, source)).unwrap();
        link.arg(stage);
    }
    assert!(link.args(["-o", "all"]).current_dir(&folder).status().unwrap().success());
    let shader = Shader::from_spirv(&fs::read(folder.path().join("all")).unwrap()).unwrap();

    let entries: Vec<_> = shader.primitive_entries().map(|it| (it.kind(), it.name())).collect();
    assert_eq!(entries, [(PrimitiveKind::Control, "main"), (PrimitiveKind::Geometry, "main")]);
    crate::input_support::assert_compiles(&shader);
    let error = shader.primitive_entry(PrimitiveKind::Evaluation, "main").unwrap_err();
    assert_says(&error, ErrorKind::EntryPoint, "no tessellation evaluation entry point");
    assert_eq!(
        error.notes(),
        ["it has `main` (vertex), `main` (tessellation control), `main` (geometry)"]
    );
}

#[test]
fn what_cannot_be_lowered_is_refused_by_name() {
    for (code, words) in [
        ("void main() { EmitStreamVertex(1); }", "a vertex stream other than 0"),
        ("layout(location = 0, stream = 1) out float x; void main() {}", "a vertex stream"),
        (
            "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float x; void main() {}",
            "transform feedback",
        ),
        (
            "#extension GL_EXT_multiview : require
            void main() { gl_Position = vec4(gl_ViewIndex); }",
            "`ViewIndex` in a geometry stage",
        ),
        ("void main() { memoryBarrier(); }", "a barrier"),
    ] {
        let error = Shader::from_spirv(&glsl::compile("geom", &format!("{POINTS}\n{code}")));
        assert_says(&error.unwrap_err(), ErrorKind::Unsupported, words);
    }
}

#[test]
fn stream_zero_is_the_rasterized_one() {
    let source = format!("{POINTS} void main() {{ EmitStreamVertex(0); EndStreamPrimitive(0); }}");
    assert_eq!(shader("geom", &source).primitive_entries().count(), 1);
}
