//! A buffer may be too short for one element of its runtime-sized array, or for what is before it.

use naga_pipeline::{RenderPipeline, Robustness, Shader};

use crate::{
    host::{Bindings, Stage, bytes},
    metal::Fault,
};

const DECLARATIONS: &str = "
    enable wgpu_binding_array;
    struct Job { access: u32, index: u32, result: u32 }
    struct Tail { head: u32, late: vec4u, items: array<vec4u> }
    struct Pair { first: vec4u, matrix: mat2x2f }
    struct Many { items: array<vec4u> }

    @group(0) @binding(0) var<storage, read_write> job: Job;
    @group(0) @binding(1) var<storage, read_write> open: array<vec4u>;
    @group(0) @binding(2) var<storage, read_write> tail: Tail;
    @group(0) @binding(3) var<storage> pairs: array<Pair>;
    @group(0) @binding(4) var<storage, read_write> counters: array<array<atomic<u32>, 4>>;
    @group(0) @binding(5) var<storage, read_write> several: binding_array<Many, 2>;
    fn last_of_first() -> u32 { return open[0].w; }
";

/// The last word that each reads is 7, if it is there.
const ACCESSES: &[&str] = &[
    "job.result = open[i].w;",
    "job.result = open[0][3];",
    "job.result = open[i & 0].w;",
    "job.result = open[9].w;",
    "job.result = last_of_first();",
    "let whole = open[i]; job.result = whole.w;",
    "let item = &open[i]; item.x = 1; job.result = item.w;",
    "open[i] = vec4(7); job.result = open[i].w;",
    "job.result = tail.late.w;",
    "job.result = tail.items[i].w;",
    "let pair = pairs[i]; job.result = pair.first.w;",
    "job.result = bitcast<u32>(pairs[i].matrix[1][i]);",
    "job.result = atomicLoad(&counters[i][3]);",
    "job.result = atomicAdd(&counters[i][3], 1);",
    "atomicStore(&counters[i][3], 7); job.result = atomicMax(&counters[0][3], 1);",
    "loop {
         let old = atomicLoad(&counters[i][3]);
         if atomicCompareExchangeWeak(&counters[i][3], old, 1).exchanged { job.result = old; break; }
     }",
    "for (var k = 0u; k < 2; k++) { job.result = several[k].items[i].w; }",
    "for (var k = 0u; k < arrayLength(&open); k++) { job.result = open[k].w; }",
];

fn kernel(robustness: Robustness) -> Stage {
    let case = |(number, code)| format!("case {number} {{ {code} }}\n");
    let cases: String = ACCESSES.iter().enumerate().map(case).collect();
    let main = format!("let i = job.index; switch job.access {{ {cases} default {{}} }}");
    Stage::kernel(
        &format!("{DECLARATIONS} @compute @workgroup_size(1) fn main() {{ {main} }}"),
        robustness,
    )
}

/// Runs one access, with `size` bytes of sevens in each buffer.
fn run(kernel: &Stage, access: usize, index: u32, size: usize) -> Result<u32, Fault> {
    let sevens = |size| bytes([7_u32; 16])[..size].to_vec();
    let mut bindings = Bindings::default().words(0, [access as u32, index, 0]);
    bindings.buffers.extend((1..=4).map(|binding| (binding, sevens(size))));
    bindings.buffer_arrays.insert(5, vec![sevens(16), sevens(size)]);
    Ok(kernel.dispatch(&bindings, 1)?.words(0)[2])
}

#[test]
fn what_is_not_there_reads_as_zero_and_is_not_written() {
    let kernel = kernel(Robustness::On);
    for (access, code) in ACCESSES.iter().enumerate() {
        for index in [0, u32::MAX] {
            let results = [0, 6, 64].map(|size| run(&kernel, access, index, size));
            assert_eq!(results, [Ok(0), Ok(0), Ok(7)], "{code} for {index}");
        }
    }
}

#[test]
fn without_robustness_an_empty_buffer_faults() {
    let kernel = kernel(Robustness::Off);
    for (access, code) in ACCESSES.iter().enumerate().filter(|(_, code)| !code.contains("Length")) {
        assert!(run(&kernel, access, 0, 0).is_err(), "{code}");
    }
}

#[test]
fn what_is_before_a_missing_array_is_still_read() {
    let kernel = Stage::kernel(
        "struct Tail { head: u32, items: array<vec4u> }
         @group(0) @binding(0) var<storage, read_write> out: array<u32>;
         @group(0) @binding(1) var<storage, read_write> tail: Tail;
         @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) lane: u32) {
             tail.items[lane].x = 1;
             workgroupBarrier();
             out[lane] = tail.head + tail.items[0].w;
         }",
        Robustness::On,
    );
    let run = |size| {
        let mut bindings = Bindings::default().words(0, [9, 9]);
        bindings.buffers.insert(1, bytes([2_u32; 8])[..size].to_vec());
        kernel.dispatch(&bindings, 1).map(|done| done.words(0)[1])
    };
    assert_eq!([0, 6, 16, 31, 32].map(run), [Ok(0), Ok(2), Ok(2), Ok(2), Ok(4)]);
}

#[test]
fn a_vertex_stage_runs_with_an_empty_buffer() {
    let shader = Shader::from_wgsl(
        "@group(0) @binding(0) var<storage> places: array<vec4f>;
         @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
             return places[i] + 1;
         }",
    )
    .unwrap();
    let stage = Stage::vertex(RenderPipeline::new(shader.entry("vs").unwrap()));
    for (words, expected) in [(0, 1.0_f32), (4, 3.0)] {
        let outputs = stage
            .draw(&Bindings::default().words(0, vec![2_f32.to_bits(); words]), [(7, 0)])
            .unwrap();
        assert_eq!(outputs[0].0["position"], bytes([expected; 4]));
    }
}

#[test]
fn an_empty_array_leaves_the_rest_of_the_shader_as_it_is() {
    let kernel = Stage::kernel(
        "struct Lights { ambient: u32, count: u32, all: array<vec4u> }
         @group(0) @binding(0) var<storage, read_write> sum: u32;
         @group(0) @binding(1) var<storage> lights: Lights;
         @compute @workgroup_size(1) fn main() {
             sum = lights.ambient + select(100, lights.all[0].x, arrayLength(&lights.all) > 0);
             for (var k = 0u; k < lights.count; k++) { sum += lights.all[k].x; }
         }",
        Robustness::On,
    );
    let bindings = Bindings::default().words(0, [0]).words(1, [5, 0]);
    assert_eq!(kernel.dispatch(&bindings, 1).unwrap().words(0), [105]);
}
