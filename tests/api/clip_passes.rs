//! The clip distance passes, each run alone on one stage.

use naga_pipeline::{
    ClipMode, ErrorKind, Shader, SingleStage,
    naga::{Module, Sampling},
    passes::{
        Multisampling,
        clip_distances::{
            Counts, FragmentConfig, Link, LinkConfig, Locations, Mask, Mode, Planes, Report,
            VertexConfig, count_distances, hide_distances, read_distances, write_distances,
        },
    },
};

use crate::modules::{refuses, run, says, wgsl};

fn shader(count: u32) -> naga_pipeline::Result<Shader> {
    Shader::from_wgsl(&format!(
        "enable clip_distances;
         struct Scene {{ scale: f32, planes: u32 }}
         @group(0) @binding(0) var<uniform> scene: Scene;
         struct Out {{
             @builtin(position) at: vec4f,
             @builtin(clip_distances) d: array<f32, {count}>,
             @location(0) uv: vec2f,
         }}
         @vertex fn vs() -> Out {{ var out: Out; out.d[0] = scene.scale; return out; }}
         @fragment fn reads(@builtin(clip_distances) d: array<f32, {count}>) -> @location(0) f32 {{ return d[0]; }}
         @fragment @early_depth_test(force) fn early() {{}}"
    ))
}

fn stage(shader: &Shader, name: &str) -> Module {
    shader.entry(name).unwrap().extract()
}

fn config(clip: u32, locations: Locations) -> LinkConfig {
    let (written, read) = (Counts { clip, cull: 0 }, Counts::default());
    LinkConfig {
        written,
        read,
        padded_to: Counts::default(),
        clip: Mode::Emulate,
        cull: Mode::Emulate,
        locations,
        location_limit: 16,
    }
}

fn write(module: &mut Module, link: &Link, planes: Planes) -> naga_pipeline::Result<Report> {
    write_distances(
        module,
        &VertexConfig { link, planes: &planes, clip_sampling: Sampling::Center },
    )
}

#[test]
fn the_probe_counts_what_a_stage_writes_or_reads() {
    let shader = shader(5).unwrap();
    let count = |name| {
        let module = stage(&shader, name);
        count_distances(&module, &module.entry_points[0]).unwrap()
    };
    assert_eq!(["vs", "reads", "early"].map(|name| count(name).clip), [5, 5, 0]);
}

#[test]
fn the_report_tells_the_count_the_locations_and_the_mask() {
    let shader = shader(5).unwrap();
    let link = Link::new(&config(5, Locations::Avoiding([0, 2].into()))).unwrap();
    for (planes, mask) in [
        (Planes::All, Mask::Unused),
        (Planes::Constant(1), Mask::Applied),
        (Planes::Member("planes".into()), Mask::Applied),
        (Planes::Member("scene.planes".into()), Mask::Applied),
        (Planes::Member("absent".into()), Mask::NotFound),
    ] {
        let mut module = stage(&shader, "vs");
        let report = run(&mut module, |module| write(module, &link, planes)).unwrap();
        assert_eq!(
            (report.counts.clip, &report.carriers.clip[..], report.mask),
            (5, &[1, 3][..], mask)
        );
        assert!(!wgsl(&module).contains("clip_distances"));
    }
}

#[test]
fn separately_compiled_stages_count_down_from_the_limit() {
    let mut config = config(5, Locations::Fixed);
    (config.written.cull, config.read.cull) = (3, 3);
    let link = Link::new(&config).unwrap();
    let carriers = link.carriers();
    assert_eq!(
        [&carriers.clip[..], &carriers.cull_flags, &carriers.cull],
        [&[15, 14][..], &[13], &[11]]
    );

    // The vertex stage's shader has a fragment stage that reads them, so it carries them natively too.
    let shader = shader(2).unwrap();
    for name in ["vs", "reads"] {
        let reflection =
            SingleStage::new(shader.entry(name).unwrap()).to_wgsl().unwrap().reflection;
        assert_eq!(reflection.distances.unwrap().carriers().clip, [14]);
    }
}

#[test]
fn separately_compiled_stages_match_any_other_stage() {
    let vertex = |name: &str, more: &str| {
        format!(
            "struct {name}_out {{ @builtin(position) at: vec4f, {more} }}
             @vertex fn {name}() -> {name}_out {{ return {name}_out(); }}"
        )
    };
    let planes = |count| format!("@builtin(clip_distances) d: array<f32, {count}>");
    let carriers = |source: &str| -> Vec<Vec<u32>> {
        let shader = Shader::from_wgsl(&format!("enable clip_distances; {source}")).unwrap();
        let of = |entry| {
            let compiled = SingleStage::new(entry).clip(ClipMode::Emulate).to_wgsl().unwrap();
            let carriers = compiled.reflection.distances.map(|link| link.carriers().clip.clone());
            let carriers = carriers.unwrap_or_default();
            for location in &carriers {
                assert!(compiled.stage.code.contains(&format!("@location({location})")));
            }
            carriers
        };
        shader.entries().map(of).collect()
    };
    const FRAGMENT: &str = "@fragment fn fs() {}";

    assert_eq!(carriers(FRAGMENT), [[15, 14]]);
    assert_eq!(carriers(&vertex("two", &planes(2))), [[15, 14]]);
    assert_eq!(carriers(&vertex("none", "")), [[15, 14]]);
    assert_eq!(carriers("@fragment fn fs(@location(14) x: f32) {}"), [[15]]);
    assert_eq!(carriers(&(vertex("none", "") + FRAGMENT)), [[0; 0]; 2]);
    let mixed = vertex("none", "") + &vertex("one", &planes(1)) + &vertex("three", &planes(3));
    assert_eq!(carriers(&(mixed + FRAGMENT)), [[15]; 4]);
}

#[test]
fn hidden_distances_go_to_a_private_variable() {
    let mut module = stage(&shader(3).unwrap(), "vs");
    assert_eq!(run(&mut module, hide_distances).unwrap().counts.clip, 3);
    let text = wgsl(&module);
    assert!(
        text.contains("var<private> clip_distances: array<f32, 3>") && !text.contains("enable"),
        "{text}"
    );
}

#[test]
fn what_cannot_work_is_refused_with_the_module_unchanged() {
    assert_eq!(says(shader(9), "has 9 distances").kind(), ErrorKind::Limit);
    let too_many =
        LinkConfig { written: Counts { clip: 5, cull: 4 }, ..config(5, Locations::Fixed) };
    says(Link::new(&too_many), "at most 8");
    says(Link::new(&config(5, Locations::Avoiding((1..16).collect()))), "need 2 free");
    says(Link::new(&config(5, Locations::Named(vec![3, 3]))), "need 2 free");
    says(Link::new(&config(1, Locations::Named(vec![16]))), "limit of 16");

    let shader = shader(2).unwrap();
    let link =
        |count, location| Link::new(&config(count, Locations::Named(vec![location]))).unwrap();
    let vertex = &mut stage(&shader, "vs");
    refuses(vertex, "disagree", |module| write(module, &link(3, 1), Planes::All));
    refuses(vertex, "`@location(0)` is needed", |module| write(module, &link(2, 0), Planes::All));
    refuses(vertex, "neither a `u32`", |module| {
        write(module, &link(2, 1), Planes::Member("scale".into()))
    });

    let read = |name, words, link: Link, multisampling| {
        let config = FragmentConfig { link: &link, multisampling };
        refuses(&mut stage(&shader, name), words, |module| read_distances(module, &config));
    };
    read("reads", "writes 3, and the fragment stage reads 2", link(3, 1), Multisampling::default());
    read("early", "forced early depth test", link(2, 1), Multisampling::default());
    read(
        "reads",
        "alpha-to-coverage",
        link(2, 1),
        Multisampling { count: Some(4), alpha_to_coverage: true },
    );
    read(
        "reads",
        "for 3 samples",
        link(2, 1),
        Multisampling { count: Some(3), alpha_to_coverage: false },
    );
}
