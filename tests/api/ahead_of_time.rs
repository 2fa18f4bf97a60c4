//! Saving and loading, the state as a key, and bind group layouts from the reflection.

use std::{
    collections::HashSet,
    fmt::Debug,
    fs,
    path::{Path, PathBuf},
};

use naga_pipeline::{
    Compiled, CompiledRender, ComputePipeline, ErrorKind, MslTarget, PipelineFile, Reflection,
    RenderPipeline, Result, Saved, Shader, SingleStage, SpirvTarget, State,
    naga::ResourceBinding,
    passes::{
        clip_distances::Link,
        parameters::{Layout, Values},
    },
    pipeline_file::read_shader,
    reflection::Varying,
    stage::{ExtraBuiltIn, Port},
    wgpu_types as wgt,
};
use pretty_assertions::assert_eq;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Everything that is made from `tests/saved/sample.*`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    state: State,
    msl: CompiledRender<String>,
    spirv: CompiledRender<Vec<u32>>,
    wgsl: Compiled<String>,
}

impl Saved for Sample {
    const KIND: &'static str = "sample";

    fn check(&self) -> Result<()> {
        self.msl.check().and(self.spirv.check()).and(self.wgsl.check())
    }
}

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved").join(name)
}

fn sample() -> Sample {
    let file = PipelineFile::read(path("sample.toml")).unwrap();
    let shaders = [read_shader(path("sample.wgsl")).unwrap()];
    let render = file.render_pipeline(&shaders).unwrap();
    Sample {
        msl: render.to_msl(&file.msl).unwrap(),
        spirv: render.to_spirv(&file.spirv).unwrap(),
        wgsl: ComputePipeline::new(shaders[0].entry("count").unwrap()).to_wgsl().unwrap(),
        state: file.state,
    }
}

#[track_caller]
fn assert_round_trip<T: Saved + PartialEq + Debug>(value: &T) {
    let json = value.to_json().unwrap();
    let loaded = T::from_json(&json).unwrap();
    assert_eq!(&loaded, value);
    assert_eq!(loaded.to_json().unwrap(), json);
}

fn with_overrides(values: &[(&str, f64)]) -> State {
    let overrides = values.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    State { overrides, ..State::default() }
}

#[test]
fn everything_loads_as_it_was_saved() {
    let sample = sample();
    assert_round_trip(&sample.state);
    assert_round_trip(&sample.msl);
    assert_round_trip(&sample.msl.reflection);
    assert_round_trip(&sample.spirv);
    assert_round_trip(&sample.spirv.vertex);
    assert_round_trip(&sample.wgsl);
    assert_round_trip(&with_overrides(&[
        ("nan", f64::NAN),
        ("low", f64::NEG_INFINITY),
        ("zero", -0.0),
        ("tiny", 5e-324),
        ("long", 0.1 + 0.2),
    ]));
}

#[test]
fn the_reflection_of_every_fixture_loads_as_it_was_saved() {
    let mut count = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("wgsl-fixtures")).unwrap()
    {
        let path = entry.unwrap().path();
        // The snapshots beside the fixtures have more dots.
        let is_fixture = path.file_stem().is_some_and(|stem| !stem.to_string_lossy().contains('.'));
        let Some(Ok(shader)) = is_fixture.then(|| read_shader(&path)) else { continue };
        for stage in shader.entries().map(SingleStage::new) {
            let msl = stage.to_msl(&MslTarget::default()).map(|it| it.reflection);
            let spirv = stage.to_spirv(&SpirvTarget::default()).map(|it| it.reflection);
            count += [msl, spirv].iter().flatten().map(assert_round_trip).count();
        }
    }
    assert!(count > 50, "{count}");
}

/// Once a release has written this file, it must never change: it stands for users' saved files.
/// Before that, `SAVE_SAMPLE=1 cargo test --test api version_1` writes it again.
#[test]
fn a_file_of_version_1_opens() {
    if std::env::var_os("SAVE_SAMPLE").is_some() {
        fs::write(path("version-1.json"), sample().to_json().unwrap()).unwrap();
    }
    let Sample { state, msl, spirv, wgsl } =
        Sample::from_json(&fs::read_to_string(path("version-1.json")).unwrap()).unwrap();
    assert_eq!(state, PipelineFile::read(path("sample.toml")).unwrap().state);
    assert!(msl.vertex.code.contains("[[vertex_id]]"));
    assert!(spirv.stages().all(|stage| rspirv::dr::load_words(&stage.code).is_ok()));
    assert_eq!(wgsl.reflection.stages[0].workgroup_size, Some([8, 4, 1]));
    assert_eq!(Shader::from_wgsl(&wgsl.stage.code).unwrap().entries().len(), 1);
    assert!(spirv.reflection.distances.as_ref().unwrap().emulates_clipping());
    assert_eq!(spirv.reflection.bind_group_layouts().unwrap()[&1], texture_group());

    let values = Values::default()
        .buffer_size(ResourceBinding { group: 0, binding: 1 }, 16)
        .vertex_buffer_size(0, 36)
        .vertex_buffer_offset(0, 12)
        .clip_planes(3);
    let bytes = msl.reflection.parameters.unwrap().layout.bytes(&values).unwrap();
    assert_eq!(bytes, [16_u32, 36, 12, 3].map(u32::to_le_bytes).concat());
}

#[test]
fn an_unknown_version_is_reported_whatever_else_the_file_has() {
    let error = State::from_json(r#"{"kind": 7, "format": "naga-pipeline", "version": 99}"#);
    let error = error.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("format version 99"), "{error}");
}

#[test]
fn a_file_of_something_else_is_an_error() {
    let error = Reflection::from_json(&State::default().to_json().unwrap()).unwrap_err();
    assert!(error.message().contains("holds `state`, not `reflection`"), "{error}");
    let error = State::from_json(r#"{"pipelines": []}"#).unwrap_err();
    assert!(error.message().contains("not saved by naga-pipeline"), "{error}");
}

#[test]
fn any_changed_byte_or_lost_end_is_an_error() {
    let json = with_overrides(&[("gain", 2.5)]).to_json().unwrap();
    for at in 0..json.trim_end().len() {
        let mut changed = json.clone().into_bytes();
        changed[at] ^= 1;
        assert!(State::from_json(str::from_utf8(&changed).unwrap()).is_err(), "byte {at}");
        assert_eq!(State::from_json(&json[..at]).unwrap_err().kind(), ErrorKind::Io);
    }
}

#[test]
fn indenting_is_no_damage() {
    let json = State::default().to_json().unwrap().replace(',', ",\r\n  ");
    assert_eq!(State::from_json(&format!("\u{feff}{json}")).unwrap(), State::default());
}

#[test]
fn parts_that_disagree_are_an_error() {
    let layout = |size, offset, count: Option<u32>| {
        let field = json!({"kind": "clipPlanes", "offset": offset, "count": count});
        serde_json::from_value::<Layout>(json!({"size": size, "fields": [field]}))
    };
    assert!(layout(4, 0, None).is_ok());
    assert!(layout(0, 0, None).is_err());
    assert!(layout(4, 64, None).is_err());
    assert!(layout(u32::MAX, 0, Some(u32::MAX)).is_err());

    let mut sample = sample();
    let mut link = serde_json::to_value(&sample.msl.reflection.distances).unwrap();
    link["counts"]["clip"] = json!(5);
    assert!(serde_json::from_value::<Link>(link).is_err());

    sample.msl.reflection.stages.pop();
    assert!(CompiledRender::<String>::from_json(&sample.msl.to_json().unwrap()).is_err());
}

#[test]
fn states_are_equal_if_they_compile_alike() {
    let states = [
        with_overrides(&[("a", 1.0), ("b", f64::NAN)]),
        with_overrides(&[("b", -f64::NAN), ("a", 1.0)]),
        with_overrides(&[("a", 0.0)]),
        with_overrides(&[("a", -0.0)]),
        State { sample_mask: 1, ..with_overrides(&[("a", 0.0)]) },
    ];
    assert_eq!(states[0], states[1]);
    assert_eq!(states[0].to_json().unwrap(), states[1].to_json().unwrap());
    assert_eq!(HashSet::from(states).len(), 4);
}

#[test]
fn a_builtin_that_naga_lacks_is_saved_as_a_builtin() {
    let saved = json!({"name": "gl_Layer", "type": "u32", "builtin": "layer"});
    let varying: Varying = serde_json::from_value(saved.clone()).unwrap();
    assert_eq!((varying.port(), varying.location()), (Port::Extra(ExtraBuiltIn::Layer), None));
    assert_eq!(serde_json::to_value(&varying).unwrap(), saved);
}

/// Group 1 of the sample.
fn texture_group() -> Vec<wgt::BindGroupLayoutEntry> {
    use wgt::{BindingType, ShaderStages as S, TextureSampleType as T, TextureViewDimension as D};
    let texture = |sample_type, view_dimension, multisampled| BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled,
    };
    let storage = BindingType::StorageTexture {
        access: wgt::StorageTextureAccess::WriteOnly,
        format: wgt::TextureFormat::R32Sint,
        view_dimension: D::D3,
    };
    let entries = [
        // Only the fragment stage samples it.
        (S::VERTEX_FRAGMENT, texture(T::Float { filterable: true }, D::D2Array, false)),
        (S::FRAGMENT, BindingType::Sampler(wgt::SamplerBindingType::Filtering)),
        (S::FRAGMENT, texture(T::Depth, D::Cube, false)),
        (S::FRAGMENT, BindingType::Sampler(wgt::SamplerBindingType::Comparison)),
        (S::VERTEX, texture(T::Float { filterable: false }, D::D2, false)),
        (S::FRAGMENT, texture(T::Uint, D::D2, true)),
        (S::FRAGMENT, storage),
    ];
    let entry = |(binding, (visibility, ty))| wgt::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    (0..).zip(entries).map(entry).collect()
}

#[test]
fn the_reflection_gives_bind_group_layouts() {
    let groups = sample().spirv.reflection.bind_group_layouts().unwrap();
    assert_eq!(groups[&1], texture_group());
    let buffer = |ty, size| wgt::BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: wgt::BufferSize::new(size),
    };
    let read_only = wgt::BufferBindingType::Storage { read_only: true };
    assert_eq!(groups[&0][0].ty, buffer(wgt::BufferBindingType::Uniform, 64));
    assert_eq!(groups[&0][1].ty, buffer(read_only, 4));
    // The pulled vertex buffer, and the runtime parameters.
    assert_eq!(groups[&2][0].ty, buffer(read_only, 0));
    assert_eq!(groups[&3][0].binding, 7);
}

#[test]
fn a_binding_with_two_types_has_no_layout() {
    let shader = Shader::from_wgsl(
        "@group(0) @binding(0) var a: texture_2d<f32>;
         @group(0) @binding(0) var b: texture_3d<f32>;
         @vertex fn vs() -> @builtin(position) vec4f { return textureLoad(a, vec2u(), 0); }
         @fragment fn fs() -> @location(0) vec4f { return textureLoad(b, vec3u(), 0); }",
    )
    .unwrap();
    let pipeline =
        RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").unwrap());
    let error = pipeline.to_wgsl().unwrap().reflection.bind_group_layouts().unwrap_err();
    assert!(error.message().contains("different types in two stages"), "{error}");
}

#[test]
fn a_layout_does_not_depend_on_what_is_optimized_away() {
    let shader = Shader::from_wgsl(
        "override textured: bool;
         @group(0) @binding(0) var colors: texture_2d<f32>;
         @group(0) @binding(1) var linear: sampler;
         @fragment fn fs() -> @location(0) vec4f {
             if textured { return textureSample(colors, linear, vec2f()); }
             return vec4f();
         }",
    )
    .unwrap();
    let layouts = |textured| {
        let stage = SingleStage::new(shader.entry("fs").unwrap()).constant("textured", textured);
        stage.to_spirv(&SpirvTarget::default()).unwrap().reflection.bind_group_layouts().unwrap()
    };
    assert_eq!(layouts(0.0), layouts(1.0));
}
