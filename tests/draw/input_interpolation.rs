//! `interpolateAt*`, against the value that the triangle has at each place by its geometry.

use naga_pipeline::SpirvTarget;

use crate::{
    gpu::{Draw, Gpu, Image},
    input_support::{Pair, assert_alike, case, target},
};

/// Those of `TRIANGLE`: x and y on screen, and w.
const CORNERS: [[f64; 3]; 3] = [[-0.93, -0.81, 1.0], [0.89, -0.52, 2.5], [-0.17, 0.95, 0.6]];
const VALUES: [f64; 3] = [1.0, 9.0, -4.0];
const CENTER: [f64; 2] = [0.5, 0.5];
const SAMPLES: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

const VALUE: &str = "float[](1, 9, -4)[gl_VertexIndex]";

#[derive(Clone, Copy)]
enum Interpolation {
    Perspective,
    Linear,
}

/// One sample that was drawn.
struct Drawn {
    pixel: [u32; 2],
    sample: usize,
    color: [f32; 4],
    /// The place in the pixel that the centroid is defined to be.
    centroid: [f64; 2],
}

impl Drawn {
    fn value(&self, interpolation: Interpolation, place: [f64; 2]) -> f64 {
        let [x, y] = [0, 1].map(|axis| (f64::from(self.pixel[axis]) + place[axis]) / 8.0 - 1.0);
        let weights = [0, 1, 2].map(|corner| {
            let ([ax, ay, _], [bx, by, _]) = (CORNERS[(corner + 1) % 3], CORNERS[(corner + 2) % 3]);
            let area = (ax - x) * (by + y) - (bx - x) * (ay + y);
            match interpolation {
                Interpolation::Perspective => area / CORNERS[corner][2],
                Interpolation::Linear => area,
            }
        });
        weights.iter().zip(VALUES).map(|(weight, value)| weight * value).sum::<f64>()
            / weights.iter().sum::<f64>()
    }

    /// The tolerance is what snapping the vertices to 1/256 of a pixel takes.
    #[track_caller]
    fn assert_shows(&self, expected: [f64; 4]) {
        let is_close = self
            .color
            .iter()
            .zip(expected)
            .all(|(&ours, expected)| (f64::from(ours) - expected).abs() < 0.01);
        assert!(
            is_close,
            "{:?} sample {}: {:?} for {expected:?}",
            self.pixel, self.sample, self.color
        );
    }
}

fn drawn(image: &Image) -> Vec<Drawn> {
    let samples = image.target.samples as usize;
    let mut all = Vec::new();
    for (index, pixel) in (0..).zip(image.colors.chunks(samples)) {
        let covered: Vec<_> = (0..samples).filter(|&sample| pixel[sample] != [0.0; 4]).collect();
        all.extend(covered.iter().map(|&sample| Drawn {
            pixel: [index % 16, index / 16],
            sample,
            color: pixel[sample],
            centroid: if covered.len() == samples { CENTER } else { SAMPLES[covered[0]] },
        }));
    }
    assert!(all.len() > 60 * samples);
    all
}

/// Draws `color`, an expression of the input `v`, which has these `qualifiers`.
fn draw(qualifiers: &str, color: &str, samples: u32) -> Vec<Drawn> {
    let vertex = format!(
        "layout(location = 0) out float v; void main() {{ gl_Position = corner(); v = {VALUE}; }}"
    );
    let fragment = format!(
        "layout(location = 0) {qualifiers} in float v; layout(location = 0) out vec4 c; void main() {{ c = {color}; }}"
    );
    drawn(&Gpu::get().draw(&Pair::glsl(&vertex, &fragment).compiled(samples)))
}

const KINDS: [(&str, Interpolation); 2] =
    [("", Interpolation::Perspective), ("noperspective", Interpolation::Linear)];

const ALL_THREE: &str = "vec4(v, interpolateAtCentroid(v), interpolateAtSample(v, 2), interpolateAtOffset(v, vec2(0.25, -0.375)))";
const OFFSET: [f64; 2] = [0.75, 0.125];

#[test]
fn an_array_element_is_picked_at_run_time() {
    let vertex = format!(
        "layout(location = 0) out vec2 taps[3]; layout(location = 3) out int pick;
        void main() {{ gl_Position = corner(); pick = 1; taps = vec2[](vec2(50), vec2(1, 2) * {VALUE}, vec2(70)); }}"
    );
    let pair = Pair::glsl(&vertex, case!("interpolate_at.frag"));
    for each in drawn(&Gpu::get().draw(&pair.compiled(4))) {
        let at = |place| each.value(Interpolation::Perspective, place);
        let (sum, offset) = (at(each.centroid) + at(SAMPLES[1]), at([0.75, 0.375]));
        each.assert_shows([sum, 2.0 * sum, offset, 2.0 * offset]);
    }
}

#[test]
fn each_function_gives_its_place() {
    for (qualifier, kind) in KINDS {
        for each in draw(qualifier, ALL_THREE, 4) {
            each.assert_shows(
                [CENTER, each.centroid, SAMPLES[2], OFFSET].map(|at| each.value(kind, at)),
            );
        }
    }
}

#[test]
fn a_centroid_input_still_reads_as_one() {
    for (qualifier, kind) in KINDS {
        for each in draw(&format!("{qualifier} centroid"), ALL_THREE, 4) {
            each.assert_shows(
                [each.centroid, each.centroid, SAMPLES[2], OFFSET].map(|at| each.value(kind, at)),
            );
        }
    }
}

const PER_SAMPLE: &str = "vec4(v, interpolateAtSample(v, gl_SampleID), interpolateAtSample(v, 2), interpolateAtOffset(v, vec2(0.25, -0.375)))";

/// lavapipe takes `gl_FragCoord.w` at the centre even then, so perspective is tested in MSL.
#[test]
fn under_per_sample_shading_offsets_are_still_from_the_center() {
    for (qualifiers, is_at_sample) in [("noperspective sample", true), ("noperspective", false)] {
        for each in draw(qualifiers, PER_SAMPLE, 4) {
            let own = SAMPLES[each.sample];
            let plain = if is_at_sample { own } else { CENTER };
            each.assert_shows(
                [plain, own, SAMPLES[2], OFFSET].map(|at| each.value(Interpolation::Linear, at)),
            );
        }
    }
}

#[test]
fn a_single_sample_is_at_the_center() {
    for each in draw("", &ALL_THREE.replace("v, 2", "v, 0"), 1) {
        each.assert_shows(
            [CENTER, CENTER, CENTER, OFFSET].map(|at| each.value(Interpolation::Perspective, at)),
        );
    }
}

#[test]
fn a_flat_input_is_the_same_everywhere() {
    draw("flat", ALL_THREE, 4).iter().for_each(|each| each.assert_shows([VALUES[0]; 4]));
}

#[test]
fn the_sample_position_is_the_standard_one() {
    for each in draw("", "vec4(gl_SamplePosition, gl_SamplePosition.y, 1)", 4) {
        let [x, y] = SAMPLES[each.sample];
        each.assert_shows([x, y, y, 1.0]);
    }
}

#[test]
fn with_no_sample_count_the_device_gives_the_sample_position() {
    let vertex = format!(
        "layout(location = 0) out float v; void main() {{ gl_Position = corner(); v = {VALUE}; }}"
    );
    for (qualifier, color) in [
        ("", "vec4(gl_SamplePosition, gl_SamplePosition.y, 1)"),
        ("sample", "vec4(v, interpolateAtOffset(v, vec2(0.25, -0.375)), 0, 1)"),
    ] {
        let fragment = format!(
            "layout(location = 0) noperspective {qualifier} in float v;
            layout(location = 0) out vec4 c; void main() {{ c = {color}; }}"
        );
        let (gpu, pair) = (Gpu::get(), Pair::glsl(&vertex, &fragment));
        for samples in [1, 4] {
            let compiled = pair.without_sample_count().to_spirv(&SpirvTarget::default()).unwrap();
            let needs = compiled.reflection.stages[1].vulkan.as_ref().unwrap();
            assert_eq!(Vec::from_iter(&needs.features), [&"sampleRateShading"]);
            assert!(needs.extensions.is_empty());
            let ours = gpu.draw(&Draw { target: target(samples), ..Draw::of(compiled) });
            assert_alike(&ours, &gpu.draw(&pair.original(samples)));
        }
    }
}

#[test]
fn members_and_components_work_in_helpers_and_divergent_code() {
    let block = "Data { layout(location = 0) noperspective vec3 linear; layout(location = 1) flat int id;
        layout(location = 2, component = 1) float part; layout(location = 2, component = 0) float other; } data;";
    let vertex = format!(
        "out {block} void main() {{ gl_Position = corner(); data.linear = vec3({VALUE}); data.id = 0; data.part = data.other = {VALUE}; }}"
    );
    let fragment = format!(
        "in {block} layout(location = 0) out vec4 c;
        float shifted() {{ return interpolateAtOffset(data.part, vec2(0.25, -0.375)); }}
        void main() {{
            c = vec4(0, 0, data.other, 1);
            if ((int(gl_FragCoord.x) & 1) == data.id) c.x = shifted();
            else c.y = interpolateAtSample(data.linear.y, 3);
        }}"
    );
    for each in drawn(&Gpu::get().draw(&Pair::glsl(&vertex, &fragment).compiled(4))) {
        let other = each.value(Interpolation::Perspective, CENTER);
        each.assert_shows(match each.pixel[0] % 2 {
            0 => [each.value(Interpolation::Perspective, OFFSET), 0.0, other, 1.0],
            _ => [0.0, each.value(Interpolation::Linear, SAMPLES[3]), other, 1.0],
        });
    }
}

/// Older lavapipes do not correct these for perspective.
#[test]
fn the_driver_agrees_on_samples_and_offsets() {
    let vertex = format!(
        "layout(location = 0) out float v; void main() {{ gl_Position = corner(); v = {VALUE}; }}"
    );
    let fragment = "layout(location = 0) noperspective in float v; layout(location = 0) out vec4 c;
        void main() { c = vec4(v, interpolateAtSample(v, 0), interpolateAtSample(v, 3), interpolateAtOffset(v, vec2(0.25, -0.375))); }";
    Pair::glsl(&vertex, fragment).assert_draws_as_original(4);
}

#[test]
fn derivatives_of_16_bit_floats() {
    let pair = Pair::glsl(
        "void main() { gl_Position = corner(); }",
        "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(location = 0) out vec4 c;
        void main() {
            f16vec2 at = f16vec2(gl_FragCoord.xy * vec2(2, 4));
            c = vec4(dFdx(at.x), dFdyFine(at).y, fwidth(at.x - at.y), fwidthCoarse(at).x);
        }",
    );
    let colors = Gpu::get().draw(&pair.compiled(1)).colors;
    assert!(colors.contains(&[2.0, 4.0, 6.0, 2.0]));
    assert!(colors.iter().all(|color| [[0.0; 4], [2.0, 4.0, 6.0, 2.0]].contains(color)));
}
