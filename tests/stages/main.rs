//! Compares emulated tessellation and geometry stages with a Vulkan driver's own.
