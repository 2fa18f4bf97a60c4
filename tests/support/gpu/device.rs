//! The one device that all tests share.

use std::{env, sync::LazyLock, thread};

use pollster::block_on;
use rspirv::{binary::Assemble, spirv};
use wgpu::{Backends, Features, InstanceFlags};

use super::{Stage, layer};

/// Turned on where the adapter has them.
const FEATURES: Features = Features::PASSTHROUGH_SHADERS
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::VERTEX_WRITABLE_STORAGE)
    .union(Features::CLIP_DISTANCES)
    .union(Features::IMMEDIATES)
    .union(Features::SHADER_F16)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_I16)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_DRAW_INDEX)
    .union(Features::PRIMITIVE_INDEX)
    .union(Features::DUAL_SOURCE_BLENDING)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::TEXTURE_ATOMIC)
    .union(Features::TEXTURE_BINDING_ARRAY)
    .union(Features::BUFFER_BINDING_ARRAY)
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY);

struct Shared {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

static SHARED: LazyLock<Shared> = LazyLock::new(open);

/// A test's use of the device. When it ends, the validation layer must have said nothing.
pub struct Gpu {
    pub adapter: &'static wgpu::Adapter,
    pub device: &'static wgpu::Device,
    pub queue: &'static wgpu::Queue,
}

impl Gpu {
    pub fn get() -> Self {
        let Shared { adapter, device, queue } = &*SHARED;
        Self { adapter, device, queue }
    }

    /// Records commands, and waits until they have run.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        let submission_index = self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).unwrap();
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if !thread::panicking() {
            layer::assert_silent();
        }
    }
}

/// Whether `WGPU_BACKEND=gl` has moved the tests from Vulkan to OpenGL.
pub fn is_opengl() -> bool {
    Backends::from_env() == Some(Backends::GL)
}

pub fn has_layer() -> bool {
    env::var_os("NO_VALIDATION_LAYER").is_none() && !is_opengl()
}

fn open() -> Shared {
    layer::listen();
    let backends = if is_opengl() { Backends::GL } else { Backends::VULKAN };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: if has_layer() {
            InstanceFlags::VALIDATION | InstanceFlags::DEBUG
        } else {
            InstanceFlags::empty()
        },
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let wanted = env::var("WGPU_ADAPTER_NAME").unwrap_or("llvmpipe".into()).to_lowercase();
    let adapter = block_on(instance.enumerate_adapters(backends))
        .into_iter()
        .find(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted))
        .unwrap_or_else(|| {
            panic!("no driver for {backends:?} is called `{wanted}`: see scripts/test")
        });
    let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: FEATURES & adapter.features(),
        required_limits: adapter.limits(),
        ..Default::default()
    }))
    .unwrap();
    layer::assert_silent();

    if has_layer() {
        assert!(layer_objects(&device), "the Vulkan validation layer is missing: see scripts/test");
    }
    Shared { adapter, device, queue }
}

/// Whether anyone minds a module for OpenCL. wgpu goes on in silence when it finds no layer.
fn layer_objects(device: &wgpu::Device) -> bool {
    let mut kernel = rspirv::dr::Builder::new();
    kernel.set_version(1, 0);
    kernel.capability(spirv::Capability::Kernel);
    kernel.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::OpenCL);
    Stage::spirv(kernel.module().assemble(), "main").create(device);
    !layer::take_messages().is_empty()
}
