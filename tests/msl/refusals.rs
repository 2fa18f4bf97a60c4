//! What Metal cannot do is an error at its place in the source, and what a later version of MSL can
//! do raises the version.

use naga_pipeline::{
    Compiled, Error, ErrorKind, MslTarget, Shader, SingleStage,
    naga::{self, TypeInner},
};

use crate::metal;

const MAIN: &str = "@compute @workgroup_size(1) fn main()";
const BUFFER: &str = "@group(0) @binding(0) var<storage, read_write>";
const HANDLE: &str = "@group(0) @binding(1) var";
const POSITION: &str = "-> @builtin(position) vec4f";

fn compile(shader: &Shader, version: Option<(u8, u8)>) -> Result<Compiled<String>, Error> {
    let target = MslTarget { version, ..MslTarget::default() };
    SingleStage::new(shader.entry("main").unwrap()).to_msl(&target)
}

/// Checks the error's first line, and that it points into the line that ends in `// here`.
#[track_caller]
fn assert_refused(wgsl: &str, version: Option<(u8, u8)>, message: &str) {
    let error = compile(&Shader::from_wgsl(wgsl).unwrap(), version).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Unsupported, message), "{error}");
    assert!(error.to_string().contains("// here"), "{error}");
}

#[test]
fn what_no_version_has_is_refused() {
    let workgroup =
        |at| format!("var<workgroup> w{at}: u32;{}\n", if at == 31 { " // here" } else { "" });
    let uses: String = (0..32).map(|at| format!("w{at} = 1;")).collect();
    let cases = [
        ("`f64`", format!("enable wgpu_f64; {BUFFER} x: array<vec2<f64>>; // here\n {MAIN} {{ x[0] = x[1]; }}")),
        ("`f64`", format!("enable wgpu_f64; {BUFFER} x: f32; {MAIN} {{\n x = f32(f64(x) * 3); // here\n }}")),
        ("`atomic<i64>`", format!("{BUFFER} x: atomic<i64>; // here\n {MAIN} {{ atomicMax(&x, 1li); }}")),
        (
            "this use of a 64-bit atomic",
            format!("{BUFFER} x: atomic<u64>; {MAIN} {{\n atomicAdd(&x, 1lu); // here\n }}"),
        ),
        (
            "this use of a 64-bit atomic",
            format!("{BUFFER} x: atomic<u64>; {MAIN} {{\n _ = atomicLoad(&x); // here\n }}"),
        ),
        (
            "a subgroup operation on 64 bits",
            format!("{BUFFER} x: u64; {MAIN} {{\n x = subgroupAdd(x); // here\n }}"),
        ),
        (
            "a subgroup of vertices",
            format!("@vertex fn main() {POSITION} {{\n return vec4f(subgroupBallot()); // here\n }}"),
        ),
        (
            "an atomic on a texture array",
            format!(
                "{HANDLE} t: texture_storage_2d_array<r32uint, atomic>;
                 {MAIN} {{\n textureAtomicAdd(t, vec2(0), 1, 1u); // here\n }}"
            ),
        ),
        (
            "a buffer with a member in the padding of a `vec3`",
            format!(
                "enable f16; struct S {{ @size(14) a: vec3f, b: f16 }}
                 {BUFFER} x: array<S>; // here\n {MAIN} {{ x[0].b = 1; }}"
            ),
        ),
        (
            "a buffer with a member in the padding of a `vec3`",
            format!("struct S {{ a: vec3<u64>, b: u64 }}\n {BUFFER} x: S; // here\n {MAIN} {{ x.b = 1; }}"),
        ),
        ("a volatile buffer", format!("@volatile {BUFFER} x: u32; // here\n {MAIN} {{ x = 1; }}")),
        (
            "a 32nd workgroup variable",
            format!("{} {MAIN} {{ {uses} }}", (0..32).map(workgroup).collect::<String>()),
        ),
        (
            "a workgroup of this size",
            format!("{BUFFER} x: u32; @compute @workgroup_size(4096, 4096, 4096) fn main() {{\n x = 1; // here\n }}"),
        ),
        (
            "`draw_index`",
            format!(
                "enable draw_index; @vertex fn main(\n @builtin(draw_index) n: u32 // here
                 ) {POSITION} {{ return vec4f(f32(n)); }}"
            ),
        ),
        (
            "a vertex input above location 30",
            format!("@vertex fn main(\n @location(31) at: vec4f // here\n ) {POSITION} {{ return at; }}"),
        ),
        (
            "a fragment output above location 7",
            "struct Out {\n @location(8) color: vec4f // here\n } @fragment fn main() -> Out { return Out(); }"
                .to_owned(),
        ),
        (
            "a 64-bit input or output",
            "@fragment fn main(\n @location(0) @interpolate(flat) id: u64 // here\n ) {}".to_owned(),
        ),
        (
            "`vertex_return`",
            format!(
                "enable wgpu_ray_query; enable wgpu_ray_query_vertex_return;
                 {MAIN} {{\n var query: ray_query<vertex_return>; // here\n rayQueryTerminate(&query); }}"
            ),
        ),
        (
            "a cooperative matrix of this size",
            format!(
                "enable wgpu_cooperative_matrix; {BUFFER} x: array<f32>;
                 {MAIN} {{\n var m: coop_mat16x16<f32, C>; // here\n coopStore(m, &x[0]); }}"
            ),
        ),
        (
            "a ray tracing pipeline",
            format!(
                "enable wgpu_ray_tracing_pipeline; {BUFFER} x: u32;
                 @ray_generation fn main() {{\n x = 1; // here\n }}"
            ),
        ),
    ];
    for (what, wgsl) in cases {
        assert_refused(&wgsl, None, &format!("{what} cannot be written in MSL"));
    }
}

#[test]
fn a_newer_feature_raises_an_open_version_and_is_refused_in_a_chosen_one() {
    let cases = [
        (
            "`@invariant`",
            (2, 1),
            "struct Out {\n @builtin(position) @invariant at: vec4f // here\n } @vertex fn main() -> Out { return Out(); }"
                .to_owned(),
        ),
        (
            "`primitive_index`",
            (2, 3),
            "enable primitive_index; @fragment fn main(\n @builtin(primitive_index) n: u32 // here\n ) {}".to_owned(),
        ),
        ("a 64-bit integer", (2, 3), format!("{BUFFER} x: u64; // here\n {MAIN} {{ x *= x; }}")),
        (
            "a subgroup operation",
            (2, 3),
            format!("{BUFFER} x: u32; {MAIN} {{\n x = subgroupAdd(x); // here\n }}"),
        ),
        ("`atomic<f32>`", (3, 0), format!("{BUFFER} x: atomic<f32>; // here\n {MAIN} {{ atomicAdd(&x, 1.0); }}")),
        (
            "an atomic texture",
            (3, 1),
            format!(
                "{HANDLE} t: texture_storage_2d<r32uint, atomic>; // here
                 {MAIN} {{ textureAtomicOr(t, vec2(0), 1u); }}"
            ),
        ),
        ("a coherent buffer", (3, 2), format!("@coherent {BUFFER} x: u32; // here\n {MAIN} {{ x = 1; }}")),
        (
            "`debugPrintf`",
            (3, 2),
            format!("enable wgpu_debug_printf; {MAIN} {{\n debugPrintf(\"%u\", 1u); // here\n }}"),
        ),
    ];
    for (what, since @ (major, minor), wgsl) in cases {
        assert_refused(&wgsl, Some((2, 0)), &format!("{what} needs MSL {major}.{minor}"));
        for (chosen, written) in [(Some(since), since), (None, since.max((2, 4)))] {
            let msl = compile(&Shader::from_wgsl(&wgsl).unwrap(), chosen).unwrap();
            assert_eq!(msl.reflection.stages[0].language_version, Some(written), "{what}");
            assert_eq!(metal::check(&msl.stage.code), Ok(()));
        }
    }
}

#[test]
fn versions_before_2_0_are_refused() {
    let error = compile(&Shader::from_wgsl(&format!("{MAIN} {{}}")).unwrap(), Some((1, 2)));
    assert_eq!(error.unwrap_err().message(), "MSL 1.2 is too old");
}

#[test]
fn a_stride_that_the_writer_would_ignore_is_refused_in_a_buffer_only() {
    let verdict = |declaration: &str| {
        let wgsl = format!("{declaration} x: array<u32, 4>; {MAIN} {{ x[1] = 1; }}");
        let mut module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        let array = module.global_variables.iter().next().unwrap().1.ty;
        let mut ty = module.types[array].clone();
        let TypeInner::Array { stride, .. } = &mut ty.inner else { unreachable!() };
        *stride = 16;
        module.types.replace(array, ty);
        compile(&Shader::from_module(module).unwrap(), None).err().map(|e| e.message().to_owned())
    };
    let gaps = "a buffer with gaps between the elements of an array cannot be written in MSL";
    assert_eq!(verdict(BUFFER).as_deref(), Some(gaps));
    assert_eq!(verdict("var<private>"), None);
}
