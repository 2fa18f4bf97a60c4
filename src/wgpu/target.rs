//! A description of the device and the layout to compile for.

use wgpu_types::{Backend, Features, Limits};

use super::Layout;

/// How the vertex stage gets its attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fetch {
    /// Like [`FixedFunction`](Self::FixedFunction) where that works. It is like
    /// [`Pulled`](Self::Pulled) if the vertex layouts exceed the device's limits, or if the pipeline
    /// has a [`pull_from`](crate::Pipeline::pull_from), or a tessellation or geometry stage.
    #[default]
    Auto,
    /// wgpu fetches them, as it would without this crate.
    FixedFunction,
    /// The shader reads them from slices at any offset that `set_vertex_buffer` takes.
    Pulled,
    /// The shader reads them from slices that start at a multiple of
    /// `min_storage_buffer_offset_alignment`. This saves it a runtime parameter for each.
    PulledAligned,
}

/// A device and a layout to compile for.
///
/// [`to_wgpu`](crate::RenderPipeline::to_wgpu) makes one by itself. Use it directly to make wgpu's
/// objects yourself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The device's backend.
    pub backend: Backend,
    /// The device's features.
    pub features: Features,
    /// The device's limits.
    pub limits: Limits,
    /// The shaders' own resources. Without groups, it is derived from the shaders.
    pub layout: Layout,
    /// How the vertex stage gets its attributes.
    pub fetch: Fetch,
}

/// How code gets to the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// As naga's IR or as WGSL, which wgpu or a browser checks and translates.
    Translated,
    Spirv,
    Msl,
}

impl Target {
    /// `device`, with [`Fetch::Auto`].
    pub fn new(device: &wgpu::Device, layout: Layout) -> Self {
        Self {
            backend: device.adapter_info().backend,
            features: device.features(),
            limits: device.limits(),
            layout,
            fetch: Fetch::default(),
        }
    }

    pub(super) fn derives_layout(&self) -> bool {
        self.layout.groups.is_empty()
    }

    /// Whether wgpu hands `MultisampleState::mask` on to the driver.
    pub(super) fn honours_sample_mask(&self) -> bool {
        match self.backend {
            Backend::Vulkan | Backend::Dx12 | Backend::BrowserWebGpu | Backend::Noop => true,
            Backend::Metal | Backend::Gl => false,
        }
    }
}
