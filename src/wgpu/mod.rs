//! Pipelines for wgpu.
//!
//! [`Layout`] is always there, and tells where wgpu binds things on Vulkan and on Metal. The rest
//! needs the feature `wgpu`.
#![cfg_attr(feature = "wgpu", doc = "")]
#![cfg_attr(feature = "wgpu", doc = include_str!("../../docs/wgpu.md"))]

mod layout;
mod slots;

pub use layout::Layout;

#[cfg(feature = "wgpu")]
mod additions;
#[cfg(feature = "wgpu")]
mod binder;
#[cfg(feature = "wgpu")]
mod checks;
#[cfg(feature = "wgpu")]
mod descriptors;
#[cfg(feature = "wgpu")]
mod passthrough;
#[cfg(feature = "wgpu")]
mod pipelines;
#[cfg(feature = "wgpu")]
mod target;
#[cfg(feature = "wgpu")]
mod trusted;
#[cfg(feature = "wgpu")]
mod window;

#[cfg(feature = "wgpu")]
pub use self::{
    binder::{Binder, Bound},
    descriptors::{ComputeDescriptor, RenderDescriptor},
    pipelines::DevicePipeline,
    target::{Fetch, Fitted, Target},
};
