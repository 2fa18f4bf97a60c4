//! Runs small compute shaders on every target, and compares what they write with the right values.

#[path = "../support/glsl.rs"]
mod glslang;
#[path = "../support/gpu/mod.rs"]
mod gpu;
#[path = "../support/metal_host.rs"]
#[expect(dead_code, reason = "the rest is for the target `msl`")]
mod host;
#[path = "../support/metal/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the rest is for the target `msl`")]
mod metal;
#[path = "../support/modules.rs"]
mod modules;
#[path = "../support/spirv.rs"]
mod spirv;

mod case;
mod demotion;
mod quad;
mod user_passes;

#[test]
fn wgsl_input_keeps_its_meaning() {
    case::check_folder("wgsl");
}

#[test]
fn spirv_input_keeps_its_meaning() {
    case::check_folder("spirv");
}

#[test]
fn workarounds_for_writers_keep_the_meaning() {
    case::check_folder("output");
}

#[test]
fn safety_checks_give_wgsl_results() {
    case::check_folder("safety");
}

#[test]
fn optimizing_keeps_the_meaning() {
    case::check_folder("optimize");
}
