//! Builtins that naga declares wrongly.

use naga_pipeline::naga::{Binding, BuiltIn, Module};

use crate::{
    modules::parse,
    output_support::{assert_faulty, ours, stock, version},
    spirv::disassemble,
};

const MASK_IN_AND_OUT: &str = "
    struct Out { @location(0) color: vec4f, @builtin(sample_mask) keep: u32 }
    @group(0) @binding(0) var<storage> masks: array<u32, 1>;
    @fragment fn fs(@builtin(sample_mask) covered: u32) -> Out {
        if covered == 1u { return Out(vec4f(), masks[0]); }
        return Out(vec4f(1.0), covered & 5u);
    }";

#[test]
fn stock_naga_declares_a_scalar_sample_mask() {
    assert_faulty(&stock(&parse(MASK_IN_AND_OUT)), "SampleMask-04359");
}

#[test]
fn sample_masks_are_arrays() {
    for minor in [0, 3, 4] {
        let text = disassemble(&ours(&parse(MASK_IN_AND_OUT), &version(minor)).stage.code);
        assert!(text.contains("OpVariable %_ptr_Input__arr_uint_uint_1"), "{text}");
        assert!(text.contains("OpVariable %_ptr_Output__arr_uint_uint_1"), "{text}");
    }
}

/// WGSL has no name for these builtins.
fn vertex_stage_reading(builtin: BuiltIn) -> Module {
    let mut module = parse(
        "@vertex fn vs(@builtin(vertex_index) base: u32) -> @builtin(position) vec4f {
            return vec4f(f32(base));
        }",
    );
    module.entry_points[0].function.arguments[0].binding = Some(Binding::BuiltIn(builtin));
    module
}

#[test]
fn base_vertex_and_instance_get_the_capability_that_stock_naga_omits() {
    for builtin in [BuiltIn::BaseVertex, BuiltIn::BaseInstance] {
        let module = vertex_stage_reading(builtin);
        assert_faulty(&stock(&module), "DrawParameters");
        for (minor, needs_extension) in [(0, true), (3, false)] {
            let text = disassemble(&ours(&module, &version(minor)).stage.code);
            assert_eq!(text.contains("SPV_KHR_shader_draw_parameters"), needs_extension);
        }
    }
}
