//! Every layout of a SPIR-V buffer is read and written at its own bytes.

use crate::{
    glsl,
    gpu::{Binding, Gpu},
    input_support::{
        assert_computes_as_original, compiled, compute_shader, floats, ramp, results, untouched,
    },
};

const MEMBERS: &str = "
    float single; float floats[3]; vec2 pairs[2]; mat2 small; mat2x3 wide[2]; mat4x2 tall;
    Inner inner[2]; vec3 three; float tight; Tiny tiny[3]; Tiny last; mat4 square;";

const TYPES: &str = "
    struct Tiny { float x; };
    struct Inner { vec3 v; mat3x2 m; float f[2]; };
    void put(mat3x2 m) { put(m[0]); put(m[1]); put(m[2]); }
    void put(Inner inner) { put(inner.v); put(inner.m); put(inner.f[0]); put(inner.f[1]); }";

const READS: &str = "
    int one = zero + 1;
    put(b.single); put(b.floats[2]); put(b.floats[one]); put(b.pairs[one]);
    put(b.small * vec2(1, 100)); put(b.small[one]); put(b.small[0][one]);
    put(b.wide[one] * vec2(1, 100)); put(b.wide[0][one]); put(b.wide[one][one][one + 1]);
    put(b.tall * vec4(1, 2, 3, 4)); put(b.tall[3]); put(b.tall[one + 1].y);
    put(b.inner[one]); put(b.inner[0].m[one]); put(b.inner[one].f[one]);
    put(b.three); put(b.tight); put(b.tiny[one].x); put(b.last.x); put(b.square[one]);
    float copy[3] = b.floats; put(copy[one + 1]);
    Inner both[2] = b.inner; put(both[zero]);";

#[test]
fn buffers_are_read_as_the_driver_reads_them() {
    let gpu = Gpu::get();
    let buffer = gpu.buffer(&ramp(512));
    for majority in ["column_major", "row_major"] {
        for (layout, class, binding) in [
            ("std140", "uniform", Binding::uniform(0, 1, &buffer)),
            ("std140", "readonly buffer", Binding::read_only(0, 1, &buffer)),
            ("std430", "readonly buffer", Binding::read_only(0, 1, &buffer)),
        ] {
            let block =
                format!("layout(binding = 1, {layout}, {majority}) {class} B {{ {MEMBERS} }} b;");
            assert_computes_as_original(
                &format!("{TYPES} {block} void main() {{ {READS} }}"),
                &[binding],
            );
        }
    }
}

#[test]
fn buffers_are_written_as_the_driver_writes_them() {
    let writes = "
        int one = zero + 1;
        b.floats[one] = -1; b.pairs = vec2[](vec2(-2, -3), vec2(-4, -5)); b.small = mat2(-6, -7, -8, -9);
        b.wide[one][one] = vec3(-10, -11, -12); b.wide[0][0][one + 1] = -13; b.tall[one + 2] = vec2(-14, -15);
        b.inner[one] = Inner(vec3(-16), mat3x2(-17, -18, -19, -20, -21, -22), float[](-23, -24));
        b.three = vec3(-25); b.tiny[one] = Tiny(-26); b.square[one] *= 2; b.rest[one] = mat2x3(-27);
        put(b.rest.length());";
    let gpu = Gpu::get();
    for layout in ["std140", "std430", "std140, row_major", "std430, row_major"] {
        let block =
            format!("layout(binding = 1, {layout}) buffer B {{ {MEMBERS} mat2x3 rest[]; }} b;");
        let module = compute_shader(&format!("{TYPES} {block} void main() {{ {writes} }}"));
        let [ours, expected] = [compiled(&module, &[]), untouched(&module)].map(|stage| {
            let buffer = gpu.buffer(&ramp(512));
            (results(&gpu, stage, &[Binding::storage(0, 1, &buffer)]), gpu.read::<f32>(&buffer))
        });
        assert_eq!(ours, expected, "{layout}");
    }
}

#[test]
fn scalar_layout_packs_everything() {
    let gpu = Gpu::get();
    let buffer = gpu.buffer(&ramp(64));
    for (class, binding) in
        [("uniform", Binding::uniform(0, 1, &buffer)), ("buffer", Binding::storage(0, 1, &buffer))]
    {
        let module = compute_shader(&format!(
            "struct Pair {{ vec3 v; vec2 w; }};
            layout(binding = 1, scalar) {class} B {{ float a; vec3 b; vec3 c[2]; mat3 m; Pair p[2]; vec4 d; }};
            void main() {{ int one = zero + 1; put(b); put(b[one]); put(c[one]); put(m[one]); put(p[one].w); put(d); }}"
        ));
        let expected = [1, 2, 3, 2, 7, 8, 9, 13, 14, 15, 27, 28, 29, 30, 31, 32]
            .map(|word: u8| f32::from(word));
        assert_eq!(floats(results(&gpu, compiled(&module, &[]), &[binding])), expected, "{class}");
    }
}

#[test]
fn push_constants_hold_arrays_and_start_at_an_offset() {
    assert_computes_as_original(
        "struct Lamp { vec2 at; float gain[2]; };
        layout(push_constant, row_major) uniform P { layout(offset = 16) Lamp lamps[2]; mat2x3 m; float w[3]; };
        void main() {
            for (int i = zero; i < 2; i++) { put(lamps[i].at); put(lamps[i].gain[1 - i]); put(m[i]); put(w[i + 1]); }
        }",
        &[],
    );
}

#[test]
fn hlsl_packs_a_vector_behind_a_scalar() {
    let module = glsl::compile_hlsl(
        "comp",
        "[[vk::binding(0)]] RWStructuredBuffer<float> results;
        [[vk::binding(1)]] cbuffer B { float a; float3 b; float2x3 m; float late : packoffset(c7.y); float early : packoffset(c6); };
        [numthreads(1, 1, 1)] void main() { results[1] = b.z; results[2] = m[1][2]; results[3] = late; results[4] = early; }",
    );
    let gpu = Gpu::get();
    let bindings = [Binding::uniform(0, 1, &gpu.buffer(&ramp(64)))];
    assert_eq!(floats(results(&gpu, compiled(&module, &[]), &bindings)), [3.0, 13.0, 29.0, 24.0]);
}

/// glslang declares `Same` once per layout, and naga's reader would merge two of them.
#[test]
fn structs_of_one_name_stay_apart() {
    let gpu = Gpu::get();
    let buffer = gpu.buffer(&ramp(64));
    assert_computes_as_original(
        "struct Same { mat4 m; };
        layout(binding = 1, row_major) uniform A { Same rows; };
        layout(binding = 2, column_major) uniform B { Same columns; };
        void main() { Same copy = rows; put(rows.m[1]); put(columns.m[1]); put(copy.m[1]); }",
        &[Binding::uniform(0, 1, &buffer), Binding::uniform(0, 2, &buffer)],
    );
}

#[test]
fn atomics_mix_with_whole_values() {
    let gpu = Gpu::get();
    let module = compute_shader(
        "struct Cell { uint count; ivec2 range; };
        layout(binding = 1) buffer B { Cell cells[]; };
        void main() {
            cells[zero + 1] = Cell(5, ivec2(-3, 4));
            uint step;
            do { step = zero + 2; } while (zero > 0);
            put(atomicAdd(cells[1].count, step));
            put(atomicMin(cells[1].range.y, -9));
            put(atomicCompSwap(cells[1].count, 6, 1));
            put(atomicCompSwap(cells[1].count, 7, 11));
            Cell cell = cells[1];
            put(cell.count); put(cell.range.x); put(cell.range.y);
        }",
    );
    for module in [glsl::optimize(&module), module] {
        let bindings = [Binding::storage(0, 1, &gpu.buffer(&[0_u32; 8]))];
        assert_eq!(
            results(&gpu, compiled(&module, &[]), &bindings),
            [5, 4, 7, 7, 11, -3, -9].map(i32::cast_unsigned)
        );
    }
}

#[test]
fn workgroup_memory_with_atomics_is_copied_whole() {
    assert_computes_as_original(
        "struct Bin { uint counts[2]; vec2 range; };
        shared Bin bins[2];
        void main() {
            bins[zero] = Bin(uint[](3, 4), vec2(5, 6));
            bins[1] = bins[0];
            put(atomicAdd(bins[1].counts[zero + 1], 10u));
            Bin copies[2] = bins;
            put(copies[0].counts[1]); put(copies[1].counts[1]); put(copies[1].range);
        }",
        &[],
    );
}
