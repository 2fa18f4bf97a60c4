//! The MSL has the checks that it needs, once, and does no needless work.

use naga_pipeline::{MslTarget, Robustness, Shader, SingleStage, WriterChecks};

use crate::{
    glslang,
    host::{Bindings, Stage},
};

fn msl(shader: &Shader, checks: WriterChecks) -> String {
    let stage = SingleStage::new(shader.entry("main").unwrap());
    stage.to_msl(&MslTarget { checks, ..Default::default() }).unwrap().stage.code
}

fn from_glsl(stage: &str, source: &str) -> String {
    msl(&Shader::from_spirv(&glslang::compile(stage, source)).unwrap(), WriterChecks::default())
}

const NEEDS_ALL: &str = "
    @group(0) @binding(0) var<storage, read_write> n: u32; var<workgroup> w: u32;
    @compute @workgroup_size(1) fn main() { while w != 1u { w = 9u / n; } }";

#[test]
fn each_check_is_made_once_unless_it_is_turned_off() {
    let shader = Shader::from_wgsl(NEEDS_ALL).unwrap();
    let all = WriterChecks::default();
    for (words, without) in [
        ("uint iterations_left", WriterChecks { bound_loops: false, ..all }),
        ("== 0u) ? 1u", WriterChecks { check_division: false, ..all }),
        ("threadgroup_barrier", WriterChecks { zero_workgroup_memory: false, ..all }),
    ] {
        for (checks, count) in [(all, 1), (without, 0)] {
            let text = msl(&shader, checks);
            assert_eq!(text.matches(words).count(), count, "{words} in\n{text}");
            assert!(!text.contains("loop_bound") && !text.contains("naga_div"), "{text}");
        }
    }
}

#[test]
fn code_for_another_compiler_is_left_to_its_checks() {
    let shader = Shader::from_wgsl(NEEDS_ALL).unwrap();
    let stage = SingleStage::new(shader.entry("main").unwrap());
    let module = stage.to_naga().unwrap().stage.code;
    for text in [stage.to_wgsl().unwrap().stage.code, crate::modules::wgsl(&module)] {
        assert!(
            ["iterations_left", "select", "Barrier"].iter().all(|each| !text.contains(each)),
            "{text}"
        );
    }
}

#[test]
fn counted_loops_have_no_counter_and_no_clamp() {
    let text = from_glsl(
        "frag",
        "layout(constant_id = 0) const int N = 8;
         layout(binding = 0) uniform U { vec4 a[8]; vec4 b[8]; };
         layout(location = 0) out vec4 o;
         void main() { for (int i = 0; i < 8; i++) o += a[i]; for (int j = 0; j < N; j++) o += b[j]; }",
    );
    assert!(!text.contains("iterations_left") && !text.contains("min("), "{text}");
}

#[test]
fn a_table_is_one_constant() {
    let text = from_glsl(
        "frag",
        "const float TAPS[3] = float[](1.5, 2.5, 3.5);
         layout(location = 0) out vec2 o;
         void main() { for (int i = 0; i < 3; i++) o += vec2(TAPS[i], TAPS[2 - i]); }",
    );
    let lines: Vec<_> = text.lines().filter(|line| line.contains("2.5")).collect();
    assert!(matches!(lines[..], [line] if line.starts_with("constant ")), "{text}");
}

#[test]
fn barriers_in_a_row_are_one_for_each_kind_of_memory() {
    let text = from_glsl(
        "comp",
        "layout(local_size_x = 8) in;
         layout(binding = 0, r32f) uniform image2D image;
         layout(binding = 1) buffer B { float r[8]; };
         void main() { imageStore(image, ivec2(0), vec4(r[0])); memoryBarrier(); barrier(); r[1] = r[2]; }",
    );
    let count = |memory| text.matches(&format!("mem_flags::mem_{memory})")).count();
    assert_eq!(["device", "texture", "threadgroup"].map(count), [1, 1, 0], "{text}");
}

#[test]
fn an_index_that_apple_may_miscompile_keeps_its_clamp() {
    let source = "@group(0) @binding(0) var<storage, read_write> v: array<u32, 3>;
        @compute @workgroup_size(1) fn main() { let x = v[0]; v[((x * x) >> 16u) % 3u] = 1u; }";
    let text = msl(&Shader::from_wgsl(source).unwrap(), WriterChecks::default());
    assert!(text.contains("<< 31u)) % 3u, 2u)]"), "{text}");
}

#[test]
fn division_is_checked_at_every_width() {
    for (ty, bits) in [("i16", 16), ("i64", 64)] {
        let kernel = Stage::kernel(
            &format!(
                "enable wgpu_int16; alias T = {ty};
                 @group(0) @binding(0) var<storage, read_write> n: array<i32, 6>;
                 @compute @workgroup_size(1) fn main() {{
                     let zero = T(n[0]); let one = T(n[1]); let least = one << {}u;
                     let pair = vec2(least, T(-7)) % vec2(-one, T(3));
                     n = array(i32(least / -one == least), i32(T(7) / zero), i32(T(7) % zero),
                               i32(pair.x), i32(pair.y), i32(max(T(9) / T(n[2]), one)));
                 }}",
                bits - 1
            ),
            Robustness::On,
        );
        let done = kernel.dispatch(&Bindings::default().words(0, [0, 1, 2, 0, 0, 0]), 1).unwrap();
        assert_eq!(done.words(0), [1, 7, 0, 0, u32::MAX, 4], "{ty}");
    }
}
