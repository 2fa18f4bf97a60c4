//! The harness sees an argument in the wrong address space, which C++ lets through.

use naga_pipeline::{ArgumentBuffers, ComputePipeline, MslTarget, Shader};

use crate::metal::check;

const SHADER: &str = "enable wgpu_binding_array;
    struct Word { value: u32 }
    @group(0) @binding(0) var<storage> input: Word;
    @group(0) @binding(1) var<storage, read_write> outputs: binding_array<Word, 2>;
    @group(0) @binding(2) var maps: binding_array<texture_2d<u32>, 2>;
    var<workgroup> tile: u32;
    var<private> own: u32;
    fn set_own() { own = input.value + textureDimensions(maps[1]).x; }
    @compute @workgroup_size(2) fn main() {
        set_own();
        tile = own;
        workgroupBarrier();
        outputs[1].value = tile;
    }";

#[test]
fn each_mix_up_is_seen() {
    let shader = Shader::from_wgsl(SHADER).unwrap();
    let target =
        MslTarget { argument_buffers: Some(ArgumentBuffers::Device), ..MslTarget::default() };
    let msl =
        ComputePipeline::new(shader.entry("main").unwrap()).to_msl(&target).unwrap().stage.code;
    assert_eq!(check(&msl), Ok(()));

    for (right, wrong, expected) in [
        (
            "device Word const* input",
            "constant Word* input",
            "`*group0.input` is in [\"constant\"]",
        ),
        (
            "const device main_Group0&",
            "constant main_Group0&",
            "`group0.outputs` is in [\"constant\"",
        ),
        ("<device Word*> outputs", "<constant Word*> outputs", "is in [\"device\", \"constant\"]"),
        ("    threadgroup uint tile;", "    uint tile;", "`tile` is in [\"thread\"]"),
        ("thread uint& own", "uint& own", "`own` needs an address space"),
        ("thread uint& own", "device uint& own", "`own` is in [\"thread\"]"),
        ("[[id(1)]]", "[[id(2)]]", "`maps`: its id"),
        ("device Word const* input", "Word input", "cannot hold its type"),
    ] {
        assert!(msl.contains(right), "{right}\n{msl}");
        let verdict = check(&msl.replace(right, wrong));
        assert!(verdict.as_ref().is_err_and(|why| why.contains(expected)), "{wrong}: {verdict:?}");
    }
    // In one call between naga's own functions.
    let verdict = check(&msl.replacen("device Word const& input", "constant Word& input", 1));
    assert!(verdict.is_err_and(|why| why.contains("`set_own` takes it in [\"constant\"]")));
}
