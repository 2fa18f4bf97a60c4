//! The SPIR-V that a driver gets has the checks that it needs, and no others.

use naga_pipeline::{
    ComputePipeline, Shader, SpirvTarget, WriterChecks, ir, naga::Module,
    passes::safety::COUNTER_NAME,
};

use crate::{
    glsl,
    gpu::{Binding, Gpu},
    routes::ROUTES,
};

const LOOPS: &str = "
    for (int i = 0; i < 8; i++) { if (b.r[i] == 3) continue; b.r[i] += 1; }
    for (int i = 7; i >= 0; i -= 2) b.r[i] += 1;
    for (int i = 0; i < b.m; i++) b.r[0] += 1;
    for (uint j = b.m; j > 0u && b.r[1] > 2; j >>= 1) b.r[0] += 1;
    for (uint j = 1u; j < 256u; j *= 2u) { if (b.r[2] == 1) break; b.r[0] += 1; }
    for (int i = 0; i != 8; i++) b.r[0] += 1;
    for (PAIR p = PAIR(0, 0); p.x < b.n; p.x++) b.r[2] += 1;
    int k = 0;
    do { b.r[k] = 1; k++; } while (k < 8);
    while (true) { if (k >= b.n || b.r[3] == 1) break; k++; b.r[4] += 1; }
    do { b.r[5] += 1; } while (false);";

/// The counters and the clamps in the code for a driver.
fn checks_in(spirv: &[u8]) -> [usize; 2] {
    let shader = Shader::from_spirv(spirv).unwrap();
    let found = std::sync::Mutex::new([0; 2]);
    let count = |_: &str, module: &Module| {
        let text: String = ir::functions(module).map(|(_, each)| format!("{each:?}")).collect();
        *found.lock().unwrap() =
            [COUNTER_NAME, "fun: Min"].map(|words| text.matches(words).count());
    };
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap()).inspect(&count);
    pipeline.to_spirv(&SpirvTarget::default()).unwrap();
    *found.lock().unwrap()
}

#[test]
fn the_loops_that_compilers_emit_get_neither_counter_nor_clamp() {
    let members = "int n; uint m; int r[8];";
    let from_glsl = |body: &str| {
        let body = body.replace("PAIR", "ivec2");
        glsl::compile(
            "comp",
            &format!("layout(binding = 0) buffer B {{ {members} }} b; void main() {{ {body} }}"),
        )
    };
    let hlsl = format!(
        "struct B {{ {members} }}; RWStructuredBuffer<B> all_b; [numthreads(1, 1, 1)] void main() {{ {} }}",
        LOOPS.replace("PAIR", "int2").replace("b.", "all_b[0].")
    );
    for spirv in [from_glsl(LOOPS), glsl::compile_hlsl("comp", &hlsl)] {
        assert_eq!(checks_in(&spirv), [0, 0]);
        assert_eq!(checks_in(&glsl::optimize(&spirv)), [0, 0]);
    }
    assert_eq!(checks_in(&from_glsl("for (int i = 0; i <= b.n; i++) b.r[i] = 1;")), [1, 1]);
}

/// Each workgroup reads its memory, and then fills it for the next one to find.
const LEAVES_TRACES: &str = "
    @group(0) @binding(0) var<storage, read_write> seen: atomic<u32>;
    struct Cell { hits: atomic<u32>, rows: array<array<u32, 5>, 3> }
    var<workgroup> cells: array<Cell, 11>;
    @compute @workgroup_size(4, 2) fn main(@builtin(local_invocation_index) lane: u32) {
        for (var i = lane; i < 165u; i += 8u) {
            let cell = &cells[i % 11u];
            atomicOr(&seen, cell.rows[i % 3u][i % 5u] | atomicLoad(&cell.hits));
        }
        workgroupBarrier();
        for (var i = lane; i < 165u; i += 8u) {
            cells[i % 11u].rows[i % 3u][i % 5u] = 1u;
            atomicStore(&cells[i % 11u].hits, 2u);
        }
    }";

#[test]
fn no_workgroup_sees_what_another_left_behind() {
    let gpu = Gpu::get();
    let shader = Shader::from_wgsl(LEAVES_TRACES).unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let seen = gpu.buffer(&[0_u32]);
    for route in ROUTES {
        (0..32).for_each(|_| route.dispatch(&pipeline, &[&[Binding::storage(0, 0, &seen)]]));
        assert_eq!(gpu.read::<u32>(&seen), [0], "{route:?}");
    }
}

#[test]
fn each_check_can_be_turned_off() {
    let shader = Shader::from_wgsl(
        "@group(0) @binding(0) var<storage, read_write> n: u32; var<workgroup> w: u32;
         @compute @workgroup_size(1) fn main() { while w != 1u { w = 9u / n; } }",
    )
    .unwrap();
    let words = |checks| {
        let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
        pipeline.to_spirv(&SpirvTarget { checks, ..Default::default() }).unwrap().stage.code.len()
    };
    let all = WriterChecks::default();
    assert!(words(WriterChecks { bound_loops: false, ..all }) < words(all));
    assert!(words(WriterChecks { check_division: false, ..all }) < words(all));
    assert!(words(WriterChecks { zero_workgroup_memory: false, ..all }) < words(all));
}
