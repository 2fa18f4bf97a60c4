//! Pipelines for wgpu.
//!
//! [`Layout`] is always there, and tells where wgpu binds things on Vulkan and on Metal. The rest
//! needs the feature `wgpu`.
#![cfg_attr(feature = "wgpu", doc = "")]
#![cfg_attr(feature = "wgpu", doc = include_str!("../../docs/wgpu.md"))]

mod layout;
mod slots;

pub use layout::Layout;

// Compiling for a device, without touching it.
#[cfg(feature = "wgpu")]
mod additions;
#[cfg(feature = "wgpu")]
mod checks;
#[cfg(feature = "wgpu")]
mod compile;
#[cfg(feature = "wgpu")]
mod derive;
#[cfg(feature = "wgpu")]
mod parameter_block;
#[cfg(feature = "wgpu")]
mod prepared;
#[cfg(feature = "wgpu")]
mod target;

// Making and binding wgpu's objects.
#[cfg(feature = "wgpu")]
mod binder;
#[cfg(feature = "wgpu")]
mod descriptors;
#[cfg(feature = "wgpu")]
mod modules;
#[cfg(feature = "wgpu")]
mod objects;
#[cfg(feature = "wgpu")]
mod passthrough;
#[cfg(feature = "wgpu")]
mod pipelines;
#[cfg(feature = "wgpu")]
mod saved;
#[cfg(feature = "wgpu")]
mod shared_buffers;
#[cfg(feature = "wgpu")]
mod steps;
#[cfg(feature = "wgpu")]
mod storage_range;

#[cfg(feature = "wgpu")]
pub use self::{
    binder::{Binder, Bound},
    descriptors::{ComputeDescriptor, RenderDescriptor},
    pipelines::DevicePipeline,
    prepared::Prepared,
    steps::{BoundSteps, DrawCall},
    target::{Fetch, Target},
};
