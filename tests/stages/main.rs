//! Compares emulated tessellation and geometry stages with a Vulkan driver's own.

#[path = "../support/glsl.rs"]
mod glsl;
#[path = "../support/gpu/mod.rs"]
mod gpu;
#[path = "../support/metal_host.rs"]
#[expect(dead_code, reason = "the rest is for fragment stages")]
mod host;
#[path = "../support/metal/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the rest is for fragment stages")]
mod metal;
#[path = "../support/modules.rs"]
mod modules;
#[path = "../support/native/mod.rs"]
mod native;
#[path = "../support/seeded.rs"]
mod seeded;
#[path = "../support/spirv.rs"]
mod spirv;

mod examples;
mod geometry;
mod in_wgpu;
mod layers;
mod msl;
mod native_harness;
mod refusals;
mod scene;
mod tessellation;
mod tessellator;
