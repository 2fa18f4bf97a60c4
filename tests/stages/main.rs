//! Compares emulated tessellation and geometry stages with a Vulkan driver's own.

#[path = "../support/glsl.rs"]
mod glsl;
#[path = "../support/gpu/mod.rs"]
mod gpu;
#[path = "../support/native/mod.rs"]
mod native;
#[path = "../support/seeded.rs"]
mod seeded;

mod native_harness;
mod tessellator;
