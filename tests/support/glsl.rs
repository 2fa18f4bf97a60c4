//! SPIR-V for tests, built from text with glslang and SPIRV-Tools.

#![allow(dead_code, reason = "each test binary uses its own part")]

use std::{fs, process::Command};

/// Compiles GLSL 4.60 for Vulkan 1.0. `stage` is a file extension: `vert`, `frag`, `comp`, …
pub fn compile(stage: &str, source: &str) -> Vec<u8> {
    compile_with(stage, source, &[])
}

/// Like [`compile`], with more flags for glslang.
pub fn compile_with(stage: &str, source: &str, flags: &[&str]) -> Vec<u8> {
    let version = if source.contains("#version") { "" } else { "#version 460\n" };
    let flags = [&["-V", "-S", stage], flags].concat();
    run("glslangValidator", &flags, format!("{version}{source}").as_bytes())
}

/// Compiles the function `main` of HLSL.
pub fn compile_hlsl(stage: &str, source: &str) -> Vec<u8> {
    run("glslangValidator", &["-V", "-D", "-e", "main", "-S", stage], source.as_bytes())
}

/// Assembles SPIR-V 1.4, which need not be valid.
pub fn assemble(source: &str) -> Vec<u8> {
    run("spirv-as", &["--target-env", "spv1.4"], source.as_bytes())
}

/// The module as an optimizer leaves it: inlined, in SSA form, and with merged returns.
pub fn optimize(module: &[u8]) -> Vec<u8> {
    run("spirv-opt", &["-O"], module)
}

fn run(tool: &str, flags: &[&str], input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (from, to) = (folder.path().join("input"), folder.path().join("output.spv"));
    fs::write(&from, input).unwrap();
    let ran = Command::new(tool).args(flags).arg(&from).arg("-o").arg(&to).output();
    let ran = ran.unwrap_or_else(|error| panic!("cannot run {tool}: {error}"));
    let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(ran.status.success(), "{tool} failed:\n{said}\n{}", String::from_utf8_lossy(input));
    fs::read(to).unwrap()
}
