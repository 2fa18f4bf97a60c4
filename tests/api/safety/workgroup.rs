//! Zeroing that is wrongly left out shows one dispatch what another left behind. So each invocation
//! is run: whatever it reads, it has written itself, or another has before a barrier.

use std::cell::Cell;

use naga_pipeline::{
    Shader,
    naga::Module,
    passes::safety::{Config, UnsignedDivision, add_checks},
};
use proptest::{collection::vec, prelude::*, sample::select};

use super::checked;
use crate::{
    interpreter::{Datum, Event, Machine, Strays},
    modules::{parse, refuses, wgsl},
    seeded::for_all,
};

fn program(helper: &str, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<uniform> n: u32;
         @group(0) @binding(1) var<storage, read_write> data: array<u32>;
         var<workgroup> one: u32;
         var<workgroup> six: array<u32, 6>;
         var<workgroup> long: array<u32, 15>;
         var<workgroup> grid: array<array<u32, 4>, 2>;
         var<private> saved: u32;
         fn none(i: u32, id: vec3u) {{}}
         fn helper(i: u32, id: vec3u) {{ var k = 0u; {helper} }}
         @compute @workgroup_size(3, 2)
         fn main(@builtin(local_invocation_index) i: u32, @builtin(local_invocation_id) id: vec3u) {{
             var k = 0u; {body}
         }}"
    )
}

/// Whether some invocation reads what none has written, for some `n`.
fn reads_garbage(module: &Module) -> bool {
    (0..3).any(|n| {
        let run = |lane: u32| {
            let mut machine = Machine::new(module, Strays::Clamp, 6);
            machine.memory[0] = Datum::U32(n);
            machine.memory[1] = Datum::Parts((0..6).map(|each| Datum::U32((each + n) % 2)).collect());
            let id = Datum::Parts([lane % 3, lane / 3, 0].map(Datum::U32).to_vec());
            _ = machine.call(&module.entry_points[0].function, vec![Datum::U32(lane), id]);
            machine.events
        };
        let lanes: Vec<_> = (0..6).map(run).collect();
        // Waiting at different barriers is undefined. Returning early is too, but shaders do it.
        let is_barrier = |event: &Event| matches!(event, Event::Barrier(_));
        let barriers = |lane: usize| lanes[lane].iter().filter(|each| is_barrier(each));
        if (0..36).any(|pair| barriers(pair / 6).zip(barriers(pair % 6)).any(|(a, b)| a != b)) {
            return false;
        }
        let phases: Vec<Vec<_>> = lanes.iter().map(|events| events.split(is_barrier).collect()).collect();
        let writes = |events: &[Event], variable: usize, path: &[usize]| {
            events.iter().any(|event| {
                matches!(event, Event::Write(cell, part) if *cell == variable && path.starts_with(part))
            })
        };
        phases.iter().flat_map(|own| own.iter().enumerate()).any(|(phase, events)| {
            events.iter().enumerate().any(|(position, event)| {
                let Event::Read(variable, path) = event else { return false };
                let mut earlier = phases.iter().flat_map(|other| other.iter().take(phase));
                !writes(&events[..position], *variable, path)
                    && !earlier.any(|events| writes(events, *variable, path))
            })
        })
    })
}

/// Checks the program by running it, and tells whether it starts by zeroing anything.
#[track_caller]
fn is_zeroed(helper: &str, body: &str) -> bool {
    let shader = Shader::from_wgsl(&program(helper, body)).unwrap();
    let module = checked(shader.module(), &Config::default());
    assert!(!reads_garbage(&module), "{helper}\n{body}");
    let barriers = |module| wgsl(module).matches("workgroupBarrier").count();
    barriers(&module) > barriers(shader.module())
}

#[test]
fn the_interpreter_sees_a_read_of_garbage() {
    let reads = |body| reads_garbage(&parse(&program("", body)));
    assert!(reads("six[i] = 1u; data[i] = six[5u - i];"));
    assert!(!reads("six[i] = 1u; workgroupBarrier(); data[i] = six[5u - i];"));
}

#[test]
fn what_is_written_first_is_not_zeroed() {
    for body in [
        "six[i] = 1u;",
        "six[i] = data[i]; workgroupBarrier(); data[i] = six[n];",
        "if i == 0u { one = n; } workgroupBarrier(); data[i] = one;",
        "if data[i] > 0u { six[i] = 1u; } else { six[i] = 2u; } workgroupBarrier(); data[i] = six[n];",
        "for (k = i; k < 15u; k += 6u) { long[k] = 1u; } workgroupBarrier(); data[i] = long[n];",
        "grid[id.y][id.x] = 1u; workgroupBarrier(); data[i] = grid[1u - id.y][2u - id.x];",
        "grid[id.y] = array(n, n, n, n); workgroupBarrier(); data[i] = grid[n][n];",
        "for (; k < n; k++) { six[i] = k; workgroupBarrier(); data[i] += six[n]; workgroupBarrier(); }",
        "if n == 0u { return; } six[i] = 1u; workgroupBarrier(); data[i] = six[n];",
        "saved = i; helper(i, id); data[i] = six[n];",
    ] {
        assert!(!is_zeroed("six[saved] = 1u; workgroupBarrier();", body), "{body}");
    }
}

#[test]
fn what_only_seems_to_be_is_zeroed() {
    for body in [
        "data[i] = one + six[n] + long[14u - i] + grid[id.y][3];",
        "six[i] = 1u; data[i] = six[n];",
        "six[i] = 1u; storageBarrier(); data[i] = six[n];",
        "six[i] += 1u; workgroupBarrier(); data[i] = six[n];",
        "six[id.x] = 1u; workgroupBarrier(); data[i] = six[i];",
        "if data[i] > 0u { return; } six[i] = 1u; workgroupBarrier(); data[i] = six[n];",
        "if data[i] > 0u { six[i] = 1u; } else { six[5u - i] = 1u; } workgroupBarrier(); data[i] = six[n];",
        "grid[id.y][id.x] = 1u; workgroupBarrier(); data[i] = grid[0][id.x + 1u];",
        "for (; k < n; k++) { six[i] = k; workgroupBarrier(); } data[i] = six[n];",
        "for (; k < n; k++) { if k == 1u { data[i] = one; } }",
        "helper(i, id); data[i] = six[n];",
    ] {
        let helper = "loop { if n == 0u { break; } six[i] = 1u; workgroupBarrier(); if n == 1u { return; } break; }";
        assert!(is_zeroed(helper, body), "{body}");
    }
}

#[test]
fn the_code_is_as_small_for_a_large_variable() {
    let length = |count: u32, unsigned_division| {
        let module = parse(&format!(
            "struct Cell {{ hits: array<atomic<u32>, 3>, color: vec3f }}
             var<workgroup> cells: array<Cell, {count}>;
             @compute @workgroup_size(64) fn main() {{ atomicAdd(&cells[1].hits[1], 1u); }}"
        ));
        let text = wgsl(&checked(&module, &Config { unsigned_division, ..Config::default() }));
        assert!(text.contains("atomicStore") && text.contains("local_invocation_index"), "{text}");
        text.len()
    };
    for division in [UnsignedDivision::Reliable, UnsignedDivision::Miscompiled] {
        assert!(length(100_001, division) < length(101, division) + 30);
    }
}

/// `LEAVE` stands for a way out of the enclosing loop or function, and `CALL` for the helper.
fn statements() -> impl Strategy<Value = String> {
    const SIMPLE: &[&str] = &[
        "six[i] = 1u; workgroupBarrier();",
        "six[i] = 1u; workgroupBarrier();",
        "six[i] = 1u;",
        "six[5u - i] = 1u;",
        "six[k] = 1u;",
        "six[saved] = 1u;",
        "six[id.x + 3u * k] = 1u;",
        "workgroupBarrier();",
        "saved = six[n + 3u];",
        "data[0] = six[id.x];",
        "k = i;",
        "k++;",
        "saved = i;",
        "CALL(i, id);",
        "CALL(k, id);",
    ];
    let condition = || {
        select(
            &["n == 0u", "n > k", "data[i] == 0u", "i < 3u", "k == 1u", "i < 6u", "saved == 0u"][..],
        )
    };
    let simple = prop_oneof![
        5 => select(SIMPLE).prop_map(str::to_owned),
        1 => condition().prop_map(|condition| format!("if {condition} {{ LEAVE }}")),
    ];
    let block = |inner: BoxedStrategy<String>| vec(inner, 0..3).prop_map(|all| all.join(" "));
    let statement = simple.prop_recursive(2, 8, 3, move |inner| {
        let repeated = (
            select(&["2u", "n", "i"][..]),
            block(inner.clone()),
            select(&["break;", "continue;", "return;"][..]),
        );
        prop_oneof![
            (condition(), block(inner.clone()), block(inner))
                .prop_map(|(c, a, b)| format!("if {c} {{ {a} }} else {{ {b} }}")),
            repeated.prop_map(|(count, body, leave)| {
                format!(
                    "for (var k = 0u; k < ({count}); k++) {{ {} }}",
                    body.replace("LEAVE", leave)
                )
            }),
        ]
    });
    vec(statement, 1..4).prop_map(|all| all.join(" ").replace("LEAVE", "return;"))
}

#[test]
fn no_generated_program_reads_garbage() {
    let zeroed = [Cell::new(0), Cell::new(0)];
    for_all(500, (statements(), statements()), |(helper, body)| {
        let body = body.replace("CALL", "helper") + " workgroupBarrier(); data[i] = six[5u - i];";
        let count = &zeroed[usize::from(is_zeroed(&helper.replace("CALL", "none"), &body))];
        count.set(count.get() + 1);
    });
    assert!(zeroed.iter().all(|count| count.get() > 25), "{zeroed:?}");
}

#[test]
fn overrides_and_what_the_next_stage_reads_are_allowed_for() {
    let mut module = parse(
        "override N: u32; var<workgroup> w: array<u32, 4>;
         @compute @workgroup_size(N) fn main() { w[0] = w[1]; }",
    );
    assert!(wgsl(&checked(&module, &Config::default())).contains("if (local_index == 0u)"));

    module = parse(
        "override N: u32; var<workgroup> w: array<u32, N>;
         @compute @workgroup_size(1) fn main() { w[0] = w[1]; }",
    );
    refuses(&mut module, "is an override", |module| add_checks(module, &Config::default()));

    module = parse(
        "enable wgpu_mesh_shader; var<task_payload> payload: vec2u;
         @task @payload(payload) @workgroup_size(2)
         fn main() -> @builtin(mesh_task_size) vec3u { payload.x = 1u; return vec3(1u); }",
    );
    assert!(wgsl(&checked(&module, &Config::default())).contains("payload = vec2<u32>();"));
}
