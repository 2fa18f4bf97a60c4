//! The binary, on files as people save them.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    process::{Command, Output, Stdio},
};

use naga_pipeline::{ArgumentBuffers, PipelineFile};
use tempfile::TempDir;

const SHADER: &str = "override gain = 1.0;
@vertex fn größe(@location(0) p: vec4f) -> @builtin(position) vec4f { return p * gain; }
@fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }
";

const PIPELINE: &str = "[[vertex.buffers]]
arrayStride = 12
attributes = [{ format = \"float32x3\", offset = 0, shaderLocation = 0 }]
";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_naga-pipeline"));
        command.current_dir(&self.0).args(arguments);
        command
    }

    /// Standard output, or for any status but 0, standard error.
    #[track_caller]
    fn run(&self, status: i32, arguments: &[&str]) -> String {
        let Output { status: got, stdout, stderr } = self.command(arguments).output().unwrap();
        assert_eq!(got.code(), Some(status), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(if status == 0 { stdout } else { stderr }).unwrap()
    }

    fn written(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries =
            fs::read_dir(self.0.path().join(folder)).into_iter().flatten().map(Result::unwrap);
        entries
            .map(|entry| {
                (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())
            })
            .collect()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        self.written(folder).into_keys().collect()
    }
}

#[test]
fn an_input_is_never_replaced() {
    let folder = Folder::with(&[("fs.frag.wgsl", SHADER)]);
    let said = folder.run(1, &["fs.frag.wgsl", "--emit", "wgsl", "--out-dir", "."]);
    assert!(said.contains("would replace the input"), "{said}");
    let input = fs::File::open(folder.0.path().join("fs.frag.wgsl")).unwrap();
    let mut command = folder.command(&["-", "--emit", "wgsl", "--out-dir", "."]);
    let said = String::from_utf8(command.stdin(input).output().unwrap().stderr).unwrap();
    assert!(said.contains("would replace the input"), "{said}");
    assert_eq!(folder.written("."), [("fs.frag.wgsl".to_owned(), SHADER.into())].into());
}

#[test]
fn files_as_windows_saves_them_give_the_same_result() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let folder = Folder::with(&[
        ("a.wgsl", SHADER),
        ("a.toml", PIPELINE),
        ("mein Schatten é.WGSL", &saved(SHADER)),
        ("my pipeline.TOML", &saved(PIPELINE)),
    ]);
    folder.run(0, &["a.wgsl", "--pipeline", "a.toml", "--out-dir", "clean"]);
    folder.run(
        0,
        &["mein Schatten é.WGSL", "--pipeline", "my pipeline.TOML", "--out-dir", "new/out dir"],
    );
    assert_eq!(folder.names("clean"), ["fs.frag.metal", "größe.vert.metal", "reflection.json"]);
    assert_eq!(folder.written("new/out dir"), folder.written("clean"));
}

#[test]
fn keys_that_are_left_out_follow_from_the_others() {
    let terse = "[[vertex.buffers]]\nattributes = [{ format = \"float32x3\" }]";
    let folder = Folder::with(&[
        ("a.wgsl", SHADER),
        ("full.toml", PIPELINE),
        ("terse.toml", terse),
        ("empty.toml", ""),
    ]);
    let with = |pipeline| folder.run(0, &["a.wgsl", "--pipeline", pipeline]);
    assert_eq!(with("terse.toml"), with("full.toml"));
    assert_eq!(with("empty.toml"), folder.run(0, &["a.wgsl"]));
}

#[test]
fn standard_input_an_entry_and_an_override() {
    let folder = Folder::with(&[]);
    let mut command =
        folder.command(&["-", "--entry", "größe", "--override", "gain=2.5", "--emit", "wgsl"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(SHADER.as_bytes()).unwrap();
    let text = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(text.contains("2.5f") && !text.contains("@fragment"), "{text}");
}

#[test]
fn two_files_are_one_pipeline() {
    let vertex = "@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }";
    let folder = Folder::with(&[
        ("v.wgsl", vertex),
        ("f.wgsl", "@fragment fn main() {}"),
        ("x.wgsl", "@fragment fn main(@location(0) x: f32) {}"),
    ]);
    folder.run(0, &["v.wgsl", "f.wgsl", "--emit", "spirv", "--out-dir", "out"]);
    assert_eq!(folder.names("out"), ["main.frag.spv", "main.vert.spv", "reflection.json"]);
    assert!(folder.run(1, &["v.wgsl", "x.wgsl"]).contains("x.wgsl:1"));
    assert_eq!(folder.run(0, &["f.wgsl", "v.wgsl"]), folder.run(0, &["v.wgsl", "f.wgsl"]));
    assert!(folder.run(1, &["f.wgsl", "x.wgsl"]).contains("no vertex entry point"));
    assert!(folder.run(1, &["f.wgsl", "v.wgsl", "x.wgsl"]).contains("more than one fragment"));
}

#[test]
fn of_two_files_with_both_stages_the_first_gives_the_vertex_stage() {
    let other = SHADER.replace("größe", "vs2").replace("fs", "fs2");
    let folder = Folder::with(&[("a.wgsl", SHADER), ("b.wgsl", &other)]);
    folder.run(0, &["b.wgsl", "a.wgsl", "--out-dir", "out"]);
    assert_eq!(folder.names("out"), ["fs.frag.metal", "reflection.json", "vs2.vert.metal"]);
}

#[test]
fn an_override_wins_over_the_file_by_name_or_id() {
    let folder = Folder::with(&[
        ("a.wgsl", &format!("@id(7) {SHADER}")),
        ("name.toml", "constants.gain = 3.5"),
        ("id.toml", "constants.7 = 3.5"),
    ]);
    for (file, value) in [("name.toml", "7=2.5"), ("id.toml", "gain=2.5")] {
        let text = folder.run(0, &["a.wgsl", "--pipeline", file, "--override", value]);
        assert!(text.contains("2.5") && !text.contains("3.5"), "{text}");
    }
}

#[test]
fn keys_reach_the_targets() {
    let source = "enable subgroups;
        @group(0) @binding(0) var<storage, read_write> n: u32;
        var<workgroup> w: u32;
        @compute @workgroup_size(2) fn main() { while n > 1 { n = subgroupAdd(w) / n; w++; } }";
    let folder = Folder::with(&[("a.wgsl", source), ("v.wgsl", SHADER)]);
    for (input, emit, keys) in [
        ("a.wgsl", "msl", "checks.boundLoops = false"),
        ("a.wgsl", "spirv", "checks.zeroWorkgroupMemory = false"),
        ("a.wgsl", "spirv", "checks.checkDivision = false"),
        ("a.wgsl", "wgsl", "wgsl.forBrowser = true"),
        ("v.wgsl", "msl", "clipSpace.flipY = true"),
        ("v.wgsl", "wgsl", "clipSpace.depthRange = 'negative-one-to-one'"),
    ] {
        let with = |keys: &str| {
            let out = tempfile::tempdir_in(&folder.0).unwrap();
            let out = out.path().to_str().unwrap();
            fs::write(folder.0.path().join("p.toml"), keys).unwrap();
            folder.run(0, &[input, "--pipeline", "p.toml", "--emit", emit, "--out-dir", out]);
            folder.written(out)
        };
        assert!(with(keys) != with(""), "{keys}");
    }
}

#[test]
fn the_documented_pipeline_file_opens() {
    let page = include_str!("../../docs/command-line.md");
    let (text, _) = page.split_once("```toml").unwrap().1.split_once("```").unwrap();
    let file = PipelineFile::from_toml(text).unwrap();
    assert_eq!(file.msl.argument_buffers, Some(ArgumentBuffers::Constant));
    assert_eq!(file.msl.argument_buffer_slots, [(0, 8)].into());
    assert_eq!(file.msl.argument_ids.values().collect::<Vec<_>>(), [&4]);
    assert_eq!(file.state.primitives.patch_control_points, Some(3));
}

#[test]
fn names_that_differ_only_in_case_get_files_that_differ_more() {
    let folder = Folder::with(&[("a.wgsl", "@fragment fn Shade() {} @fragment fn shade() {}")]);
    folder.run(0, &["a.wgsl", "--out-dir", "out"]);
    assert_eq!(folder.names("out"), ["Shade.frag.metal", "reflection.json", "shade-2.frag.metal"]);
}

#[test]
fn nothing_is_written_unless_everything_compiles() {
    let source = "override n: f32; @fragment fn good() {} @fragment fn bad() -> @location(0) f32 { return n; }";
    let folder = Folder::with(&[("a.wgsl", source)]);
    folder.run(1, &["a.wgsl", "--out-dir", "out"]);
    assert!(!folder.0.path().join("out").exists());
}

#[test]
fn rejected_input_is_1_and_a_wrong_call_is_2() {
    let folder = Folder::with(&[
        ("a.wgsl", SHADER),
        ("none.wgsl", "fn helper() {}"),
        ("a.frag", ""),
        ("compute.toml", "[compute]"),
        ("both.toml", "[compute]\n[vertex]"),
        ("patches.toml", "[tessellation]"),
        ("typo.toml", "\n[multisampel]"),
    ]);
    for (status, arguments, words) in [
        (1, &["none.wgsl"][..], "no entry point"),
        (1, &["absent.wgsl"], "cannot read `absent.wgsl`"),
        (1, &["a.frag"], "glslangValidator -V"),
        (1, &["a.wgsl", "--entry", "main"], "called `main`"),
        (1, &["a.wgsl", "--override", "loss=1"], "no override `loss`"),
        (1, &["a.wgsl", "--pipeline", "compute.toml"], "no compute entry point"),
        (1, &["a.wgsl", "--pipeline", "both.toml"], "cannot have a compute stage"),
        (1, &["a.wgsl", "--pipeline", "typo.toml"], "did you mean `multisample`"),
        (1, &["a.wgsl", "--out-dir", "a.wgsl"], "cannot write to `a.wgsl`"),
        (1, &["a.wgsl", "none.wgsl"], "input 2 has no stage"),
        (1, &["a.wgsl", "--pipeline", "patches.toml"], "no tessellation control entry point"),
        (2, &["a.wgsl"; 6], "5 at most"),
        (2, &[], "Usage"),
        (2, &["a.wgsl", "--emit", "hlsl"], "possible values"),
        (2, &["a.wgsl", "--emit", "spirv"], "--out-dir"),
        (2, &["a.wgsl", "--override", "gain"], "NAME=VALUE"),
    ] {
        let said = folder.run(status, arguments);
        assert!(said.contains(words), "{arguments:?}: {said}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with(&[("a.wgsl", SHADER)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = folder.command(&["a.wgsl"]).stdout(writer).output().unwrap();
    assert_eq!((done.status.code(), &done.stderr[..]), (Some(0), &[][..]));
}

#[test]
fn passes_can_be_dumped() {
    let folder = Folder::with(&[("a.wgsl", SHADER), ("a.toml", PIPELINE)]);
    let done =
        folder.command(&["a.wgsl", "--pipeline", "a.toml", "--dump-passes"]).output().unwrap();
    let dump = String::from_utf8(done.stderr).unwrap();
    assert!(dump.contains("after overrides") && dump.contains("after vertex_pulling"), "{dump}");
}

#[test]
fn four_files_are_one_pipeline_in_any_order() {
    let with_vertex = |code| format!("struct V {{ @builtin(position) p: vec4f }}\n{code}");
    let folder = Folder::with(&[
        ("v.wgsl", &with_vertex("@vertex fn vs() -> V { return V(vec4f(1)); }")),
        (
            "c.wgsl",
            &with_vertex(
                "struct C { point: V, outer: vec4f }
             fn hull(points: array<V, 3>) -> C { return C(points[0], vec4f(2)); }",
            ),
        ),
        ("e.wgsl", &with_vertex("fn domain(points: array<V, 3>) -> V { return points[0]; }")),
        ("f.wgsl", "@fragment fn fs() {}"),
        ("p.toml", "[tessellation]\ncontrol = 'hull'\nevaluation = 'domain'\ndomain = 'triangles'"),
    ]);
    let run = |status, inputs: &[&str], out| {
        folder.run(status, &[inputs, &["--pipeline", "p.toml", "--out-dir", out]].concat())
    };
    let said = run(1, &["v.wgsl", "c.wgsl", "f.wgsl"], "none");
    assert!(said.contains("no tessellation evaluation entry point called `domain`"), "{said}");
    run(0, &["v.wgsl", "c.wgsl", "e.wgsl", "f.wgsl"], "in order");
    run(0, &["f.wgsl", "e.wgsl", "v.wgsl", "c.wgsl"], "shuffled");
    let written = folder.written("in order");
    assert_eq!(folder.written("shuffled"), written);

    let index: serde_json::Value = serde_json::from_slice(&written["reflection.json"]).unwrap();
    let [files, stages] =
        ["files", "stages"].map(|key| index["pipelines"][0][key].as_array().unwrap());
    assert_eq!((&stages[0]["stage"], files.len()), (&"compute".into(), written.len() - 1));
    for (file, stage) in files.iter().zip(stages) {
        let code = String::from_utf8_lossy(&written[file.as_str().unwrap()]);
        assert!(code.contains(&format!(" {}(", stage["entryPoint"].as_str().unwrap())), "{file}");
    }
}
