//! Judging SPIR-V with SPIRV-Tools.

#![allow(dead_code, reason = "each test binary uses its own part")]

use std::{env, fs, process::Command};

/// Panics unless Vulkan accepts the module.
#[track_caller]
pub fn validate(words: &[u32]) {
    if let Some(complaint) = complaint(words) {
        panic!("invalid SPIR-V: {complaint}\n{}", disassemble(words));
    }
}

/// What `spirv-val` (or the program in `SPIRV_VAL`) has against the module, for the first Vulkan
/// that takes its version.
pub fn complaint(words: &[u32]) -> Option<String> {
    let vulkan = match words[1] {
        0x1_0000 => "vulkan1.0",
        ..=0x1_0300 => "vulkan1.1",
        0x1_0400 => "vulkan1.1spv1.4",
        0x1_0500 => "vulkan1.2",
        _ => "vulkan1.3",
    };
    let tool = env::var("SPIRV_VAL").unwrap_or_else(|_| "spirv-val".into());
    run(&tool, &["--target-env", vulkan, "--uniform-buffer-standard-layout"], words).err()
}

/// The module as text, without a header.
pub fn disassemble(words: &[u32]) -> String {
    run("spirv-dis", &["--no-header"], words).unwrap_or_else(|said| panic!("spirv-dis: {said}"))
}

/// What the tool printed, as an error if it failed.
fn run(tool: &str, flags: &[&str], words: &[u32]) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytemuck::cast_slice(words)).unwrap();
    let ran = Command::new(tool).args(flags).arg(file.path()).output();
    let ran = ran.unwrap_or_else(|error| panic!("cannot run {tool}: {error}"));
    let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    if ran.status.success() { Ok(said) } else { Err(said) }
}
