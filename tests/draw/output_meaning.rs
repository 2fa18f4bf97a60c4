//! A workaround for a writer still computes what the source says.

use naga_pipeline::{
    ComputePipeline, Shader, SpirvTarget,
    ir::walk,
    naga::{Expression, Module, RelationalFunction, Statement},
};
use pretty_assertions::assert_eq;
use wgpu::{BindingType, StorageTextureAccess, TextureFormat, TextureViewDimension};

use crate::{
    gpu::{Binding, Dispatch, Gpu, Stage},
    modules::kernel,
};

const WORDS: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;";

#[derive(Clone, Copy, Debug)]
enum Output {
    Spirv(u8),
    Naga,
    Wgsl,
}

use Output::{Naga, Spirv, Wgsl};

fn compile(module: &Module, output: Output) -> Stage {
    let shader = Shader::from_module(module.clone()).unwrap();
    let pipeline = ComputePipeline::new(shader.entry("cs").unwrap());
    match output {
        Spirv(minor) => {
            let target = SpirvTarget { version: Some((1, minor)), ..SpirvTarget::default() };
            pipeline.to_spirv(&target).unwrap().stage.into()
        }
        Naga => pipeline.to_naga().unwrap().stage.into(),
        Wgsl => pipeline.to_wgsl().unwrap().stage.into(),
    }
}

/// Runs each output on a buffer at binding 0.
#[track_caller]
fn assert_turns(module: &Module, outputs: &[Output], before: &[u32], after: &[u32]) {
    let gpu = Gpu::get();
    for &output in outputs {
        let data = gpu.buffer(before);
        gpu.dispatch(&Dispatch::new(compile(module, output), [Binding::storage(0, 0, &data)]));
        assert_eq!(gpu.read::<u32>(&data), after, "as {output:?}");
    }
}

#[test]
fn a_pointer_argument_keeps_pointing_where_it_did() {
    let module = kernel(
        &format!(
            "{WORDS}
             struct S {{ n: u32, a: array<u32, 3> }}
             var<private> own: S;
             fn both(p: ptr<function, u32>, q: ptr<function, u32>) -> u32 {{ *p += 1; *q *= 10; return *p; }}
             fn nested(s: ptr<function, S>, i: u32) -> u32 {{ return both(&(*s).a[i], &(*s).n); }}
             fn moves_index(p: ptr<function, u32>, i: ptr<function, u32>) {{ *i = 0; *p = 7; }}
             fn sees_global(p: ptr<private, u32>) -> u32 {{ *p = 5; return own.a[1]; }}"
        ),
        "var s = array(S(2, array(3, 4, 5)), S(6, array(7, 8, 9)));
         var at = data[0];
         data[1] = both(&s[0].a[at], &s[0].a[1]);
         data[2] = nested(&s[at], 2);
         data[3] = s[1].n;
         moves_index(&s[1].a[at], &at);
         data[4] = s[1].a[1] * 10 + at;
         data[5] = sees_global(&own.a[data[0]]);",
    );
    assert_turns(&module, &[Spirv(3), Naga], &[1, 0, 0, 0, 0, 0], &[1, 50, 10, 60, 70, 5]);
}

#[test]
fn whole_values_pass_between_buffers_and_workgroup_memory() {
    let module = kernel(
        "struct Cell { id: u32, pair: vec2u, row: array<u32, 10> }
         @group(0) @binding(0) var<storage, read_write> cells: array<Cell, 2>;
         var<workgroup> tile: array<Cell, 2>;",
        "tile = cells; cells[0] = tile[1]; cells[1].row = tile[0].row;",
    );
    // Word 1 of a cell is padding, which a store leaves alone.
    let before: Vec<u32> = (0..28).collect();
    let after: Vec<u32> = [14, 1].into_iter().chain(16..28).chain(14..18).chain(4..14).collect();
    assert_turns(&module, &[Spirv(0), Spirv(3), Spirv(5)], &before, &after);
}

#[test]
fn wgsl_output_reads_and_writes_the_same_bytes() {
    let module = kernel(
        "struct Item { @size(8) a: u32, b: u32 }
         struct Block { first: u32, @align(16) one: Item, @size(28) two: array<Item, 2>, last: u32 }
         @group(0) @binding(0) var<storage, read_write> block: Block;",
        "block.one = block.two[1]; block.two = array(Item(91, 92), Item(93, block.last));",
    );
    let before: Vec<u32> = (0..16).collect();
    let after = [0, 1, 2, 3, 10, 5, 12, 91, 8, 92, 93, 11, 14, 13, 14, 15];
    assert_turns(&module, &[Spirv(3), Wgsl], &before, &after);
}

#[test]
fn an_aliased_array_is_stored() {
    let module = kernel(
        &format!("{WORDS} alias Row = array<u32, 2>; struct Table {{ row: array<u32, 2> }}"),
        "var table: Table; table.row = Row(data[0], 8); data[0] = table.row[data[0]];",
    );
    assert_turns(&module, &[Spirv(3), Naga, Wgsl], &[1], &[8]);
}

#[test]
fn an_integer_is_widened_by_its_own_signedness() {
    let module =
        kernel(WORDS, "data[1] = u32(i64(data[0]) >> 32); data[2] = u32(u64(i32(data[0])) >> 32);");
    let top_bit = 1 << 31;
    assert_turns(&module, &[Spirv(3), Naga], &[top_bit, 7, 7], &[top_bit, 0, u32::MAX]);
}

#[test]
fn a_shift_count_wraps_around() {
    let module = kernel(
        WORDS,
        "let pair = vec2(256u) >> vec2(data[0], data[0] + 1);
         data[1] = 1u << data[0]; data[2] = pair.x + pair.y; data[3] = u32(u64(1) << (data[0] + 32));",
    );
    assert_turns(&module, &[Spirv(3), Naga], &[35, 0, 0, 0], &[35, 8, 48, 8]);
}

#[test]
fn the_results_of_builtins_are_copied_member_by_member() {
    let module = kernel(
        &format!("{WORDS} var<workgroup> count: atomic<u32>;"),
        "var parts = modf(f32(data[0]) / 4);
         var outcome = atomicCompareExchangeWeak(&count, 9u, 1u);
         data[0] = u32(parts.whole * 100 + parts.fract * 4) + u32(!outcome.exchanged) * 10;",
    );
    assert_turns(&module, &[Wgsl], &[11], &[213]);
}

#[test]
fn frexp_splits_a_half() {
    let module = kernel(
        &format!("enable f16; {WORDS}"),
        "var parts = frexp(f16(data[0])); data[0] = u32(parts.fract * 100); data[1] = u32(parts.exp);",
    );
    assert_turns(&module, &[Spirv(3)], &[24, 0], &[75, 5]);
}

#[test]
fn cases_fall_through_until_a_break() {
    let mut module = kernel(
        WORDS,
        "for (var i = 0u; i < 6; i++) {
             switch i {
                 case 0, 1: { data[i] += 1; }
                 case 2: { data[i] += 10; if i == 1 { break; } }
                 default: { data[i] += 100; }
                 case 3: { data[i] += 1000; }
                 case 4: { data[i] = 7; }
             }
         }",
    );
    walk::statements_mut(&mut module.entry_points[0].function.body, |statement| {
        if let Statement::Switch { cases, .. } = statement {
            cases[..4].iter_mut().for_each(|case| case.fall_through = true);
        }
    });
    assert_turns(&module, &[Spirv(3), Naga, Wgsl], &[0; 6], &[1111, 11, 1110, 1000, 7, 1100]);
}

#[test]
fn wgsl_output_tells_nan_and_infinity() {
    let floats = [1.0, f32::NAN, f32::NEG_INFINITY, f32::MAX].map(f32::to_bits);
    for (fun, expected) in
        [(RelationalFunction::IsNan, [0, 1, 0, 0]), (RelationalFunction::IsInf, [0, 0, 1, 0])]
    {
        let mut module = kernel(
            "@group(0) @binding(0) var<storage, read_write> data: vec4u;",
            "data = vec4u(-bitcast<vec4f>(data));",
        );
        for (_, expression) in module.entry_points[0].function.expressions.iter_mut() {
            if let Expression::Unary { expr, .. } = *expression {
                *expression = Expression::Relational { fun, argument: expr };
            }
        }
        assert_turns(&module, &[Wgsl], &floats, &expected);
    }
}

/// What `body` makes of three words, beside two textures that hold 10, 20, 30 and 40.
fn with_textures(body: &str, output: Output, before: [u32; 3]) -> Vec<u32> {
    let declarations = format!(
        "{WORDS}
         @group(0) @binding(1) var layers: texture_storage_2d_array<r32uint, read>;
         @group(0) @binding(2) var plain: texture_2d<u32>;"
    );
    let gpu = Gpu::get();
    let data = gpu.buffer(&before);
    let [layers, plain] =
        [(); 2].map(|()| gpu.texture(TextureFormat::R32Uint, [2, 2], 1, &[10_u32, 20, 30, 40]));
    let view_dimension = TextureViewDimension::D2Array;
    let descriptor =
        wgpu::TextureViewDescriptor { dimension: Some(view_dimension), ..Default::default() };
    let (access, format) = (StorageTextureAccess::ReadOnly, layers.format());
    let ty = BindingType::StorageTexture { access, format, view_dimension };
    gpu.dispatch(&Dispatch::new(
        compile(&kernel(&declarations, body), output),
        [
            Binding::storage(0, 0, &data),
            Binding::view(0, 1, ty, layers.create_view(&descriptor)),
            Binding::texture(0, 2, &plain),
        ],
    ));
    gpu.read(&data)
}

const LOADS: &str = "data[1] = textureLoad(layers, vec2u(1, 0), data[1]).x;
                     data[2] = textureLoad(plain, vec2u(data[2]), 0).x;";

#[test]
fn textures_are_measured_and_read() {
    let body = format!("data[0] = textureNumLayers(layers); {LOADS}");
    assert_eq!(with_textures(&body, Spirv(3), [0, 9, 9]), [1, 20, 40]);
}

#[test]
fn the_guards_of_texel_loads_give_wgpu_nothing_that_it_writes_wrongly() {
    for output in [Naga, Wgsl] {
        assert_eq!(with_textures(LOADS, output, [0, 0, 9]), [0, 20, 40], "as {output:?}");
    }
}
