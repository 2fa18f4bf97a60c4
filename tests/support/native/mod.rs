//! Draws with a Vulkan driver's own tessellation and geometry stages, which wgpu cannot reach.
//!
//! ```ignore
//! let native = Native::get();
//! let counts = native.buffer(&[0_u32; 4]);
//! let recorded = native.record(&Draw {
//!     topology: Topology::Patches(3),
//!     bindings: vec![Binding::storage(0, 0, &counts)],
//!     ..Draw::new([
//!         Stage::vertex(&vert),
//!         Stage::control(&tesc),
//!         Stage::evaluation(&tese),
//!         Stage::fragment(&frag),
//!     ])
//! });
//! let time = recorded.submit();
//! let pixels = recorded.pixels::<[u8; 4]>();
//! assert_eq!(counts.read::<u32>(), [1, 0, 0, 0]);
//! ```
//!
//! As in WebGPU, y points up in clip space, and the first row of pixels is the top one.
//!
//! lavapipe tessellates the patches of an instance in batches. When a batch makes very many
//! vertices, it loses geometry and takes quadratic time: 1,024 quads at level 4 are fine, and 256
//! at level 64 take minutes. So spread the patches of a large draw over instances.
//!
//! The driver is lavapipe, unless `WGPU_ADAPTER_NAME` holds part of another's name. A missing
//! driver or validation layer is a failure. `NO_VALIDATION_LAYER=1` does without the layer.

#![allow(dead_code, unused_imports, reason = "each binary uses its own part")]
#![expect(
    unsafe_code,
    reason = "every call into Vulkan is unsafe; the validation layer checks them"
)]

mod buffer;
mod device;
mod draw;
mod pipeline;
mod recorded;
mod resource;
mod target;

pub use ash::vk;
pub use buffer::Buffer;
pub use device::Native;
pub use draw::{Binding, Draw, Indices, Stage, Topology, VertexBuffer};
pub use recorded::Recorded;
pub use resource::{Filter, Resource};
pub use target::Target;
