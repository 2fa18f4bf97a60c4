//! No index leaves its array, vector or matrix, and each one does with robustness off.

use std::num::NonZeroU32;

use naga_pipeline::{ComputePipeline, MslTarget, Robustness, Shader, naga::ResourceBinding};

use crate::{
    host::{Bindings, Stage, bytes},
    metal::Fault,
};

/// Everything that can be indexed has three elements: 10, 11 and 12.
const DECLARATIONS: &str = "
    enable wgpu_binding_array;
    struct Job { access: u32, index: u32, result: u32 }
    struct Tail { head: u32, items: array<u32> }
    struct Block { rows: array<vec4u, 3>, matrix: mat3x4f, packed: vec3u, beside: u32 }
    struct Inner { items: array<u32, 3> }
    struct Many { items: array<u32> }

    @group(0) @binding(1) var<storage, read_write> job: Job;
    @group(0) @binding(3) var<storage, read_write> open: array<u32>;
    @group(0) @binding(5) var<storage, read_write> tail: Tail;
    @group(0) @binding(7) var<storage, read_write> fixed: array<u32, 3>;
    @group(0) @binding(9) var<storage, read_write> counters: array<atomic<u32>>;
    @group(0) @binding(11) var<storage, read_write> stored: Block;
    @group(0) @binding(13) var<uniform> block: Block;
    @group(0) @binding(15) var<storage> records: array<Inner>;
    @group(0) @binding(17) var<storage, read_write> several: binding_array<Many, 3>;
    var<immediate> pushed: vec3u;
    var<private> own = array(10u, 11u, 12u);
    var<workgroup> group: array<u32, 3>;
    var<workgroup> group_counters: array<atomic<u32>, 3>;
    const TABLE = array(10u, 11u, 12u);

    fn by_value(items: array<u32, 3>, i: Index) -> u32 { return items[i]; }
    fn by_pointer(items: ptr<function, array<u32, 3>>, i: Index) -> u32 { return items[i]; }
    fn spoil(item: ptr<private, u32>) { *item = 99; }
";

const LOCALS: &str = "
    group = TABLE;
    for (var k = 0u; k < 3; k++) { atomicStore(&group_counters[k], 10 + k); }
    var local = TABLE;
    var vector = vec3u(10, 11, 12);
    var matrix = mat3x2f(10, 0, 11, 0, 12, 0);
    var nested = array(Inner(TABLE), Inner(TABLE));
    let value = own;
    let vector_value = vector;
    let matrix_value = matrix;
";

/// Each gives element `i`.
const READS: &[&str] = &[
    "open[i]",
    "tail.items[i]",
    "fixed[i]",
    "stored.rows[i].x",
    "stored.packed[i]",
    "u32(stored.matrix[i].x)",
    "records[i].items[0]",
    "records[0].items[i]",
    "several[i].items[0]",
    "several[0].items[i]",
    "block.rows[i].x",
    "block.packed[i]",
    "u32(block.matrix[i][0])",
    "pushed[i]",
    "own[i]",
    "group[i]",
    "local[i]",
    "vector[i]",
    "u32(matrix[i].x)",
    "nested[1].items[i]",
    "value[i]",
    "vector_value[i]",
    "u32(matrix_value[i].x)",
    "TABLE[i]",
    "by_value(local, i)",
    "by_pointer(&local, i)",
    "open[fixed[i] - 10]",
    "atomicLoad(&counters[i])",
    "atomicAdd(&counters[i], 1u)",
    "atomicExchange(&group_counters[i], 1u)",
    "atomicCompareExchangeWeak(&counters[i], 0u, 1u).old_value",
    "atomicCompareExchangeWeak(&group_counters[i], 0u, 1u).old_value",
    "workgroupUniformLoad(&group[i])",
];

/// Each sets element `i` to 99, and then gives element 1.
const WRITES: &[(&str, &str)] = &[
    ("open[i] = 99", "open[1]"),
    ("tail.items[i] = 99", "tail.items[1]"),
    ("fixed[i] = 99", "fixed[1]"),
    ("stored.packed[i] = 99", "stored.packed.y"),
    ("stored.matrix[i] = vec4f(99)", "u32(stored.matrix[1].x)"),
    ("several[i].items[0] = 99", "several[1].items[0]"),
    ("own[i] = 99", "own[1]"),
    ("group[i] = 99", "group[1]"),
    ("local[i] = 99", "local[1]"),
    ("vector[i] = 99", "vector.y"),
    ("matrix[i].x = 99", "u32(matrix[1].x)"),
    ("let item = &nested[0].items[i]; *item = 99", "nested[0].items[1]"),
    ("spoil(&own[i]); own[i] = 99", "own[1]"),
    ("atomicStore(&counters[i], 99u)", "atomicLoad(&counters[1])"),
    ("atomicMax(&group_counters[i], 99u)", "atomicLoad(&group_counters[1])"),
];

/// As `i32`, the last three are negative.
const STRAY_INDICES: [u32; 6] = [3, 4, i32::MAX as u32, 1 << 31, u32::MAX - 2000, u32::MAX];

/// The code of each access, and what it gives for index 1.
fn accesses() -> impl Iterator<Item = (String, u32)> {
    let reads = READS.iter().map(|read| (format!("job.result = {read};"), 11));
    reads.chain(WRITES.iter().map(|(write, read)| (format!("{write}; job.result = {read};"), 99)))
}

fn kernel(index_type: &str, robustness: Robustness) -> Stage {
    let case = |(number, (code, _))| format!("case {number} {{ {code} }}\n");
    let cases: String = accesses().enumerate().map(case).collect();
    let wgsl = format!(
        "{DECLARATIONS}
         alias Index = {index_type};
         @compute @workgroup_size(1) fn main() {{
             {LOCALS}
             let i = bitcast<Index>(job.index);
             switch job.access {{ {cases} default {{}} }}
         }}"
    );
    Stage::kernel(&wgsl, robustness)
}

fn run(kernel: &Stage, access: usize, index: u32) -> Result<u32, Fault> {
    let rows = |of: fn(u32) -> u32| (10..13).flat_map(move |first| [of(first), 0, 0, 0]);
    let block = rows(|n| n).chain(rows(|n| (n as f32).to_bits())).chain([10, 11, 12, 0]);
    let mut bindings = Bindings::default()
        .words(1, [access as u32, index, 0])
        .words(3, 10..13)
        .words(5, 9..13)
        .words(7, 10..13)
        .words(9, 10..13)
        .words(11, block.clone())
        .words(13, block)
        .words(15, [10, 11, 12, 11, 0, 0, 12, 0, 0]);
    bindings.buffer_arrays.insert(17, vec![bytes(10..13_u32), bytes([11_u32]), bytes([12_u32])]);
    bindings.immediates = bytes(10..13_u32);
    Ok(kernel.dispatch(&bindings, 1)?.words(1)[2])
}

#[test]
fn every_access_stays_among_its_elements() {
    for index_type in ["u32", "i32"] {
        let kernel = kernel(index_type, Robustness::On);
        for (access, (code, in_range)) in accesses().enumerate() {
            assert_eq!(run(&kernel, access, 1), Ok(in_range), "{code}");
            for index in STRAY_INDICES {
                let result = run(&kernel, access, index);
                assert!(
                    matches!(result, Ok(10..=12)),
                    "{code} for {index_type} {index}: {result:?}"
                );
            }
        }
    }
}

#[test]
fn without_robustness_every_access_strays() {
    for index_type in ["u32", "i32"] {
        let kernel = kernel(index_type, Robustness::Off);
        for (access, (code, in_range)) in accesses().enumerate() {
            assert_eq!(run(&kernel, access, 1), Ok(in_range), "{code}");
            for index in [4, u32::MAX - 2000] {
                let result = run(&kernel, access, index);
                assert!(result.is_err(), "{code} for {index_type} {index}: {result:?}");
            }
        }
    }
}

#[test]
fn a_constant_index_into_a_runtime_sized_array_is_checked_too() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> items: array<u32>;
        const FAR = 5;
        @compute @workgroup_size(1) fn main() { items[0] = items[2] + items[FAR]; }";
    let [on, off] = [Robustness::On, Robustness::Off].map(|each| Stage::kernel(wgsl, each));
    let run = |kernel: &Stage, length| {
        kernel.dispatch(&Bindings::default().words(0, 1..=length), 1).map(|done| done.words(0)[0])
    };
    assert_eq!([6, 3, 1].map(|length| run(&on, length)), [Ok(9), Ok(6), Ok(2)]);
    assert_eq!([6, 5].map(|length| run(&off, length)), [Ok(9), Err(Fault::Memory)]);
}

#[test]
fn array_length_counts_whole_elements_behind_the_offset() {
    let kernel = Stage::kernel(
        "enable f16;
         struct Lights { count: u32, all: array<vec3f> }
         @group(0) @binding(0) var<storage, read_write> lengths: vec3u;
         @group(0) @binding(4) var<storage> words: array<u32>;
         @group(0) @binding(2) var<storage> lights: Lights;
         @group(0) @binding(6) var<storage> halves: array<f16>;
         fn light_count() -> u32 { return arrayLength(&lights.all); }
         @compute @workgroup_size(1) fn main() {
             lengths = vec3(arrayLength(&words), light_count(), arrayLength(&halves));
         }",
        Robustness::On,
    );
    for (sizes, lengths) in
        [([4, 32, 2], [1, 1, 1]), ([6, 47, 6], [1, 1, 3]), ([400, 64, 7], [100, 3, 3])]
    {
        let mut bindings = Bindings::default().words(0, [0; 3]);
        bindings.buffers.extend([4, 2, 6].into_iter().zip(sizes.map(|size| vec![0; size])));
        assert_eq!(kernel.dispatch(&bindings, 1).unwrap().words(0), lengths, "for {sizes:?}");
    }
}

#[test]
fn each_buffer_of_an_unsized_binding_array_has_its_own_length() {
    let shader = Shader::from_wgsl(
        "enable wgpu_binding_array;
         struct Many { items: array<u32> }
         @group(0) @binding(0) var<storage, read_write> lengths: array<u32>;
         @group(0) @binding(1) var<storage> several: binding_array<Many>;
         @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
             lengths[id.x] = arrayLength(&several[id.x].items) * several[id.x].items[99];
         }",
    )
    .unwrap();
    let msl = ComputePipeline::new(shader.entry("main").unwrap())
        .binding_array_count(ResourceBinding { group: 0, binding: 1 }, NonZeroU32::new(5).unwrap())
        .to_msl(&MslTarget::default())
        .unwrap();
    let mut bindings = Bindings::default().words(0, [0; 7]);
    bindings.buffer_arrays.insert(1, (1..=5).map(|length| bytes(1..=length as u32)).collect());
    let finished = Stage::new(&msl.stage, &msl.reflection).dispatch(&bindings, 7).unwrap();
    assert_eq!(finished.words(0), [1, 4, 9, 16, 25, 25, 25]);
}

#[test]
fn workgroup_memory_starts_as_zero_for_every_lane() {
    let kernel = Stage::kernel(
        "@group(0) @binding(0) var<storage, read_write> seen: array<u32>;
         var<workgroup> tile: array<u32, 5>;
         var<workgroup> total: atomic<u32>;
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_id) id: vec3u) {
             atomicAdd(&total, tile[id.x + 2] + 1);
             workgroupBarrier();
             seen[id.x] = atomicLoad(&total);
         }",
        Robustness::On,
    );
    assert_eq!(kernel.dispatch(&Bindings::default().words(0, [0; 4]), 1).unwrap().words(0), [4; 4]);
}
