//! What Metal cannot do is an error at its place in the source, and what a later version of MSL can
//! do raises the version.

use naga_pipeline::{
    Compiled, Error, ErrorKind, MslTarget, Shader, SingleStage,
    naga::{self, ImageDimension, TypeInner},
};

use crate::metal;

const MESH: &str = "
    struct Mesh {
        @builtin(vertices) a: array<Vertex, 2>, @builtin(primitives) b: array<Primitive, 1>,
        @builtin(vertex_count) c: u32, @builtin(primitive_count) d: u32,
    }
    var<workgroup> out: Mesh; // here
    @mesh(out) @workgroup_size(1) fn main() { out.c = 1; }";

/// What the error calls it, and a shader that has it in the line that ends in `// here`.
const NEVER: &[(&str, &str)] = &[
    (
        "`f64`",
        "enable wgpu_f64;
         BUFFER x: array<vec2<f64>>; // here
         MAIN { x[0] = x[1]; }",
    ),
    (
        "`f64`",
        "enable wgpu_f64; BUFFER x: f32;
         MAIN { x = f32(f64(x) * 3); } // here",
    ),
    (
        "`atomic<i64>`",
        "BUFFER x: atomic<i64>; // here
         MAIN { atomicMax(&x, 1li); }",
    ),
    (
        "this use of a 64-bit atomic",
        "BUFFER x: atomic<u64>;
         MAIN { atomicAdd(&x, 1lu); } // here",
    ),
    (
        "this use of a 64-bit atomic",
        "BUFFER x: atomic<u64>;
         MAIN { _ = atomicLoad(&x); } // here",
    ),
    (
        "a subgroup operation on 64 bits",
        "BUFFER x: u64;
         MAIN { x = subgroupAdd(x); } // here",
    ),
    (
        "a subgroup of vertices",
        "@vertex fn main() -> @builtin(position) vec4f {
             return vec4f(subgroupBallot()); // here
         }",
    ),
    (
        "a 64-bit atomic on a texture array",
        "HANDLE t: texture_storage_2d_array<r64uint, atomic>;
         MAIN { textureAtomicMax(t, vec2(0), 1, 1lu); } // here",
    ),
    (
        "a buffer with a member in the padding of a 64-bit `vec3`",
        "struct S { a: vec3<u64>, b: u64 }
         BUFFER x: S; // here
         MAIN { x.b = 1; }",
    ),
    (
        "a binding array of acceleration structures",
        "enable wgpu_binding_array; enable wgpu_ray_query;
         HANDLE all: binding_array<acceleration_structure, 2>; // here
         MAIN { var query: ray_query; rayQueryInitialize(&query, all[0], RayDesc()); }",
    ),
    (
        "an offset into a 1D texture",
        "HANDLE t: texture_1d<f32>; @group(0) @binding(2) var s: sampler;
         @fragment fn main() { _ = textureSample(t, s, 0.5, 1); } // here",
    ),
    (
        "a volatile buffer",
        "@volatile BUFFER x: u32; // here
         MAIN { x = 1; }",
    ),
    (
        "a workgroup of this size",
        "BUFFER x: u32;
         @compute @workgroup_size(4096, 4096, 4096) fn main() { x = 1; } // here",
    ),
    (
        "`draw_index`",
        "enable draw_index;
         @vertex fn main(@builtin(draw_index) n: u32) // here
         -> @builtin(position) vec4f { return vec4f(f32(n)); }",
    ),
    (
        "a vertex input above location 30",
        "@vertex fn main(@location(31) at: vec4f) // here
         -> @builtin(position) vec4f { return at; }",
    ),
    (
        "a fragment output above location 7",
        "struct Out { @location(8) color: vec4f } // here
         @fragment fn main() -> Out { return Out(); }",
    ),
    (
        "a 64-bit input or output",
        "@fragment fn main(@location(0) @interpolate(flat) id: u64) {} // here",
    ),
    (
        "`vertex_return`",
        "enable wgpu_ray_query; enable wgpu_ray_query_vertex_return;
         MAIN { var query: ray_query<vertex_return>; // here
         rayQueryTerminate(&query); }",
    ),
    (
        "a ray tracing pipeline",
        "enable wgpu_ray_tracing_pipeline; BUFFER x: u32;
         @ray_generation fn main() { x = 1; } // here",
    ),
    (
        "a cooperative matrix of this size",
        "enable wgpu_cooperative_matrix; BUFFER x: array<f32>;
         MAIN { var m: coop_mat16x16<f32, C>; // here
         coopStore(m, &x[0]); }",
    ),
    (
        "an operator on a cooperative matrix",
        "enable wgpu_cooperative_matrix;
         MAIN { var m: coop_mat8x8<f32, C>; m = m + m; } // here",
    ),
    (
        "a cooperative matrix in an array of vectors",
        "enable wgpu_cooperative_matrix; BUFFER x: array<vec4f>;
         MAIN { var m: coop_mat8x8<f32, C>; coopStore(m, &x[0]); } // here",
    ),
    (
        "a mesh of points",
        "enable wgpu_mesh_shader;
         struct Vertex { @builtin(position) at: vec4f }
         struct Primitive { @builtin(point_index) index: u32 }
         MESH",
    ),
    (
        "a mesh with clip distances",
        "enable wgpu_mesh_shader; enable clip_distances;
         struct Vertex { @builtin(position) at: vec4f, @builtin(clip_distances) d: array<f32, 1> }
         struct Primitive { @builtin(line_indices) ends: vec2u }
         MESH",
    ),
];

/// Likewise, with the first version that has it.
const NEWER: &[(&str, (u8, u8), &str)] = &[
    (
        "`@invariant`",
        (2, 1),
        "struct Out { @builtin(position) @invariant at: vec4f } // here
         @vertex fn main() -> Out { return Out(); }",
    ),
    ("`view_index`", (2, 2), "@fragment fn main(@builtin(view_index) n: u32) {} // here"),
    (
        "a subgroup of fragments",
        (2, 2),
        "@fragment fn main(@builtin(subgroup_size) n: u32) {} // here",
    ),
    ("`barycentric`", (2, 3), "@fragment fn main(@builtin(barycentric) at: vec3f) {} // here"),
    (
        "`primitive_index`",
        (2, 3),
        "enable primitive_index;
         @fragment fn main(@builtin(primitive_index) n: u32) {} // here",
    ),
    (
        "a 64-bit integer",
        (2, 3),
        "BUFFER x: u64; // here
         MAIN { x *= x; }",
    ),
    (
        "a subgroup operation",
        (2, 3),
        "BUFFER x: u32;
         MAIN { x = subgroupAdd(x); } // here",
    ),
    (
        "`atomic<u64>`",
        (2, 4),
        "BUFFER x: atomic<u64>; // here
         MAIN { atomicMax(&x, 1lu); }",
    ),
    (
        "a binding array of read-write textures",
        (3, 0),
        "enable wgpu_binding_array;
         HANDLE all: binding_array<texture_storage_2d<r32uint, read_write>, 2>; // here
         MAIN { textureStore(all[0], vec2(0), vec4u()); }",
    ),
    (
        "`atomic<f32>`",
        (3, 0),
        "BUFFER x: atomic<f32>; // here
         MAIN { atomicAdd(&x, 1.0); }",
    ),
    (
        "an atomic texture",
        (3, 1),
        "HANDLE t: texture_storage_2d<r32uint, atomic>; // here
         MAIN { textureAtomicOr(t, vec2(0), 1u); }",
    ),
    (
        "a coherent buffer",
        (3, 2),
        "@coherent BUFFER x: u32; // here
         MAIN { x = 1; }",
    ),
    (
        "`debugPrintf`",
        (3, 2),
        "enable wgpu_debug_printf;
         MAIN { debugPrintf(\"%u\", 1u); } // here",
    ),
    (
        "a per-vertex input",
        (4, 0),
        "enable wgpu_per_vertex;
         @fragment fn main(@location(0) @interpolate(per_vertex) all: array<f32, 3>) // here
         -> @location(0) f32 { return all[1]; }",
    ),
];

/// Likewise, but the stand-in for Metal's headers cannot judge their code.
const NEWER_UNCHECKED: &[(&str, (u8, u8), &str)] = &[
    (
        "a cooperative matrix",
        (2, 3),
        "enable wgpu_cooperative_matrix; BUFFER x: array<f32>;
         MAIN { var m: coop_mat8x8<f32, C>; // here
         coopStore(m, &x[0]); }",
    ),
    (
        "a ray query",
        (2, 4),
        "enable wgpu_ray_query;
         MAIN { var query: ray_query; // here
         rayQueryTerminate(&query); }",
    ),
    (
        "a task or mesh stage",
        (3, 0),
        "enable wgpu_mesh_shader; var<task_payload> payload: u32;
         @task @payload(payload) @workgroup_size(1)
         fn main() -> @builtin(mesh_task_size) vec3u { return vec3(1u); } // here",
    ),
];

fn expand(wgsl: &str) -> String {
    wgsl.replace("MAIN", "@compute @workgroup_size(1) fn main()")
        .replace("BUFFER", "@group(0) @binding(0) var<storage, read_write>")
        .replace("HANDLE", "@group(0) @binding(1) var")
        .replace("MESH", MESH)
}

fn compile(shader: &Shader, version: Option<(u8, u8)>) -> Result<Compiled<String>, Error> {
    let target = MslTarget { version, ..MslTarget::default() };
    SingleStage::new(shader.entry("main").unwrap()).to_msl(&target)
}

fn shader(wgsl: &str) -> Shader {
    Shader::from_wgsl(&expand(wgsl)).unwrap()
}

#[track_caller]
fn assert_refused(wgsl: &str, version: Option<(u8, u8)>, message: &str) {
    let error = compile(&shader(wgsl), version).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Unsupported, message), "{error}");
    assert!(error.to_string().contains("// here"), "{error}");
}

#[test]
fn what_no_version_has_is_refused() {
    for (what, wgsl) in NEVER {
        assert_refused(wgsl, None, &format!("{what} cannot be written in MSL"));
    }
}

#[test]
fn a_mesh_stages_workgroup_variables_must_fit_in_31_slots() {
    let declared: String = (0..31).map(|at| format!("var<workgroup> w{at}: u32;\n")).collect();
    let used: String = (0..31).map(|at| format!("w{at} = 1;")).collect();
    let wgsl = format!(
        "enable wgpu_mesh_shader; {declared}
         struct Vertex {{ @builtin(position) place: vec4f }}
         struct Primitive {{ @builtin(triangle_indices) corners: vec3u }}
         {}",
        MESH.replace("out.c = 1;", &used)
    );
    assert_refused(
        &wgsl,
        None,
        "a 32nd workgroup variable of a task or mesh stage cannot be written in MSL",
    );
}

/// The code for the first version that has the feature, and for an open one.
#[track_caller]
fn assert_needs(&(what, since @ (major, minor), wgsl): &(&str, (u8, u8), &str)) -> [String; 2] {
    assert_refused(wgsl, Some((2, 0)), &format!("{what} needs MSL {major}.{minor}"));
    [(Some(since), since), (None, since.max((2, 4)))].map(|(chosen, written)| {
        let msl = compile(&shader(wgsl), chosen).unwrap();
        assert_eq!(msl.reflection.stages[0].language_version, Some(written), "{what}");
        msl.stage.code
    })
}

#[test]
fn a_newer_feature_raises_an_open_version_and_is_refused_in_a_chosen_one() {
    for code in NEWER.iter().flat_map(assert_needs) {
        assert_eq!(metal::check(&code), Ok(()));
    }
    for feature in NEWER_UNCHECKED {
        assert_needs(feature);
    }
}

#[test]
fn an_outer_product_is_refused() {
    let wgsl = "BUFFER x: vec2f; MAIN { _ = max(x, x); }";
    let mut module = naga::front::wgsl::parse_str(&expand(wgsl)).unwrap();
    for (_, expression) in module.entry_points[0].function.expressions.iter_mut() {
        if let naga::Expression::Math { fun, .. } = expression {
            *fun = naga::MathFunction::Outer;
        }
    }
    let error = compile(&Shader::from_module(module).unwrap(), None).unwrap_err();
    assert_eq!(error.message(), "an outer product cannot be written in MSL");
}

#[test]
fn versions_before_2_0_are_refused() {
    let error = compile(&shader("MAIN {}"), Some((1, 2)));
    assert_eq!(error.unwrap_err().message(), "MSL 1.2 is too old");
}

/// Why `wgsl` is refused once `edit` has changed the type of its first global, if it is.
fn refusal_with_type(wgsl: &str, edit: impl FnOnce(&mut TypeInner)) -> Option<String> {
    let mut module = naga::front::wgsl::parse_str(&expand(wgsl)).unwrap();
    let handle = module.global_variables.iter().next().unwrap().1.ty;
    let mut ty = module.types[handle].clone();
    edit(&mut ty.inner);
    module.types.replace(handle, ty);
    let error = compile(&Shader::from_module(module).unwrap(), None).err()?;
    Some(error.message().replace(" cannot be written in MSL", ""))
}

#[test]
fn textures_of_shapes_that_metal_lacks_are_refused() {
    let verdict = |texture: &str, shape| {
        let wgsl = format!("HANDLE t: {texture}; MAIN {{ _ = textureDimensions(t); }}");
        refusal_with_type(&wgsl, |ty| {
            let TypeInner::Image { dim, .. } = ty else { unreachable!() };
            *dim = shape;
        })
    };
    let (depth, storage) = ("texture_depth_2d", "texture_storage_2d<r32uint, write>");
    assert_eq!(verdict(depth, ImageDimension::D1).unwrap(), "a depth texture of this shape");
    assert_eq!(verdict(storage, ImageDimension::Cube).unwrap(), "a storage cube texture");
}
