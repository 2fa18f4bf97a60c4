//! Runs shaders on Vulkan, through wgpu and under the validation layer.
//!
//! ```ignore
//! let gpu = Gpu::get();
//! let counts = gpu.buffer(&[0_u32; 4]);
//! let image = gpu.draw(&Draw {
//!     bindings: vec![Binding::storage(0, 0, &counts)],
//!     target: Target { samples: 4, ..Target::default() },
//!     ..Draw::of(pipeline.to_spirv(&SpirvTarget::default())?)
//! });
//! assert_eq!(image.color(0, 0, 3), [1.0; 4]);
//! assert_eq!(gpu.read::<u32>(&counts), [1, 0, 0, 0]);
//! ```
//!
//! The driver is lavapipe, unless `WGPU_ADAPTER_NAME` holds part of another's name. A missing
//! driver or layer fails every test. `NO_VALIDATION_LAYER=1` does without the layer, and
//! `WGPU_BACKEND=gl` runs on OpenGL, where there is no SPIR-V.

// Each test binary uses its own part of the harness.
#![allow(dead_code, unused_imports)]

mod bindings;
mod device;
mod layer;
mod pipelines;
mod resources;
mod stage;
mod target;

pub use bindings::Binding;
pub use device::{Gpu, has_layer, is_opengl};
pub use layer::{SCALAR_SAMPLE_MASK, WGSL_SOURCE, tolerating};
pub use pipelines::{Dispatch, Draw};
pub use stage::Stage;
pub use target::{DEPTH_FORMAT, Image, Target};
