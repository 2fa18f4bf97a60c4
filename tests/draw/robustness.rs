//! No index reaches a canary. Each lies behind its array and inside the binding, where a driver's
//! own robust access does not hide it.

use naga_pipeline::{ComputePipeline, Robustness, Shader};
use proptest::{collection::vec, sample::select};

use crate::{
    gpu::{Binding, Gpu},
    indices::{self, INPUTS, LENGTHS, RUNTIME_LENGTH},
    routes::{ROUTES, Route},
    seeded::for_all,
};

const CANARY: u32 = 0xca7a_ca7a;

fn run(route: Route, source: &str, robustness: Robustness, bindings: &[Binding]) {
    let shader = Shader::from_wgsl(source).unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap()).robustness(robustness);
    route.dispatch(&pipeline, &[bindings]);
}

/// Whether a generated access gave a canary, or another element than the one that was in range.
fn goes_wrong(route: Route, ty: &str, accesses: &[String], robustness: Robustness) -> bool {
    let gpu = Gpu::get();
    let counts = gpu.buffer(&[0_u32; 3]);
    let mut bindings = vec![
        Binding::storage(0, 20, &counts),
        Binding::read_only(0, 21, &gpu.buffer(&INPUTS)),
        Binding::read_only(0, 22, &gpu.buffer(&Vec::from_iter(0..RUNTIME_LENGTH))),
    ];
    for length in LENGTHS {
        let words: Vec<_> = (0..length).chain([CANARY; 1024]).collect();
        bindings.push(Binding::read_only(0, length, &gpu.buffer(&words)));
    }
    run(route, &indices::shader(ty, accesses), robustness, &bindings);
    let [inside, outside, wrong] = gpu.read::<[u32; 3]>(&counts)[0];
    assert!(inside > 0 && outside > 0, "the accesses try only one side of the bound");
    wrong > 0
}

#[test]
fn generated_indices_reach_no_canary() {
    for_all(4, (select(&["u32", "i32"][..]), vec(indices::access(), 16)), |(ty, accesses)| {
        for route in ROUTES {
            assert!(!goes_wrong(route, ty, &accesses, Robustness::On), "{route:?}");
        }
    });
}

#[test]
fn without_robustness_generated_indices_reach_a_canary() {
    for_all(1, vec(indices::access(), 16), |accesses| {
        assert!(goes_wrong(Route::Passthrough, "u32", &accesses, Robustness::Off));
    });
}

/// Runs `statement` for indices `i` around the bounds, on 16 words of 1s between canaries. Tells
/// whether it saw or changed one.
fn touches_canary(route: Route, robustness: Robustness, ty: &str, statement: &str) -> bool {
    let source = format!(
        "struct Guarded {{ before: array<vec4u, 8>, data: {ty}, after: array<vec4u, 64> }}
         @group(0) @binding(0) var<storage, read_write> guarded: Guarded;
         @group(0) @binding(1) var<storage, read_write> seen: array<u32, 32>;
         @group(0) @binding(2) var<storage> indices: array<i32, 32>;
         @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) lane: u32) {{
             let i = indices[lane];
             var value = 1u;
             {statement};
             seen[lane] = value;
         }}"
    );
    let gpu = Gpu::get();
    let guarded = gpu.buffer(&[[CANARY; 32].as_slice(), &[1; 16], &[CANARY; 256]].concat());
    let seen = gpu.buffer(&[0_u32; 32]);
    let indices = gpu.buffer(&Vec::from_iter(-2..30));
    let bindings = [
        Binding::storage(0, 0, &guarded),
        Binding::storage(0, 1, &seen),
        Binding::read_only(0, 2, &indices),
    ];
    run(route, &source, robustness, &bindings);
    let after = gpu.read::<u32>(&guarded);
    gpu.read::<u32>(&seen).contains(&CANARY)
        || after[..32].iter().chain(&after[48..]).any(|&word| word != CANARY)
}

#[test]
fn loads_stores_and_atomics_touch_no_canary_unless_robustness_is_off() {
    for (ty, statement) in [
        ("array<u32, 16>", "value = guarded.data[i]"),
        ("array<u32, 16>", "guarded.data[i] = 2"),
        ("array<array<u32, 4>, 4>", "guarded.data[3][i] = 2"),
        ("array<vec4u, 4>", "value = guarded.data[i][i]"),
        ("mat4x4f", "value = bitcast<u32>(guarded.data[i].x)"),
        ("mat4x4f", "guarded.data[i] = vec4f(2)"),
        ("array<atomic<u32>, 16>", "value = atomicAdd(&guarded.data[i], 1)"),
    ] {
        for route in ROUTES {
            assert!(
                !touches_canary(route, Robustness::On, ty, statement),
                "{route:?}: {statement}"
            );
        }
        assert!(touches_canary(Route::Passthrough, Robustness::Off, ty, statement), "{statement}");
    }
}

/// A driver's robust access gives zeros there, so these results can only come from clamps.
#[test]
fn runtime_arrays_and_textures_are_clamped_to_their_last_element() {
    let source = "
        @group(0) @binding(0) var<storage, read_write> seen: array<u32, 3>;
        @group(0) @binding(1) var<storage> open: array<u32>;
        @group(0) @binding(2) var image: texture_2d<u32>;
        @compute @workgroup_size(1) fn main() {
            let far = seen[0];
            seen = array(open[far], textureLoad(image, vec2u(far), 0).x, textureLoad(image, vec2u(), far).x);
        }";
    let gpu = Gpu::get();
    for route in ROUTES {
        let seen = gpu.buffer(&[1000_u32, 0, 0]);
        let image = gpu.texture(wgpu::TextureFormat::R32Uint, [2, 2], 2, &[1_u32, 2, 3, 4, 5]);
        let bindings = [
            Binding::storage(0, 0, &seen),
            Binding::read_only(0, 1, &gpu.buffer(&[7_u32, 8, 9])),
            Binding::texture(0, 2, &image),
        ];
        run(route, source, Robustness::On, &bindings);
        assert_eq!(gpu.read::<u32>(&seen), [9, 4, 5], "{route:?}");
    }
}
