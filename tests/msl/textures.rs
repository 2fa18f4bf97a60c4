//! No load, store or atomic names a texel that does not exist, and each does with robustness off.

use naga_pipeline::Robustness;

use crate::{
    host::{Bindings, FIRST_ELEMENT, Stage},
    metal::{Fault, TexelAccess, TextureSize},
};

const SIZE: TextureSize = TextureSize { extent: [16, 8, 4], layers: 3, levels: 3, samples: 4 };

/// The parts of an address, and the greatest value of each at level 1.
const PARTS: [(&str, u32); 6] =
    [("x", 7), ("y", 3), ("z", 1), ("layer", 2), ("level", 2), ("sample", 3)];

/// A texture's type, and an access to it that names the parts of the address which it has.
const ACCESSES: &[(&str, &str)] = &[
    ("texture_1d<f32>", "_ = textureLoad(t, x, 0)"),
    ("texture_2d<f32>", "_ = textureLoad(t, vec2(x, y), level)"),
    ("texture_2d_array<i32>", "_ = textureLoad(t, vec2(x, y), layer, level)"),
    ("texture_3d<u32>", "_ = textureLoad(t, vec3(x, y, z), level)"),
    ("texture_multisampled_2d<f32>", "_ = textureLoad(t, vec2(x, y), sample)"),
    ("texture_depth_2d", "_ = textureLoad(t, vec2(x, y), level)"),
    ("texture_depth_2d_array", "_ = textureLoad(t, vec2(x, y), layer, level)"),
    ("texture_depth_multisampled_2d", "_ = textureLoad(t, vec2(x, y), sample)"),
    ("texture_storage_2d_array<r32uint, read>", "_ = textureLoad(t, vec2(x, y), layer)"),
    ("texture_storage_1d<r32uint, write>", "textureStore(t, x, vec4u())"),
    ("texture_storage_2d<r32uint, read_write>", "textureStore(t, vec2(x, y), vec4u())"),
    ("texture_storage_2d_array<r32uint, write>", "textureStore(t, vec2(x, y), layer, vec4u())"),
    ("texture_storage_3d<r32uint, write>", "textureStore(t, vec3(x, y, z), vec4u())"),
    ("texture_storage_2d<r32uint, atomic>", "textureAtomicAdd(t, vec2(x, y), 1u)"),
];

/// A kernel for each access, which takes its address from a buffer.
fn kernels(robustness: Robustness) -> impl Iterator<Item = (&'static str, Stage)> {
    ["u32", "i32"].into_iter().flat_map(move |ty| {
        ACCESSES.iter().map(move |&(texture, access)| {
            let part = |(at, (name, _))| format!("let {name} = address[{at}];");
            let parts: String = PARTS.into_iter().enumerate().map(part).collect();
            let wgsl = format!(
                "@group(0) @binding(0) var<storage> address: array<{ty}, 6>;
                 @group(0) @binding(1) var t: {texture};
                 @compute @workgroup_size(1) fn main() {{ {parts} {access}; }}"
            );
            (access, Stage::kernel(&wgsl, robustness))
        })
    })
}

fn uses(access: &str, part: usize) -> bool {
    access.split(|c: char| !c.is_alphabetic()).any(|word| word == PARTS[part].0)
}

/// The addresses that are touched when `part` is `value` and all other parts are 1.
fn touched(kernel: &Stage, part: usize, value: u32) -> Result<Vec<[u32; 6]>, Fault> {
    let mut bindings = Bindings::default();
    bindings.textures.insert(1, vec![SIZE]);
    let bindings = bindings.words(0, (0..6).map(|at| if at == part { value } else { 1 }));
    let address = |&TexelAccess { coordinates: [x, y, z], layer, level, sample, .. }| {
        [x, y, z, layer, level, sample]
    };
    Ok(kernel.dispatch(&bindings, 1)?.lanes[0].texels.iter().map(address).collect())
}

fn greatest(access: &str, part: usize) -> u32 {
    let at_level_0 = SIZE.extent.get(part).filter(|_| !access.contains("level"));
    at_level_0.map_or(PARTS[part].1, |extent| extent - 1)
}

#[test]
fn a_load_is_clamped_and_a_write_is_skipped() {
    for (access, kernel) in kernels(Robustness::On) {
        for part in (0..6).filter(|&part| uses(access, part)) {
            let last = greatest(access, part);
            for value in [last, last + 1, 1 << 31, u32::MAX] {
                let touched = touched(&kernel, part, value).unwrap();
                let values: Vec<_> = touched.iter().map(|address| address[part]).collect();
                let happens = value == last || access.contains("Load");
                assert_eq!(values, Vec::from_iter(happens.then_some(last)), "{access}, {part}");
            }
        }
    }
}

#[test]
fn without_robustness_each_part_of_an_address_strays() {
    for (access, kernel) in kernels(Robustness::Off) {
        for part in (0..6).filter(|&part| uses(access, part)) {
            let last = greatest(access, part);
            assert_eq!(touched(&kernel, part, last + 1), Err(Fault::Texel), "{access}, {part}");
        }
    }
}

#[test]
fn the_index_of_a_texture_is_clamped_before_its_size_is_taken() {
    let wgsl = "enable wgpu_binding_array;
        @group(0) @binding(0) var<storage> which: u32;
        @group(0) @binding(1) var textures: binding_array<texture_2d<f32>, 2>;
        @compute @workgroup_size(1) fn main() { _ = textureLoad(textures[which], vec2(9), 0); }";
    let mut bindings = Bindings::default().words(0, [2]);
    bindings.textures.insert(1, vec![SIZE, TextureSize { extent: [2, 3, 1], ..SIZE }]);

    let finished = Stage::kernel(wgsl, Robustness::On).dispatch(&bindings, 1).unwrap();
    let TexelAccess { kind, texture, coordinates, .. } = &finished.lanes[0].texels[0];
    assert_eq!((kind.as_str(), *texture, *coordinates), ("read", FIRST_ELEMENT + 1, [1, 2, 0]));
    let stray = Stage::kernel(wgsl, Robustness::Off).dispatch(&bindings, 1);
    assert_eq!(stray.err(), Some(Fault::Memory));
}
