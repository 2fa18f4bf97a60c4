//! Runs the wgpu examples as their documentation says, and looks at their pictures.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::BufReader,
    path::Path,
    process::Command,
};

use crate::{
    glsl,
    native::{self, Native, vk},
    scene::{Picture, assert_alike},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PREVIEW_SIDE: u32 = 256;
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// Runs an example in `folder`, and gives the pixels of `out.png`, or what it printed as it failed.
fn run(example: &str, folder: &Path, arguments: &str) -> Result<Vec<[u8; 4]>, String> {
    let done = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--all-features", "--example", example, "--manifest-path"])
        .arg(Path::new(ROOT).join("Cargo.toml"))
        .arg("--")
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .output()
        .unwrap();
    if !done.status.success() {
        assert!(!folder.join("out.png").exists());
        return Err(String::from_utf8(done.stderr).unwrap());
    }
    let file = BufReader::new(File::open(folder.join("out.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

fn preview_wgsl(source: &str) -> Result<Vec<[u8; 4]>, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.wgsl"), source).unwrap();
    run("wgpu_preview", folder.path(), "main.wgsl --vertices 3 --out out.png")
}

/// Without the alpha, in which the two backgrounds differ.
fn colors<'a>(pixels: impl IntoIterator<Item = &'a [u8; 4]>) -> Picture {
    let color = |&[r, g, b, _]: &[u8; 4]| [r, g, b, 0].map(|byte| f32::from(byte) / 255.0);
    pixels.into_iter().map(color).collect()
}

#[test]
fn the_preview_draws_what_the_driver_does() {
    let patches = (native::Topology::Patches(3), "[tessellation]\npatchControlPoints = 3");
    let points = (
        native::Topology::Primitives(vk::PrimitiveTopology::POINT_LIST),
        "[primitive]\ntopology = 'point-list'",
    );
    for (case, (topology, file), vertices) in [
        ("rounded_triangles", patches, 6),
        ("clip_dynamic_index", patches, 6),
        ("sprites_in_order", points, 7),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("pipeline.toml"), file).unwrap();
        let mut arguments =
            format!("--pipeline pipeline.toml --vertices {vertices} --instances 2 --out out.png");
        let mut modules = Vec::new();
        for stage in ["vert", "tesc", "tese", "geom", "frag"] {
            let path = format!("{ROOT}/tests/cases/{case}/main.{stage}");
            let Ok(source) = fs::read_to_string(path) else { continue };
            let module = glsl::compile(stage, &source);
            fs::write(folder.path().join(format!("{stage}.spv")), &module).unwrap();
            arguments = format!("{stage}.spv {arguments}");
            modules.push((stage, module));
        }
        let ours = run("wgpu_preview", folder.path(), &arguments).unwrap();

        let stages = modules.iter().map(|(stage, module)| match *stage {
            "vert" => native::Stage::vertex(module),
            "tesc" => native::Stage::control(module),
            "tese" => native::Stage::evaluation(module),
            "geom" => native::Stage::geometry(module),
            _ => native::Stage::fragment(module),
        });
        let theirs = Native::get().draw(&native::Draw {
            topology,
            target: native::Target {
                format: vk::Format::R8G8B8A8_UNORM,
                size: [PREVIEW_SIDE; 2],
                ..Default::default()
            },
            vertices: 0..vertices,
            instances: 0..2,
            ..native::Draw::new(stages.collect::<Vec<_>>())
        });
        assert_alike(&colors(&ours), &colors(&theirs.pixels::<[u8; 4]>()));
    }
}

#[test]
fn the_preview_draws_a_plain_pipeline_with_y_up() {
    let pixels = preview_wgsl(
        "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
             return vec4f(array(vec2f(-3, 0), vec2f(3, 0), vec2f(0, 3))[i], 0, 1);
         }
         @fragment fn fs() -> @location(0) vec4f { return vec4f(0.2, 0.4, 0.6, 1); }",
    );
    let half = (PREVIEW_SIDE * PREVIEW_SIDE / 2) as usize;
    assert!(pixels.unwrap() == [vec![[51, 102, 153, 255]; half], vec![BLACK; half]].concat());
}

#[test]
fn the_preview_refuses_bindings() {
    let said = preview_wgsl(
        "@group(0) @binding(0) var<uniform> color: vec4f;
         @vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }
         @fragment fn fs() -> @location(0) vec4f { return color; }",
    );
    assert!(said.as_ref().is_err_and(|said| said.contains("binds none")), "{:?}", said.err());
}

#[test]
fn the_terrain_has_no_cracks() {
    let pixels = run("wgpu_terrain", tempfile::tempdir().unwrap().path(), "out.png").unwrap();
    let (sky, ground) = (pixels[0], &pixels[pixels.len() / 2..]);
    assert!(!ground.contains(&sky));
    assert!(BTreeSet::from_iter(ground).len() > 1000);
}

#[test]
fn the_other_examples_draw_something() {
    for example in ["wgpu_clip_planes", "wgpu_vertex_pulling"] {
        let pixels = run(example, tempfile::tempdir().unwrap().path(), "out.png").unwrap();
        assert!(BTreeSet::from_iter(pixels).len() > 1000, "{example}");
    }
}
