//! `NonUniform` on the operand by which an instruction reaches a resource. `spirv-val` does not look.

use rspirv::{
    dr::Operand,
    spirv::{Decoration, Op},
};

use crate::{
    modules::parse,
    output_support::{ours, stock_with, version},
};

/// A fragment stage whose body is `code`, where `own` differs between invocations.
fn shader(code: &str) -> String {
    format!(
        "enable wgpu_binding_array;
         struct Numbers {{ all: array<u32> }}
         @group(0) @binding(0) var maps: binding_array<texture_2d<f32>, 4>;
         @group(0) @binding(1) var filters: binding_array<sampler, 4>;
         @group(0) @binding(2) var<storage> lists: binding_array<Numbers, 4>;
         @group(0) @binding(3) var<uniform> same: u32;
         var<private> own: u32;
         fn by_branch() -> u32 {{ if own > 1 {{ return 1; }} return 2; }}
         fn passed_on() -> u32 {{ return by_branch() + 1; }}
         fn always_same() -> u32 {{ return same; }}
         fn look(map: texture_2d<f32>, how: sampler) -> vec4f {{
             return textureSampleLevel(map, how, vec2f(), 0);
         }}
         @fragment fn fs(@location(0) @interpolate(flat) given: u32) -> @location(0) vec4f {{
             own = given;
             return {code};
         }}"
    )
}

/// Whether the first operand of the last instruction that is an `op` has the decoration.
fn is_marked(words: &[u32], op: Op) -> bool {
    let module = rspirv::dr::load_words(words).unwrap();
    let last = module.all_inst_iter().filter(|each| each.class.opcode == op).last().unwrap();
    let mark = [last.operands[0].clone(), Operand::Decoration(Decoration::NonUniform)];
    module.annotations.iter().any(|each| each.operands == mark)
}

fn ours_marks(code: &str, op: Op) -> bool {
    is_marked(&ours(&parse(&shader(code)), &version(3)).stage.code, op)
}

#[track_caller]
fn assert_added(code: &str, op: Op) {
    let stock = stock_with(&parse(&shader(code)), Default::default());
    assert!(!is_marked(&stock, op), "naga has fixed this: delete the workaround");
    assert!(ours_marks(code, op));
}

#[test]
fn a_sampled_image_whose_texture_or_sampler_differs() {
    let sample = |map, how| format!("textureSampleLevel(maps[{map}], filters[{how}], vec2f(), 0)");
    assert_added(&sample("own", "same"), Op::ImageSampleExplicitLod);
    assert_added(&sample("same", "own"), Op::ImageSampleExplicitLod);
    assert_added("look(maps[own], filters[0])", Op::ImageSampleExplicitLod);
    assert_added("look(maps[0], filters[own])", Op::ImageSampleExplicitLod);
    assert!(!ours_marks(&sample("same", "same"), Op::ImageSampleExplicitLod));
}

#[test]
fn the_length_of_a_buffer_that_differs() {
    assert_added("vec4f(f32(arrayLength(&lists[own].all)))", Op::ArrayLength);
    assert!(!ours_marks("vec4f(f32(arrayLength(&lists[same].all)))", Op::ArrayLength));
}

#[test]
fn an_index_that_depends_on_which_return_is_taken() {
    let load = |index| format!("textureLoad(maps[{index}], vec2i(), 0)");
    assert_added(&load("by_branch()"), Op::ImageFetch);
    assert_added(&load("passed_on() & 3"), Op::ImageFetch);
    assert!(!ours_marks(&load("always_same()"), Op::ImageFetch));
}
