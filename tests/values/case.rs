//! One shader with its right result.
//!
//! The entry point `main` runs as one workgroup. Binding 0 holds the integers 0 to 63, and binding
//! 1 holds 64 nines. Comments at the top of the file say the rest:
//!
//! ```text
//! // out: 1 2 -3          the first integers of binding 1 afterwards
//! // skip: msl wgsl       targets that cannot run it, which another comment explains
//! // bound bytes: 4       the size of binding 0, on Metal
//! ```

use std::{fs, path::Path};

use naga_pipeline::{ComputePipeline, Robustness, Shader, SpirvTarget};

use crate::{
    glslang,
    gpu::{Binding, Dispatch, Gpu, Stage},
    host::{self, Bindings},
    modules::validate_after,
    spirv,
};

const TARGETS: [&str; 4] = ["spirv", "naga", "wgsl", "msl"];

/// Checks each file of a folder beside this one, or those whose name contains `$CASE`.
pub fn check_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/values").join(name);
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|each| each.unwrap().path()).collect();
    assert!(!files.is_empty());
    let filter = std::env::var("CASE").unwrap_or_default();
    files.retain(|file| file.file_name().unwrap().to_str().unwrap().contains(&filter));
    files.sort();
    for file in files {
        println!("{}", file.display());
        let text = fs::read_to_string(&file).unwrap();
        let shader = match file.extension().unwrap().to_str().unwrap() {
            "wgsl" => Shader::from_wgsl(&text),
            "spvasm" => Shader::from_spirv(&glslang::assemble(&text)),
            stage => Shader::from_spirv(&glslang::compile_with(
                stage,
                &text,
                &["--target-env", "vulkan1.1"],
            )),
        };
        check(&shader.unwrap(), &text);
    }
}

fn check(shader: &Shader, text: &str) {
    let header = |key: &str| {
        let mut comments = text.lines().map(|line| line.trim_start_matches(['/', ';', ' ']));
        comments
            .find_map(|comment| comment.strip_prefix(key))
            .unwrap_or_default()
            .split_whitespace()
    };
    let expected: Vec<i32> = header("out:").map(|word| word.parse().unwrap()).collect();
    assert!(!expected.is_empty(), "the file gives no result");
    let bound_bytes = header("bound bytes:").next().map_or(256, |word| word.parse().unwrap());

    let pipeline = ComputePipeline::new(shader.entry("main").unwrap()).inspect(&validate_after);
    for target in TARGETS.into_iter().filter(|target| header("skip:").all(|each| each != *target)) {
        let written = match target {
            "spirv" => {
                let stage = pipeline.to_spirv(&SpirvTarget::default()).unwrap().stage;
                spirv::validate(&stage.code);
                run_on_vulkan(stage.into())
            }
            "naga" => run_on_vulkan(pipeline.to_naga().unwrap().stage.into()),
            "wgsl" => run_on_vulkan(pipeline.to_wgsl().unwrap().stage.into()),
            _ => run_msl(shader, bound_bytes),
        };
        assert_eq!(written[..expected.len()], expected, "as {target}");
    }
}

fn run_on_vulkan(stage: Stage) -> Vec<i32> {
    let gpu = Gpu::get();
    let (input, output) = (gpu.buffer(&Vec::from_iter(0..64_i32)), gpu.buffer(&[9_i32; 64]));
    let bindings = [Binding::read_only(0, 0, &input), Binding::storage(0, 1, &output)];
    gpu.dispatch(&Dispatch::new(stage, bindings));
    gpu.read(&output)
}

fn run_msl(shader: &Shader, bound_bytes: u32) -> Vec<i32> {
    let bindings = Bindings::default().words(0, 0..bound_bytes / 4).words(1, [9; 64]);
    let finished = host::Stage::kernel_of(shader, Robustness::On).dispatch(&bindings, 1).unwrap();
    bytemuck::cast_slice(&finished.words(1)).to_vec()
}
