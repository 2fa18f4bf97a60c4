//! Ray queries, against the original SPIR-V.

use naga_pipeline::{ComputePipeline, Shader, SpirvTarget};
use pollster::block_on;
use wgpu::{
    AccelerationStructureFlags as Flags, AccelerationStructureUpdateMode as UpdateMode,
    BufferUsages,
    util::{BufferInitDescriptor, DeviceExt},
};

use crate::glsl;

#[test]
#[ignore = "needs a Vulkan driver with ray queries, such as a recent lavapipe"]
fn trace_as_the_original_does() {
    let flags = ["--target-env", "vulkan1.2"];
    let original = glsl::compile_with("comp", include_str!("../../cases/ray_query.comp"), &flags);
    let shader = Shader::from_spirv(&original).unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let compiled = pipeline.to_spirv(&SpirvTarget::default()).unwrap();

    let (device, queue) = open();
    let scene = one_triangle(&device, &queue);
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &Vec::from_iter(compiled.reflection.stages[0].resources.iter().map(|each| {
            wgpu::BindGroupLayoutEntry {
                binding: each.binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: each.binding_type().unwrap(),
                count: None,
            }
        })),
    });
    let expected = trace(&device, &queue, &layout, &scene, bytemuck::pod_collect_to_vec(&original));
    let hits = expected.chunks(4).map(|lane| (lane[0][0], lane[1][0]));
    assert_eq!(Vec::from_iter(hits), [(1.0, 2.0), (0.0, 0.0), (1.0, 2.0), (1.0, 2.0)]);
    assert_eq!(trace(&device, &queue, &layout, &scene, compiled.stage.code), expected);
}

#[expect(unsafe_code, reason = "wgpu's ray queries are experimental")]
fn open() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN)).remove(0);
    let descriptor = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::EXPERIMENTAL_RAY_QUERY
            | wgpu::Features::PASSTHROUGH_SHADERS
            | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS,
        required_limits: adapter.limits(),
        experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
        ..Default::default()
    };
    block_on(adapter.request_device(&descriptor)).unwrap()
}

/// A triangle around the z axis, at z = 3.
fn one_triangle(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::Tlas {
    let corners = [[-1.0_f32, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]];
    let vertex_buffer = &device.create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&corners),
        usage: BufferUsages::BLAS_INPUT,
    });
    let size = &wgpu::BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: 3,
        index_format: None,
        index_count: None,
        flags: wgpu::AccelerationStructureGeometryFlags::empty(),
    };
    let (label, flags, update_mode) = (None, Flags::empty(), UpdateMode::Build);
    let blas = &device.create_blas(
        &wgpu::CreateBlasDescriptor { label, flags, update_mode },
        wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
    );
    let mut scene = device.create_tlas(&wgpu::CreateTlasDescriptor {
        label,
        max_instances: 1,
        flags,
        update_mode,
    });
    let transform = [2.0, 0.0, 0.0, 0.5, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 3.0];
    let no_flags = wgpu::AccelerationStructureInstanceFlags::empty();
    scene[0] = Some(wgpu::TlasInstance::new(blas, transform, 7, 255, 0, no_flags));
    let geometry = wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
        size,
        vertex_buffer,
        first_vertex: 0,
        vertex_stride: 12,
        index_buffer: None,
        first_index: None,
        transform_buffer: None,
        transform_buffer_offset: None,
    }]);
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas, geometry }], [&scene]);
    queue.submit([encoder.finish()]);
    scene
}

#[expect(unsafe_code, reason = "the code is passed through")]
fn trace(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    layout: &wgpu::BindGroupLayout,
    scene: &wgpu::Tlas,
    words: Vec<u32>,
) -> Vec<[f32; 4]> {
    let entry_point =
        wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (4, 1, 1) };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![entry_point].into(),
        spirv: Some(words.into()),
        ..Default::default()
    };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(layout)],
            ..Default::default()
        })),
        module: &unsafe { device.create_shader_module_passthrough(descriptor) },
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    let results = device.create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: &[0; 256],
        usage: BufferUsages::STORAGE | BufferUsages::MAP_READ,
    });
    let entries = [
        wgpu::BindGroupEntry { binding: 0, resource: scene.as_binding() },
        wgpu::BindGroupEntry { binding: 1, resource: results.as_entire_binding() },
    ];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    results.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::pod_collect_to_vec(&results.get_mapped_range(..).unwrap())
}
