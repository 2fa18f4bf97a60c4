//! Barriers in a row.

use naga_pipeline::{
    ir::walk,
    naga::{Barrier, Span, Statement},
    passes::safety::merge_barriers,
};

use crate::modules::kernel;

const BUFFER: &str = "@group(0) @binding(0) var<storage, read_write> data: u32;";
const BOTH: &str =
    "@group(0) @binding(0) var<storage, read_write> data: u32; var<workgroup> w: u32;";

fn merged(declarations: &str, first: Option<Statement>, body: &str) -> Vec<Barrier> {
    let mut module = kernel(declarations, body);
    let block = &mut module.entry_points[0].function.body;
    let rest = std::mem::take(block);
    first.into_iter().for_each(|first| block.push(first, Span::UNDEFINED));
    block.extend_block(rest);
    merge_barriers(&mut module);
    let statements = walk::statements(&module.entry_points[0].function.body);
    let flags = statements.filter_map(|statement| match *statement {
        Statement::ControlBarrier(flags) => Some(flags),
        Statement::MemoryBarrier(_) => panic!("a memory barrier is left"),
        _ => None,
    });
    flags.collect()
}

#[test]
fn one_barrier_replaces_a_row() {
    let both = Barrier::STORAGE | Barrier::WORK_GROUP;
    let body = "loop { storageBarrier(); workgroupBarrier(); workgroupBarrier(); break; }";
    assert_eq!(merged(BOTH, None, body), [both]);
    let memory = Statement::MemoryBarrier(both | Barrier::TEXTURE);
    assert_eq!(merged(BUFFER, Some(memory), "workgroupBarrier();"), [Barrier::STORAGE]);
}

#[test]
fn barriers_that_differ_in_more_than_memory_stay() {
    let body = "workgroupBarrier(); w = 1u; workgroupBarrier(); subgroupBarrier();";
    assert_eq!(merged(BOTH, None, body).len(), 3);
    assert_eq!(merged(BUFFER, None, "workgroupBarrier();"), [Barrier::WORK_GROUP]);
}
