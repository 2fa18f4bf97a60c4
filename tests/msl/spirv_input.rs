//! SPIR-V input, where Metal differs from Vulkan: it has no strides, and no position per sample.

use naga_pipeline::{Robustness, Shader, SingleStage, wgpu_types::MultisampleState};

use crate::{
    glslang,
    host::{Bindings, Stage, bytes},
    metal::{self, Values},
};

fn shader(stage: &str, source: &str) -> Shader {
    Shader::from_spirv(&glslang::compile(stage, source)).unwrap()
}

#[test]
fn every_case_is_msl() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let mut checked = 0;
    for path in folder.map(|entry| entry.unwrap().path()) {
        let Some(stage @ ("vert" | "frag")) = path.extension().and_then(|it| it.to_str()) else {
            continue;
        };
        let shader = shader(stage, &std::fs::read_to_string(&path).unwrap());
        let msl =
            SingleStage::new(shader.entry("main").unwrap()).to_msl(&Default::default()).unwrap();
        metal::check(&msl.stage.code).unwrap_or_else(|why| panic!("{path:?}: {why}"));
        checked += 1;
    }
    assert!(checked >= 17);
}

/// Each float of the buffer is its own number, so the results are offsets in words.
#[test]
fn every_layout_reads_its_own_bytes() {
    for (declaration, expected) in [
        ("layout(binding = 1, std140) uniform", [8, 20, 21, 28, 33, 34, 40]),
        ("layout(binding = 1, std140, row_major) buffer", [8, 17, 21, 28, 33, 34, 40]),
        ("layout(binding = 1, std430) buffer", [2, 6, 7, 9, 13, 14, 16]),
        ("layout(binding = 1, scalar) uniform", [2, 6, 7, 9, 11, 12, 14]),
        ("layout(push_constant, row_major) uniform", [2, 5, 7, 9, 13, 14, 16]),
    ] {
        let source = format!(
            "#extension GL_EXT_scalar_block_layout : require
            struct Tiny {{ float x; }};
            layout(binding = 0) buffer Results {{ int one; float results[7]; }};
            {declaration} B {{ float first; float floats[3]; mat2 m; Tiny tiny[2]; vec3 v; float pair[2]; }} b;
            void main() {{
                results = float[](b.floats[one], b.m[one].x, b.m[1][one], b.tiny[one].x, b.v[one], b.v.z, b.pair[one]);
            }}"
        );
        let ramp = bytes((0..64_u8).map(f32::from));
        let mut bindings = Bindings::default().words(0, [1; 8]);
        bindings.buffers.insert(1, ramp.clone());
        bindings.immediates = ramp;
        let finished = Stage::kernel_of(&shader("comp", &source), Robustness::On)
            .dispatch(&bindings, 1)
            .unwrap();
        let words = finished.words(0).into_iter().skip(1).map(|bits| f32::from_bits(bits) as u8);
        assert_eq!(words.collect::<Vec<_>>(), expected, "{declaration}");
    }
}

#[test]
fn perspective_is_corrected_under_per_sample_shading() {
    const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
    let q = |[x, y]: [f32; 2]| 0.5 + 0.2 * x - 0.1 * y;
    let v = |[x, y]: [f32; 2]| (1.0 + 3.0 * x + 2.0 * y) / q([x, y]);

    let shader = shader(
        "frag",
        "layout(location = 0) sample in float v; layout(location = 0) out vec4 c;
        void main() { c = vec4(v, interpolateAtSample(v, 2), interpolateAtOffset(v, vec2(0.25, -0.375)), 1); }",
    );
    let pipeline = SingleStage::new(shader.entry("main").unwrap());
    let msl = pipeline
        .multisample(MultisampleState { count: 4, ..Default::default() })
        .to_msl(&Default::default())
        .unwrap();
    let stage = Stage::new(&msl.stage, &msl.reflection);

    let pixels = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
    let within = |[x, y]: [f32; 2], [dx, dy]: [f32; 2]| [x + dx, y + dy];
    // The position may be the centre's or the sample's.
    for position in [[0.5, 0.5], SAMPLES[1]] {
        let quad = pixels.map(|pixel| {
            let [x, y] = within(pixel, position);
            let inputs = Values::default().with("position", [x, y, 0.5, q([x, y])]);
            inputs.with("sample_id", 1_u32).with("user(loc0)", v(within(pixel, SAMPLES[1])))
        });
        let finished = stage.run(&Bindings::default(), &[quad.to_vec()]).unwrap();
        for (pixel, lane) in pixels.into_iter().zip(finished.lanes) {
            let expected =
                [SAMPLES[1], SAMPLES[2], [0.75, 0.125]].map(|place| v(within(pixel, place)));
            let ours = lane.outputs.get::<[f32; 3]>("color(0)");
            assert!(
                ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
                "{ours:?} for {expected:?}"
            );
        }
    }
}
