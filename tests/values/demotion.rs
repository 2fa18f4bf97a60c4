//! A discarded fragment writes nothing, and its neighbours keep their derivatives.

use naga_pipeline::{RenderPipeline, Shader, passes::parameters::Values};

use crate::{
    glslang,
    quad::{self, Buffers, Drawn, stages},
};

const DISCARDED: [f32; 4] = [0.0; 4];

/// `sum` is 1000, from a loop that a driver cannot fold, and that a lane which has ended skips.
const COMMON: &str = "
    @group(0) @binding(0) var<storage> weights: array<u32>;
    @group(0) @binding(1) var<storage, read_write> marks: array<u32, 4>;
    fn sum() -> f32 {
        var sum = 0.0;
        for (var i = 0u; i < arrayLength(&weights); i++) { sum += f32(weights[i]); }
        return sum;
    }
    fn slope(x: f32) -> f32 { return dpdx(sum() + x * 10); }
    fn cut(x: f32) { if x < 1 { discard; } }
    fn positive(x: f32) -> f32 { if x < 1 { discard; } else { return x; } }";

/// Runs `code`, which discards the left column and sets `d`, and then marks the pixel.
fn draw(attributes: &str, code: &str) -> Drawn {
    let shader = quad::shader(&format!(
        "{COMMON} @fragment {attributes} fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            var d = 0.0;
            {code}
            marks[u32(at.x) + 2 * u32(at.y)] = 1;
            if at.y < 1 {{ return vec4f(d, 0, 0, 1); }}
            return vec4f(d, 1, 0, 1);
        }}"
    ));
    quad::draw(stages(&shader), &[(0, vec![1; 1000]), (1, vec![0; 4])].into(), &Values::default())
}

#[track_caller]
fn assert_right_column(drawn: &Drawn, d: f32, code: &str) {
    let colors = [DISCARDED, [d, 0.0, 0.0, 1.0], DISCARDED, [d, 1.0, 0.0, 1.0]];
    assert_eq!(
        (&drawn.colors[..], &drawn.buffers[&1][..]),
        (&colors[..], &[0, 1, 0, 1][..]),
        "{code}"
    );
}

#[test]
fn a_derivative_after_a_discard_is_right() {
    for code in [
        "if at.x < 1 { discard; } d = dpdx(sum() + at.x * 10);",
        "if at.x < 1 { discard; } d = slope(at.x);",
        "cut(at.x); d = slope(at.x);",
        "for (var i = 0u; i < weights[0] + 1; i++) { d = slope(at.x); if at.x < 1 { discard; } }",
        "var x = at.x; if at.x < 1 { discard; x -= 1; } d = slope(x) / 2;",
        "_ = positive(at.x); d = slope(at.x);",
    ] {
        assert_right_column(&draw("", code), 10.0, code);
    }
}

#[test]
fn a_discard_in_a_continuing_block_drops_the_fragment() {
    for discard in ["if at.x < 1 { discard; }", "cut(at.x);"] {
        let code = format!("loop {{ continuing {{ d += 1; {discard} break if d > 3; }} }}");
        assert_right_column(&draw("", &code), 4.0, &code);
    }
}

#[test]
fn a_write_before_the_discard_is_made() {
    let drawn = draw("", "marks[u32(at.x) + 2 * u32(at.y)] = 7; cut(at.x); d = slope(at.x);");
    assert_eq!(drawn.buffers[&1], [7, 1, 7, 1]);
}

#[test]
fn a_demoted_fragment_finishes_a_loop_over_memory_that_it_does_not_write() {
    let glsl = "#version 450
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(binding = 0) buffer B { uint hits; uint n; uint w[]; };
        layout(location = 0) out vec4 color;
        void main() {
            if (gl_FragCoord.x < 1.0) demote;
            hits = 1u;
            float s = 0.0;
            for (uint i = 0u; i < n; i += w[i]) s += 1.0;
            color = vec4(s, abs(dFdx(s)), 0, 1);
        }";
    let wgsl = quad::shader(
        "struct B { hits: u32, n: u32, w: array<u32> }
         @group(0) @binding(0) var<storage, read_write> b: B;
         @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            if at.x < 1 { discard; }
            b.hits = 1;
            var s = 0.0;
            for (var i = 0u; i < b.n; i += b.w[i]) { s += 1; }
            return vec4f(s, abs(dpdx(s)), 0, 1);
         }",
    );
    let spirv = Shader::from_spirv(&glslang::compile("frag", glsl)).unwrap();
    let buffers = Buffers::from([(0, [0, 1000].into_iter().chain([1; 1000]).collect())]);
    for fragment in [wgsl.entry("fs"), spirv.entry("main")] {
        let pipeline = RenderPipeline::new(wgsl.entry("vs").unwrap()).fragment(fragment.unwrap());
        let kept = [1000.0, 0.0, 0.0, 1.0];
        let drawn = quad::draw(pipeline, &buffers, &Values::default());
        assert_eq!(drawn.colors, [DISCARDED, kept, DISCARDED, kept]);
    }
}

#[test]
fn a_demoted_fragment_leaves_a_loop_whose_stride_is_a_suppressed_atomic() {
    let shader = quad::shader(
        "@group(0) @binding(0) var<storage, read_write> stride: atomic<u32>;
         @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            if at.x < 1 { discard; }
            let step = atomicOr(&stride, 0);
            var count = 0.0;
            for (var i = 0u; i < 8; i += step) { count += 1; }
            return vec4f(count, abs(dpdx(count)), 0, 1);
         }",
    );
    let drawn = quad::draw(stages(&shader), &[(0, vec![2])].into(), &Values::default());
    assert_eq!(drawn.colors[..2], [DISCARDED, [4.0, 252.0, 0.0, 1.0]]);
}

#[test]
fn a_demoted_fragment_finishes_a_counted_loop_that_reads_what_it_writes() {
    let glsl = "#version 450
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(binding = 0) buffer B { uint w[]; };
        layout(location = 0) out vec4 color;
        void main() {
            if (gl_FragCoord.x < 1.0) demote;
            w[0] = 1u;
            float s = 0.0;
            for (uint i = 0u; i < 1000u; i++) { if (w[i] == 7u) break; s += 1.0; }
            color = vec4(s, abs(dFdx(s)), 0, 1);
        }";
    let (wgsl, spirv) =
        (quad::shader(""), Shader::from_spirv(&glslang::compile("frag", glsl)).unwrap());
    let pipeline =
        RenderPipeline::new(wgsl.entry("vs").unwrap()).fragment(spirv.entry("main").unwrap());
    let drawn = quad::draw(pipeline, &[(0, vec![0; 1000])].into(), &Values::default());
    assert_eq!(drawn.colors[1], [1000.0, 0.0, 0.0, 1.0]);
}

/// The WGSL of a fragment stage with this `code`.
fn compiled(declarations: &str, code: &str) -> String {
    let shader = quad::shader(&format!(
        "struct B {{ a: u32, b: u32, counter: atomic<u32>, list: array<u32> }}
         @group(0) @binding(0) var<storage, read_write> m: B;
         @group(0) @binding(1) var image: texture_2d<f32>;
         @group(0) @binding(2) var smoothly: sampler;
         @group(0) @binding(3) var canvas: texture_storage_2d<r32uint, read_write>;
         {declarations}
         @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            var d = at.y;
            {code}
            return vec4f(d);
         }}"
    ));
    stages(&shader)
        .inspect(&crate::modules::validate_after)
        .to_wgsl()
        .unwrap()
        .fragment
        .unwrap()
        .code
}

#[test]
fn a_discard_demotes_only_where_neighbours_may_need_the_fragment() {
    let cut = "if at.x < 1 { discard; }";
    for (demotes, code) in [
        (false, format!("{cut} m.a = 1;")),
        (false, format!("d = dpdx(d); {cut}")),
        (false, format!("{cut} d = textureSampleLevel(image, smoothly, at.xy, 0).x;")),
        (false, format!("if m.a == 1 {{ {cut} }} else {{ d = dpdx(d); }}")),
        (false, format!("switch m.a {{ case 1: {{ {cut} }} default: {{ d = dpdx(d); }} }}")),
        (true, format!("{cut} d = textureSample(image, smoothly, at.xy).x;")),
        (true, format!("{cut} d = textureSampleBias(image, smoothly, at.xy, 1).x;")),
        (true, format!("{cut} d = subgroupAdd(d);")),
        (true, format!("{cut} d = quadSwapX(d);")),
        (true, format!("{cut} d = f32(subgroupBallot(true).x);")),
        (true, format!("switch m.a {{ case 1: {{ {cut} }} default: {{}} }} d = dpdx(d);")),
    ] {
        assert_eq!(compiled("", &code).contains("demoted"), demotes, "{code}");
    }
    let both = compiled("", &format!("{cut} d = dpdx(d); if d > 1 {{ discard; }}"));
    assert_eq!((both.matches("demoted = true").count(), both.matches("discard").count()), (1, 2));
}

#[test]
fn only_a_loop_that_depends_on_a_suppressed_write_is_cut_short() {
    let helpers = "
        var<private> shared_step: u32;
        fn same(x: u32) -> u32 { return x; }
        fn put(to: ptr<function, u32>, x: u32) { *to = x; }
        fn set_step() { shared_step = 1; }
        fn write() { m.a = 1; }
        fn is_set() -> bool { if m.a == 1 { return true; } return false; }
        fn walk(step: u32) -> f32 { var i = 0u; while i != 64 { i += step; } return f32(i); }";
    // Nothing proves that this ends.
    let wait = "while i != 64 { i += step; d += 1; }";
    let ticket = "atomicAdd(&m.counter, 1)";
    for (is_cut, code) in [
        (true, "m.a = 1; while m.a != 1 { d += 1; }".to_owned()),
        (true, "while m.a < 3 { m.a += 1; }".to_owned()),
        (true, "write(); while !is_set() { d += 1; }".to_owned()),
        (true, "loop { m.list[i] = 1; continuing { break if m.list[0] == 1; } }".to_owned()),
        (true, "m.a = 1; loop { d += 1; if m.a != 1 { continue; } break; }".to_owned()),
        (true, "textureStore(canvas, vec2(0), vec4(1)); while textureLoad(canvas, vec2(0)).x != 1 { d += 1; }".to_owned()),
        (true, format!("step = {ticket}; {wait}")),
        (true, format!("step = same({ticket}); {wait}")),
        (true, format!("put(&step, {ticket}); {wait}")),
        (true, format!("if {ticket} > 0 {{ step = 1; }} {wait}")),
        (true, format!("switch m.b {{ default: {{ if {ticket} > 0 {{ step = 1; break; }} }} }} {wait}")),
        (true, format!("if {ticket} > 0 {{ set_step(); }} step = shared_step; {wait}")),
        (true, format!("d += walk({ticket});")),
        (true, format!("for (var k = 0; k < 2; k++) {{ {wait} step = {ticket}; }}")),
        (false, format!("m.a = 1; {wait}")),
        (false, format!("for (; i < 1000; i++) {{ if {ticket} > 0 {{ break; }} }}")),
        (false, format!("{wait} m.b = 1;")),
        (false, "while i != m.b { m.list[i] = 1; i += step; }".to_owned()),
        (false, format!("if {ticket} > 0 {{ i = 1; {wait} }}")),
        (false, format!("step = {ticket}; d += f32(step); step = m.b; {wait}")),
        (false, format!("d += f32(same({ticket})); step = same(step); {wait}")),
        (false, format!("while i != 64 {{ i += step; if {ticket} > 0 {{ continue; }} d += 1; }}")),
        (false, format!("if m.a == 1 {{ m.b = 1; }} else {{ step = m.b; {wait} }}")),
    ] {
        let whole = format!(
            "if at.x < 1 {{ discard; }} var i = 0u; var step = m.b; {code} d = dpdx(d + f32(i));"
        );
        assert_eq!(compiled(helpers, &whole).matches(">= 256u").count(), usize::from(is_cut), "{code}");
    }
    let before = "m.a = 1; if at.x < 1 { discard; } while m.a != 1 { d += 1; } d = dpdx(d);";
    assert!(!compiled("", before).contains(">= 256u"));
}
