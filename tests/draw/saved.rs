//! A pipeline from a file becomes a device pipeline.

use naga_pipeline::{
    Compiled, CompiledRender, ComputePipeline, MslTarget, Saved, Shader, SpirvTarget,
    VertexOffsets,
    wgpu::{Fetch, RenderDescriptor},
};

use crate::{
    drop_in::{TARGETS, group, painting, red},
    gpu::{Gpu, WGSL_SOURCE, tolerating},
    meshes::TWO,
    routes::stages,
};

fn reloaded<T: Saved>(value: naga_pipeline::Result<T>) -> T {
    T::from_json(&value.unwrap().to_json().unwrap()).unwrap()
}

fn sum() -> Shader {
    let uniform = "@group(0) @binding(0) var<uniform> u: vec4f;";
    painting(uniform, "@location(0) a: f32, @location(1) b: f32", "a + b + u")
}

fn descriptor() -> RenderDescriptor<'static> {
    RenderDescriptor { buffers: TWO, targets: TARGETS, ..Default::default() }
}

#[track_caller]
fn assert_sums(pipeline: &naga_pipeline::wgpu::DevicePipeline<wgpu::RenderPipeline>) {
    let numbers = Gpu::get().buffer(&[100.0_f32, 20.0, 3.0, 0.0]);
    let own = group(&pipeline.get_bind_group_layout(0), &[numbers.as_entire_binding()]);
    let binder = pipeline.binder().vertex_buffer(0, numbers.slice(4..));
    let mesh = binder.vertex_buffer(1, numbers.slice(8..)).finish().unwrap();
    let seen = red(pipeline, |pass| {
        pass.set_bind_group(0, &own, &[]);
        mesh.set(pass, &[]);
    });
    assert_eq!(seen, 123.0);
}

#[test]
fn wgsl_fetched_or_pulled() {
    let (device, shader) = (Gpu::get().device, sum());
    let pulled = stages(&shader).vertex_buffers(TWO).vertex_offsets(VertexOffsets::Runtime);
    for (pipeline, other) in [(stages(&shader), Fetch::Pulled), (pulled, Fetch::FixedFunction)] {
        let saved = reloaded(pipeline.to_wgsl());
        assert_sums(&tolerating(WGSL_SOURCE, || saved.to_wgpu(device, &descriptor())).unwrap());
        let error = saved.to_wgpu(device, &RenderDescriptor { fetch: other, ..descriptor() });
        assert!(error.unwrap_err().message().contains("`fetch` is part of the compiled code"));
    }
}

#[test]
#[expect(unsafe_code)]
fn spirv_whose_bindings_are_wgpus() {
    let (device, shader) = (Gpu::get().device, sum());
    let pulled = stages(&shader).vertex_buffers(TWO).vertex_offsets(VertexOffsets::Runtime);
    let create = |saved: CompiledRender<Vec<u32>>| {
        // SAFETY: the code is as it was compiled, and has its bounds checks.
        unsafe { saved.to_wgpu_passthrough(device, &descriptor()) }
    };
    assert_sums(&create(reloaded(pulled.to_spirv(&SpirvTarget::default()))).unwrap());
    let sparse = pulled.pull_from(naga::ResourceBinding { group: 1, binding: 5 });
    let error = create(reloaded(sparse.to_spirv(&SpirvTarget::default()))).unwrap_err();
    assert!(error.to_string().contains("Layout::vulkan_bindings"), "{error}");
}

#[test]
fn edited_code_is_checked_by_wgpu() {
    let gpu = Gpu::get();
    let source = "@group(0) @binding(0) var<storage, read_write> data: u32;
        @compute @workgroup_size(1) fn main() { data = 5 + data; }";
    let shader = Shader::from_wgsl(source).unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let mut saved: Compiled<String> = reloaded(pipeline.to_wgsl());
    // Without a check, a division by zero does not give the dividend.
    saved.stage.code = source.replace('+', "/");
    saved.stage.entry_point = "main".into();
    let made = tolerating(WGSL_SOURCE, || saved.to_wgpu(gpu.device, &Default::default())).unwrap();
    let data = gpu.buffer(&[0_u32]);
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&made);
        pass.set_bind_group(
            0,
            &group(&made.get_bind_group_layout(0), &[data.as_entire_binding()]),
            &[],
        );
        pass.dispatch_workgroups(1, 1, 1);
    });
    assert_eq!(gpu.read::<u32>(&data), [5]);

    saved.stage.code = "not WGSL".into();
    let error = saved.to_wgpu(gpu.device, &Default::default()).unwrap_err();
    assert_eq!(error.message(), "wgpu rejects the pipeline");
    let msl = reloaded(pipeline.to_msl(&MslTarget::default()));
    assert!(msl.to_wgpu(gpu.device, &Default::default()).unwrap_err().message().contains("is MSL"));
}
