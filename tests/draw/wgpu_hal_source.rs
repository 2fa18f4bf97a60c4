//! The slots and the handling of the sample mask mirror private code of wgpu-hal. These tests look
//! at the version in `Cargo.lock`, and fail when a line that is relied on has changed.

use std::{fs, path::PathBuf, process::Command, sync::LazyLock};

static SOURCES: LazyLock<PathBuf> = LazyLock::new(|| {
    let flags = ["--format-version=1", "--offline", "--filter-platform=host-tuple"];
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.arg("metadata").args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let hal = packages.find(|package| package["name"] == "wgpu-hal").unwrap();
    PathBuf::from(hal["manifest_path"].as_str().unwrap()).with_file_name("src")
});

fn read(file: &str) -> String {
    fs::read_to_string(SOURCES.join(file)).unwrap()
}

/// Asserts that `file` has the `marks` in this order, whatever the spacing.
#[track_caller]
fn assert_in_order(file: &str, marks: &[&str]) {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let source = squeeze(&read(file));
    marks.iter().fold(source.as_str(), |rest, mark| {
        rest.split_once(&squeeze(mark)).unwrap_or_else(|| panic!("{file} lacks `{mark}`")).1
    });
}

#[test]
fn metal_counts_immediates_then_visible_entries_then_sizes() {
    let buffer = "counters.buffers += 1";
    #[rustfmt::skip]
    assert_in_order("metal/device.rs", &[
        "fn create_pipeline_layout",
        "pc_limit != 0", buffer,
        "in bgl.entries.iter()",
        "if !entry.visibility.contains", "continue",
        "= entry.count", buffer,
        "BindingType::Buffer", buffer,
        "BindingType::Sampler", "counters.samplers += 1",
        "BindingType::Texture", "counters.textures += 1",
        "BindingType::StorageTexture", "counters.textures += 1",
        "BindingType::AccelerationStructure", buffer,
        "BindingType::ExternalTexture", "counters.textures += 3", buffer,
        "ShaderStage::Vertex", "sizes_buffer = Some(info.counters.buffers)",
        "fn destroy_pipeline_layout",
    ]);
}

#[test]
fn metal_counts_vertex_buffers_down_and_lists_their_sizes() {
    assert_in_order("metal/adapter.rs", &["MAX_BUFFERS: u32 = 31"]);
    assert_in_order("metal/command.rs", &["fn set_vertex_buffer", "MAX_BUFFERS - 1 - index"]);
    let order =
        ["fn make_sizes_buffer_update", "sized_bindings.iter()", "vertex_buffer_mappings.iter()"];
    assert_in_order("metal/command.rs", &order);
}

#[test]
fn metal_gives_passed_through_code_no_lengths() {
    let passthrough = "ShaderModuleSource::Passthrough(ref shader)";
    assert_in_order(
        "metal/device.rs",
        &[passthrough, "wg_memory_sizes: vec![]", "sized_bindings: vec![]"],
    );
}

#[test]
fn vulkan_numbers_bindings_by_rank() {
    #[rustfmt::skip]
    assert_in_order("vulkan/device.rs", &[
        "fn create_bind_group_layout", "next_binding = 0",
        "BindingType::ExternalTexture", "next_binding += 4", "next_binding += 1",
        "fn destroy_bind_group_layout",
    ]);
}

#[test]
fn only_vulkan_and_direct3d_use_the_sample_mask() {
    let uses = |backend| read(&format!("{backend}/device.rs")).contains("multisample.mask");
    assert_eq!(["vulkan", "dx12", "metal", "gles"].map(uses), [true, true, false, false]);
}
