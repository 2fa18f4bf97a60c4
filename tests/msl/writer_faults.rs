//! What naga's MSL writer gets wrong comes out right.
//!
//! Each test also shows that stock naga still gets it wrong. When that half fails after an upgrade,
//! the fix in `src/back/msl/fixes` can go.

use std::panic;

use naga_pipeline::{
    MslTarget, Robustness, Shader, SingleStage,
    naga::{self, Module, Statement, back::msl},
};

use crate::{
    host::{Bindings, FIRST_ELEMENT, Stage, bytes},
    metal::{self, Program, Resources, TextureSize, Values},
    modules::{parse, validate_after},
};

const IO: &str = "@group(0) @binding(0) var<storage, read_write> io: array<u32, 4>;";
const MAIN: &str = "@compute @workgroup_size(1) fn main()";
const SIZE: TextureSize = TextureSize { extent: [4, 4, 1], layers: 3, levels: 2, samples: 1 };

/// Stock naga's MSL, with each resource in the slot of its `@binding`.
pub fn stock(module: &Module) -> Result<String, String> {
    let target = |binding: naga::ResourceBinding| {
        let slot = binding.binding as u8;
        let mut target = msl::BindTarget::default();
        let global = module.global_variables.iter().find(|(_, g)| g.binding == Some(binding));
        match module.types[global.unwrap().1.ty].inner {
            naga::TypeInner::Image { .. } => target.texture = Some(slot),
            naga::TypeInner::Sampler { .. } => {
                target.sampler = Some(msl::BindSamplerTarget::Resource(slot));
            }
            _ => target.buffer = Some(slot),
        }
        (binding, target)
    };
    let resources = msl::EntryPointResources {
        resources: module
            .global_variables
            .iter()
            .filter_map(|(_, g)| g.binding)
            .map(target)
            .collect(),
        immediates_buffer: None,
        sizes_buffer: Some(30),
    };
    let options = msl::Options {
        lang_version: (3, 2),
        per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
        ..msl::Options::default()
    };
    let info = naga_pipeline::ir::validate(module).unwrap();
    let write = || msl::write_string(module, &info, &options, &Default::default()).unwrap().0;
    panic::catch_unwind(write).map_err(|_| "the writer panics".to_owned())
}

#[track_caller]
fn assert_stock_fails(module: &Module, fault: &str) {
    let verdict = stock(module).and_then(|msl| metal::check(&msl));
    assert!(verdict.as_ref().is_err_and(|why| why.contains(fault)), "stock naga: {verdict:?}");
}

/// Stock naga fails on `module`, but not on what wgpu is given in its place.
#[track_caller]
fn assert_fixed_in_ir(module: &Module, fault: &str) {
    assert_stock_fails(module, fault);
    metal::check(&stock(&for_wgpu(module)).unwrap()).unwrap();
}

/// What wgpu is given to write by itself.
fn for_wgpu(module: &Module) -> Module {
    let shader = Shader::from_module(module.clone()).unwrap();
    SingleStage::new(shader.entries().next().unwrap()).to_naga().unwrap().stage.code
}

fn ours(module: Module) -> Stage {
    let shader = Shader::from_module(module).unwrap();
    let stage = SingleStage::new(shader.entries().next().unwrap()).inspect(&validate_after);
    let msl = stage.to_msl(&MslTarget::default()).unwrap();
    Stage::new(&msl.stage, &msl.reflection)
}

/// What the kernel in `wgsl` makes of `io`, where stock naga's MSL has the `fault`.
#[track_caller]
fn run_fixed(wgsl: &str, fault: &str, io: [u32; 4]) -> Vec<u32> {
    let module = parse(wgsl);
    assert_fixed_in_ir(&module, fault);
    ours(module).dispatch(&Bindings::default().words(0, io), 1).unwrap().words(0)
}

#[test]
fn modf_and_frexp_of_f16() {
    let wgsl = format!(
        "enable f16; {IO} {MAIN} {{
             let x = f16(io[0]) / 4;
             let parts = modf(vec3(x));
             let scaled = frexp(x);
             io = array(u32(parts.fract.z * 4), u32(parts.whole.y),
                        u32(scaled.fract * 16), u32(scaled.exp));
             io[1] += u32(modf(f32(x)).whole);
         }}"
    );
    assert_eq!(run_fixed(&wgsl, "naga_modf", [11, 0, 0, 0]), [3, 4, 11, 2]);
}

#[test]
fn a_float_converted_to_16_bits() {
    let wgsl = format!(
        "enable wgpu_int16; {IO} {MAIN} {{
             let x = vec2f(f32(io[0]), -f32(io[0]));
             io = array(u32(u16(x.x)), u32(u16(x.y)),
                        u32(vec2<i16>(x).x), u32(-i32(vec2<i16>(x).y)));
         }}"
    );
    assert_eq!(run_fixed(&wgsl, "panics", [70_000, 0, 0, 0]), [65_535, 0, 32_767, 32_768]);
}

#[test]
fn the_first_leading_bit_of_16() {
    let wgsl = format!(
        "enable wgpu_int16; {IO} {MAIN} {{
             io = array(u32(firstLeadingBit(u16(io[0]))), u32(firstLeadingBit(i16(io[0]))),
                        u32(firstLeadingBit(u16(io[1]))), u32(firstTrailingBit(u16(io[1]))));
         }}"
    );
    assert_eq!(run_fixed(&wgsl, "ambiguous", [0xfef0, 0, 0, 0]), [15, 8, 0xffff, 0xffff]);
}

#[test]
fn a_shift_count_wraps_around() {
    let module = parse(&format!(
        "enable wgpu_int16; {IO} {MAIN} {{
             let n = io[0];
             io = array(1u << n, u32(u16(1) << (n - 16)), (vec2(256u) >> vec2(n)).y, 1u << (n & 7));
         }}"
    ));
    assert!(stock(&module).unwrap().contains("1u << n"), "naga has fixed this: delete the fix");
    let bindings = Bindings::default().words(0, [35, 0, 0, 0]);
    assert_eq!(ours(module).dispatch(&bindings, 1).unwrap().words(0), [8, 8, 32, 8]);
}

#[test]
fn packed_dot_products_that_share_an_operand() {
    let wgsl = format!(
        "{IO} {MAIN} {{
             let a = io[0];
             io[1] = max(dot4U8Packed(a, a), 7u);
             io[2] = u32(dot4I8Packed(a, a));
         }}"
    );
    let squares = [0x01ff_0203, 1 + 255 * 255 + 4 + 9, 1 + 1 + 4 + 9, 0];
    assert_eq!(run_fixed(&wgsl, "redefinition", [0x01ff_0203, 0, 0, 0]), squares);
}

#[test]
fn a_pointer_to_a_packed_member() {
    let wgsl = format!(
        "{IO}
         struct Ray {{ direction: vec3u, length: u32 }}
         var<private> kept: Ray;
         fn turn(direction: ptr<function, vec3u>) -> u32 {{ *direction = direction.zxy; return 1; }}
         fn double(direction: ptr<private, vec3u>) {{ *direction *= 2; }}
         {MAIN} {{
             var ray = Ray(vec3(io[0], io[1], io[2]), 9);
             let turns = turn(&ray.direction);
             kept = ray;
             double(&kept.direction);
             io = array(kept.direction.x, kept.direction.y, kept.direction.z, kept.length + turns);
         }}"
    );
    assert_eq!(run_fixed(&wgsl, "no matching function", [1, 2, 3, 0]), [6, 2, 4, 10]);
}

#[test]
fn a_packed_member_that_the_callee_also_reaches_by_name() {
    let wgsl = format!(
        "{IO}
         struct Ray {{ direction: vec3u, length: u32 }}
         var<private> kept: Ray;
         fn aim(direction: ptr<private, vec3u>) -> u32 {{ direction.x = 5; return kept.direction.x; }}
         {MAIN} {{ io[0] = aim(&kept.direction); }}"
    );
    assert_eq!(run_fixed(&wgsl, "no matching function", [0; 4])[0], 5);
}

/// What stock naga's MSL and ours make of the words 0 to 15 at binding 1, in `io[0]`.
fn read_by_both(module: Module) -> [u32; 2] {
    let buffers = [(0, bytes([0_u32; 4])), (1, bytes(0..16_u32))];
    let resources = Resources { buffers: buffers.clone().into(), ..Resources::default() };
    let bindings = Bindings { buffers: buffers.into(), ..Bindings::default() };
    let run = |module: &Module| {
        Program::compile(&stock(module).unwrap()).run(&resources, &[vec![Values::default()]])
    };
    let all = [run(&module), run(&for_wgpu(&module)), ours(module).dispatch(&bindings, 1)];
    let [stock, through_wgpu, ours] = all.map(|done| done.unwrap().words(0)[0]);
    assert_eq!(through_wgpu, ours);
    [stock, ours]
}

#[test]
fn a_member_just_behind_a_vec3_keeps_its_offset() {
    let module = parse(&format!(
        "enable wgpu_int16; {IO}
         struct S {{ @size(14) a: vec3u, b: u16, c: u32 }}
         @group(0) @binding(1) var<storage> s: S;
         {MAIN} {{ io[0] = s.c; }}"
    ));
    assert_eq!(read_by_both(module), [5, 4]);
}

#[test]
fn an_array_keeps_its_stride() {
    let mut module = parse(&format!(
        "{IO} @group(0) @binding(1) var<storage> wide: array<u32, 3>; {MAIN} {{ io[0] = wide[2]; }}"
    ));
    let array = module.global_variables.iter().next_back().unwrap().1.ty;
    let mut ty = module.types[array].clone();
    let naga::TypeInner::Array { stride, .. } = &mut ty.inner else { unreachable!() };
    *stride = 16;
    module.types.replace(array, ty);
    assert_eq!(read_by_both(module), [2, 8]);
}

#[test]
fn a_choice_between_a_packed_and_a_plain_vector() {
    let wgsl = format!(
        "{IO}
         struct Ray {{ direction: vec3u, length: u32 }}
         {MAIN} {{
             let ray = Ray(vec3(io[0]), 0);
             io[1] = select(vec3u(), ray.direction, io[2] == 0).y;
         }}"
    );
    assert_eq!(run_fixed(&wgsl, "ambiguous", [5, 0, 0, 0]), [5, 5, 0, 0]);
}

#[test]
fn operations_that_cpp_widens() {
    let run = |code: &str, fault| {
        let wgsl = format!("enable f16; enable wgpu_int16; {IO} {MAIN} {{ io[0] = {code}; }}");
        run_fixed(&wgsl, fault, [0, 1, 0xffff, 9])[0]
    };
    assert_eq!(run("u32(min(u16(io[1]) + u16(io[2]), u16(io[3])))", "ambiguous"), 0);
    assert_eq!(run("u32(max(degrees(f16(io[1])), 1h))", "ambiguous"), 57);
    assert_eq!(run("u32(array((io[0] == 0) & (io[1] == 1), false)[io[0]])", "narrowed"), 1);
}

#[test]
fn a_long_chain_of_operations() {
    let wgsl =
        format!("{IO} {MAIN} {{ let a = i32(io[0]); io[1] = u32(a{}); }}", " + a".repeat(139));
    // Stock naga needs more stack for this than a test has.
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    let io =
        thread.spawn(move || run_fixed(&wgsl, "bracket nesting", [2, 0, 0, 0])).unwrap().join();
    assert_eq!(io.unwrap()[1], 280);
}

#[test]
fn names_that_metals_headers_have() {
    let wgsl = format!(
        "{IO}
         struct simd {{ ulong: u32 }}
         fn assert(a: u32) -> simd {{ return simd(a + 1); }}
         @compute @workgroup_size(1) fn METAL_FUNC() {{
             let ulong = assert(io[0]).ulong;
             io[1] = u32(u64(ulong));
         }}"
    );
    assert_eq!(run_fixed(&wgsl, "simd", [1, 0, 0, 0]), [1, 2, 0, 0]);
}

#[test]
fn a_function_that_ends_in_discard() {
    let module = parse(
        "fn shade(x: f32) -> f32 { if x > 1 { return x; } else { discard; } }
         @fragment fn main(@builtin(position) at: vec4f) -> @location(0) f32 {
             return shade(at.x);
         }",
    );
    assert_fixed_in_ir(&module, "does not return a value");
    let lanes = [0.5_f32, 1.5].map(|x| Values::default().with("position", [x; 4]));
    let lanes = ours(module).run(&Bindings::default(), &[lanes.into()]).unwrap().lanes;
    assert_eq!((lanes[0].discarded, lanes[1].outputs.get("color(0)")), (true, 1.5_f32));
}

#[test]
fn a_whole_buffer_of_a_binding_array() {
    let module = parse(&format!(
        "enable wgpu_binding_array; {IO}
         struct Pair {{ a: u32, b: u32 }}
         @group(0) @binding(1) var<storage, read_write> pairs: binding_array<Pair, 2>;
         {MAIN} {{ pairs[0] = pairs[io[0]]; io[1] = pairs[0].a; io[2] = pairs[0].b; }}"
    ));
    assert_fixed_in_ir(&module, "no viable conversion");
    let mut bindings = Bindings::default().words(0, [1, 0, 0, 0]);
    bindings.buffer_arrays.insert(1, vec![bytes([0_u32; 2]), bytes([7_u32, 8])]);
    assert_eq!(ours(module).dispatch(&bindings, 1).unwrap().words(0), [1, 7, 8, 0]);
}

#[test]
fn a_store_to_a_buffer_of_a_binding_array_leaves_its_padding() {
    let module = parse(&format!(
        "enable wgpu_binding_array; {IO}
         struct Item {{ tag: u32, dir: vec3u }}
         @group(0) @binding(1) var<storage, read_write> items: binding_array<Item, 2>;
         {MAIN} {{ items[io[0]] = Item(1, vec3(2)); }}"
    ));
    let stage = Shader::from_module(module).unwrap();
    let stage = SingleStage::new(stage.entry("main").unwrap()).inspect(&validate_after);
    let code = stage.to_msl(&MslTarget::default()).unwrap().stage.code;
    metal::check(&code).unwrap();
    assert!(code.contains("packed_uint3 dir;"), "{code}");
    let stores = code.lines().filter(|line| line.trim_start().starts_with("items["));
    let members: Vec<_> =
        stores.filter_map(|line| line.split_once("->")?.1.split(' ').next()).collect();
    assert_eq!(members, ["tag", "dir"], "{code}");
}

fn with_textures(io: [u32; 4]) -> Bindings {
    let mut bindings = Bindings::default().words(0, io);
    bindings.textures.insert(1, vec![SIZE; 2]);
    bindings
}

#[test]
fn a_storage_texture_from_a_binding_array_that_has_a_name() {
    let module = parse(&format!(
        "enable wgpu_binding_array; {IO}
         @group(0) @binding(1) var all: binding_array<texture_storage_2d<r32uint, write>, 2>;
         {MAIN} {{ let one = all[io[0]]; textureStore(one, vec2u(), vec4u()); }}"
    ));
    assert_fixed_in_ir(&module, "panics");
    let finished = ours(module).dispatch(&with_textures([1, 0, 0, 0]), 1).unwrap();
    assert_eq!(finished.lanes[0].texels[0].texture, FIRST_ELEMENT + 1);
}

#[test]
fn a_texture_and_a_sampler_that_have_a_name_in_a_loop() {
    let declarations = format!(
        "enable wgpu_binding_array; {IO}
         @group(0) @binding(1) var all: binding_array<texture_2d<f32>, 2>;
         @group(0) @binding(2) var ways: binding_array<sampler, 2>;"
    );
    let body = "let one = all[i]; let way = ways[1];
        io[i] = u32(textureSampleLevel(one, way, vec2f(), 0.0).x) + textureDimensions(one).x;";
    let written_out = parse(&format!(
        "{declarations} {MAIN} {{ var i = 0; loop {{ {body} continuing {{ i++; break if i == 2; }} }} }}"
    ));
    assert_fixed_in_ir(&written_out, "panics");
    let counted =
        parse(&format!("{declarations} {MAIN} {{ for (var i = 0; i < 2; i++) {{ {body} }} }}"));
    for module in [written_out, counted] {
        let finished = ours(module).dispatch(&with_textures([0; 4]), 1).unwrap();
        let sampled: Vec<_> = finished.lanes[0].texels.iter().map(|each| each.texture).collect();
        assert_eq!(sampled, [FIRST_ELEMENT, FIRST_ELEMENT + 1]);
    }
}

#[test]
fn a_texture_atomic_at_a_sum() {
    let wgsl = format!(
        "{IO}
         @group(0) @binding(1) var t: texture_storage_2d<r32uint, atomic>;
         {MAIN} {{ textureAtomicMax(t, vec2(io[0], io[1]) + vec2(1u), 1u); }}"
    );
    assert_fixed_in_ir(&parse(&wgsl), "contextually convertible");
    let kernel = Stage::kernel(&wgsl, Robustness::Off);
    let finished = kernel.dispatch(&with_textures([1, 2, 0, 0]), 1).unwrap();
    assert_eq!(finished.lanes[0].texels[0].coordinates, [2, 3, 0]);
}

/// One lane of stock naga's and of our MSL, with no neighbour to take a derivative from.
fn single_lanes(wgsl: &str, io: [u32; 4]) -> [metal::Lane; 2] {
    let module = parse(wgsl);
    let lane = [vec![Values::default()]];
    let resources = Resources {
        buffers: [(0, bytes(io))].into(),
        textures: [(1, SIZE)].into(),
        ..Resources::default()
    };
    let stock = Program::compile(&stock(&module).unwrap()).run(&resources, &lane);
    [stock, ours(module).run(&with_textures(io), &lane)].map(|done| done.unwrap().lanes.remove(0))
}

#[test]
fn a_negative_layer_samples_the_first() {
    let wgsl = format!(
        "{IO}
         @group(0) @binding(1) var t: texture_2d_array<f32>;
         @group(0) @binding(2) var s: sampler;
         {MAIN} {{ _ = textureSampleLevel(t, s, vec2f(), i32(io[0]), 0); }}"
    );
    assert_eq!(single_lanes(&wgsl, [u32::MAX; 4]).map(|lane| lane.texels[0].layer), [2, 0]);
}

#[test]
fn a_comparison_at_level_0_takes_no_derivative() {
    let wgsl = "@group(0) @binding(1) var t: texture_depth_2d;
        @group(0) @binding(2) var s: sampler_comparison;
        @fragment fn main() -> @location(0) f32 {
            return textureSampleCompareLevel(t, s, vec2f(0.25), 0.5, vec2(1, 1));
        }";
    let [stock, ours] = single_lanes(wgsl, [0; 4]).map(|lane| lane.outputs.get::<f32>("color(0)"));
    assert_eq!((stock.is_nan(), ours), (true, 0.25));
}

#[test]
fn the_format_of_debug_printf_stays_text() {
    let mut module = parse(&format!("enable wgpu_debug_printf; {MAIN} {{ debugPrintf(\"\"); }}"));
    for statement in module.entry_points[0].function.body.iter_mut() {
        if let Statement::DebugPrintf { format, .. } = statement {
            *format = "\"); code(\"??/\n\\".to_owned();
        }
    }
    assert_stock_fails(&module, "error");
    let shader = Shader::from_module(module).unwrap();
    let msl = SingleStage::new(shader.entry("main").unwrap()).to_msl(&MslTarget::default());
    let code = msl.unwrap().stage.code;
    assert_eq!(metal::check(&code), Ok(()));
    assert!(code.contains(r#"log_info("\"); code(\"\?\?/\012\\");"#), "{code}");
}

#[test]
fn a_lane_index_in_a_struct_is_not_confused_with_its_namesake() {
    let common = "struct In { @builtin(local_invocation_index) index: u32 }
        var<private> index = 3u; var<private> laneIndex = 4u; var<private> laneIndexX_ = 5u;";
    let kernel = parse(&format!(
        "{IO} {common} var<workgroup> sum: u32;
         @compute @workgroup_size(1) fn main(in: In) {{
             io = array(sum, index + in.index, laneIndex, laneIndexX_);
         }}"
    ));
    let task = parse(&format!(
        "enable wgpu_mesh_shader; {common} var<task_payload> payload: u32;
         @task @payload(payload) @workgroup_size(4)
         fn main(in: In) -> @builtin(mesh_task_size) vec3u {{
             payload = index + in.index;
             return vec3u(1);
         }}"
    ));
    for module in [&kernel, &task] {
        assert!(stock(module).unwrap().contains("if (index == 0u)"));
    }
    let finished = ours(kernel).dispatch(&Bindings::default().words(0, [9; 4]), 1);
    assert_eq!(finished.unwrap().words(0), [0, 3, 4, 5]);

    let shader = Shader::from_module(task).unwrap();
    let task = SingleStage::new(shader.entry("main").unwrap()).to_msl(&MslTarget::default());
    let task = task.unwrap().stage.code;
    assert!(task.contains("uint laneIndex [[thread_index_in_threadgroup]]"), "{task}");
    assert_eq!(task.matches("if (laneIndex == 0u)").count(), 1, "{task}");
}

#[test]
fn a_ray_query_culls_what_its_flags_say() {
    let module = parse(&format!(
        "enable wgpu_ray_query; {IO} @group(0) @binding(1) var scene: acceleration_structure;
         {MAIN} {{
             var query: ray_query;
             rayQueryInitialize(&query, scene, RayDesc(io[0], 255, 0, 9, vec3(0), vec3(1)));
             io[1] = u32(rayQueryProceed(&query));
         }}"
    ));
    assert!(!stock(&module).unwrap().contains("triangle_cull_mode"));
    let shader = Shader::from_module(module).unwrap();
    let msl = SingleStage::new(shader.entry("main").unwrap()).to_msl(&MslTarget::default());
    let code = msl.unwrap().stage.code;
    let before_reset = code.split_once(".reset(").unwrap().0;
    // The bits are those of SPIR-V's `RayFlags`.
    for (bit, mode) in [(16, "back"), (32, "front"), (256, "triangle"), (512, "bounding_box")] {
        let (test, value) = (format!("(desc.flags & {bit}) != 0"), format!("::{mode});"));
        assert!(
            before_reset.lines().any(|line| line.contains(&test) && line.contains(&value)),
            "{code}"
        );
    }
}
