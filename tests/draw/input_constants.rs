//! Specialization constants, and constants that naga has no literal for.

use crate::{
    gpu::{Binding, Gpu},
    input_support::{assert_computes_as_original, compiled, compute_shader, floats, ramp, results},
};

#[test]
fn operations_on_specialization_constants_follow_the_override() {
    let module = compute_shader(
        "layout(constant_id = 3) const int N = 4;
        layout(constant_id = 4) const bool FLIP = false;
        const ivec2 BOTH = ivec2(N, N * 2 - 1);
        const uint PICKED = FLIP ? uint(BOTH.y) : 100u;
        int global = N % 3;
        int twice() { return BOTH.yx[zero] * 2; }
        void main() { put(BOTH.x); put(PICKED); put(global); put(twice()); }",
    );
    let gpu = Gpu::get();
    assert_eq!(results(&gpu, compiled(&module, &[]), &[]), [4, 100, 1, 14]);
    assert_eq!(results(&gpu, compiled(&module, &[("N", 8.0), ("4", 1.0)]), &[]), [8, 15, 2, 30]);
}

#[test]
fn constants_of_any_width_follow_the_override() {
    let module = compute_shader(
        "\n#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 0) const int64_t LONG = 7l << 32;
        layout(constant_id = 1) const int16_t SHORT = 2s;
        layout(constant_id = 2) const float FAR = 1.0 / 0.0;
        void main() { put(int(LONG >> 32)); put(int(SHORT)); put(FAR); }",
    );
    let gpu = Gpu::get();
    let run = |values| -> Vec<i32> {
        results(&gpu, compiled(&module, values), &[]).into_iter().map(u32::cast_signed).collect()
    };
    assert_eq!(run(&[]), [7, 2, 0x7f80_0000]);
    assert_eq!(run(&[("LONG", -3e10), ("1", -9.0), ("FAR", 2.0)]), [-7, -9, 0x4000_0000]);

    let shader = naga_pipeline::Shader::from_spirv(&module).unwrap();
    for (name, value) in [("LONG", 1e17), ("SHORT", 40_000.0)] {
        let pipeline = naga_pipeline::ComputePipeline::new(shader.entry("main").unwrap());
        let error = pipeline.constant(name, value).to_msl(&Default::default()).unwrap_err();
        assert!(error.message().contains("out of range"), "{error}");
    }
}

#[test]
fn a_branch_that_a_constant_turns_off_may_divide_by_it() {
    let module = compute_shader(
        "layout(constant_id = 0) const int TAPS = 0;
        void main() {
            if (TAPS > 0) { put((zero + 12) / TAPS); put(1.0 / TAPS); put((zero + 1) << TAPS); } else put(7);
        }",
    );
    let gpu = Gpu::get();
    assert_eq!(results(&gpu, compiled(&module, &[]), &[]), [7]);
    assert_eq!(
        results(&gpu, compiled(&module, &[("TAPS", 4.0)]), &[]),
        [3, 0.25_f32.to_bits(), 16]
    );
}

#[test]
fn an_override_sizes_arrays_in_every_address_space() {
    let module = compute_shader(
        "layout(constant_id = 0) const int N = 2;
        layout(binding = 1) uniform Kernel { vec4 taps[N]; };
        shared float staged[N + 1];
        void main() {
            float own[N * 2];
            for (int i = 0; i < N; i++) { staged[i + 1] = taps[i].y; own[2 * i + 1] = staged[i + 1]; }
            for (int i = 1; i < own.length(); i += 2) put(own[i]);
        }",
    );
    let gpu = Gpu::get();
    let bindings = [Binding::uniform(0, 1, &gpu.buffer(&ramp(64)))];
    let run = |constants| floats(results(&gpu, compiled(&module, constants), &bindings));
    assert_eq!(run(&[]), [1.0, 5.0]);
    assert_eq!(run(&[("N", 5.0)]), [1.0, 5.0, 9.0, 13.0, 17.0]);
    assert_eq!(run(&[("0", 1.0)]), [1.0]);
}

#[test]
fn an_override_sizes_the_workgroup() {
    let module = compute_shader(
        "layout(local_size_y_id = 7) in;
        layout(constant_id = 7) const uint ROWS = 1;
        void main() { results[gl_LocalInvocationIndex] = gl_WorkGroupSize.y * 10 + ROWS; }",
    );
    let gpu = Gpu::get();
    assert_eq!(results(&gpu, compiled(&module, &[]), &[]), [11]);
    assert_eq!(results(&gpu, compiled(&module, &[("ROWS", 3.0)]), &[]), [33; 3]);
}

#[test]
fn infinities_are_constants() {
    assert_computes_as_original(
        "const vec2 BOUNDS = vec2(-1.0 / 0.0, 1.0 / 0.0);
        layout(constant_id = 0) const int UNUSED = 1;
        void main() { put(BOUNDS); put(min(BOUNDS.y, float(zero + UNUSED))); put(isinf(BOUNDS[zero])); }",
        &[],
    );
}

#[test]
fn a_constant_index_may_be_past_an_array_that_was_made_short() {
    let module = compute_shader(
        "layout(constant_id = 0) const int LIGHTS = 4;
        layout(binding = 1) uniform Lights { vec4 powers[LIGHTS]; };
        void main() { put(powers[0].y); if (LIGHTS > 2) put(powers[2].y); }",
    );
    let gpu = Gpu::get();
    let bindings = [Binding::uniform(0, 1, &gpu.buffer(&ramp(16)))];
    let seen = |lights| floats(results(&gpu, compiled(&module, &[("LIGHTS", lights)]), &bindings));
    assert_eq!((seen(1.0), seen(3.0)), (vec![1.0], vec![1.0, 9.0]));
}
