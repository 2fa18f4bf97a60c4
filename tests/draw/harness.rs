//! The harness shows what a shader did.

use std::panic::{self, AssertUnwindSafe};

use naga_pipeline::{ComputePipeline, RenderPipeline, Shader, SpirvTarget};
use wgpu::{StorageTextureAccess, TextureFormat};

use crate::{
    gpu::{Binding, Dispatch, Draw, Gpu, SCALAR_SAMPLE_MASK, Stage, Target, has_layer},
    routes::COVER,
};

#[test]
fn reads_back_each_sample_and_its_depth() {
    let source = "
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0.25, 1);
        }
        @fragment fn fs(@builtin(position) at: vec4f, @builtin(sample_index) sample: u32)
            -> @location(0) vec4f { return vec4f(floor(at.xy), f32(sample), 1); }";
    let shader = Shader::from_wgsl(source).unwrap();
    let pipeline =
        RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").unwrap());
    let target = Target { size: [3, 2], samples: 4, depth: true, ..Target::default() };
    for draw in [
        Draw::new(Stage::wgsl(source, "vs"), Stage::wgsl(source, "fs")),
        Draw::of(pipeline.to_naga().unwrap()),
        Draw::of(pipeline.to_spirv(&SpirvTarget::default()).unwrap()),
    ] {
        let image = Gpu::get().draw(&Draw { target, sample_mask: 0b1101, ..draw });
        assert_eq!((image.color(2, 1, 3), image.depth(2, 1, 3)), ([2.0, 1.0, 3.0, 1.0], 0.25));
        assert_eq!((image.color(2, 1, 1), image.depth(2, 1, 1)), ([0.0; 4], 1.0));
    }
}

#[test]
fn binds_buffers_and_textures_at_their_own_numbers() {
    let shader = Shader::from_wgsl(
        "@group(1) @binding(3) var<storage, read_write> total: u32;
         @group(1) @binding(5) var source: texture_2d<u32>;
         @group(2) @binding(1) var copy: texture_storage_2d<r32uint, write>;
         @compute @workgroup_size(1) fn main() {
             total += textureLoad(source, vec2i(1, 0), 0).x;
             textureStore(copy, vec2i(0, 1), vec4u(total));
         }",
    )
    .unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let gpu = Gpu::get();
    let total = gpu.buffer(&[10_u32]);
    let [source, copy] =
        [(); 2].map(|()| gpu.texture(TextureFormat::R32Uint, [2, 2], 1, &[1_u32, 2, 3, 4]));
    gpu.dispatch(&Dispatch::new(
        pipeline.to_spirv(&SpirvTarget::default()).unwrap().stage,
        [
            Binding::storage(1, 3, &total),
            Binding::texture(1, 5, &source),
            Binding::storage_texture(2, 1, &copy, StorageTextureAccess::WriteOnly),
        ],
    ));
    assert_eq!(gpu.read::<u32>(&total), [12]);
    assert_eq!(gpu.read_texture::<u32>(&copy), [1, 2, 12, 4]);
}

#[test]
fn fails_on_a_message_of_the_layer() {
    let source = format!("{COVER} @fragment fn fs() -> @builtin(sample_mask) u32 {{ return 1; }}");
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    let info = naga_pipeline::ir::validate(&module).unwrap();
    let stock = naga::back::spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    let [vertex, fragment] = ["vs", "fs"].map(|name| Stage::spirv(stock.clone(), name));
    let target = Target { color: None, depth: true, ..Target::default() };
    let draw = Draw { target, ..Draw::new(vertex, fragment) };
    let failure = panic::catch_unwind(AssertUnwindSafe(|| Gpu::get().draw(&draw))).err();
    let message = failure.map(|failure| *failure.downcast::<String>().unwrap());
    assert_eq!(message.map(|text| text.contains(SCALAR_SAMPLE_MASK)), has_layer().then_some(true));
}
