//! A `case` of SPIR-V can fall through to the next. WGSL has no such thing, and naga's SPIR-V writer
//! jumps to the wrong case when an earlier one has two values.
//!
//! ```text
//! case 1: a();              case 1, 2: {
//! case 2: b(); break;           let entered = x == 1;
//!                               if entered { a(); }
//!                               b();
//!                           }
//! ```

use naga::{Block, Function, Module, Statement, SwitchCase, SwitchValue};

use crate::ir::{self, Builder, Rules, Value, walk};

/// Leaves no case with code that falls through.
pub(in crate::back) fn lower(module: &mut Module) {
    let applies =
        |_: &Module, function: &Function| switches(function).any(|cases| cases.iter().any(runs_on));
    ir::rewrite_where(module, applies, &mut MergeCases);
}

/// Like [`lower`], where such a case comes after one that only shares the next one's code.
pub(super) fn lower_after_shared_cases(module: &mut Module) {
    let only_shares = |case: &&SwitchCase| case.fall_through && case.body.is_empty();
    let applies = |_: &Module, function: &Function| {
        switches(function)
            .any(|cases| cases.iter().skip_while(|case| !only_shares(case)).any(runs_on))
    };
    ir::rewrite_where(module, applies, &mut MergeCases);
}

fn switches(function: &Function) -> impl Iterator<Item = &[SwitchCase]> {
    walk::statements(&function.body).filter_map(|statement| match statement {
        Statement::Switch { cases, .. } => Some(&cases[..]),
        _ => None,
    })
}

fn runs_on(case: &SwitchCase) -> bool {
    case.fall_through && !case.body.is_empty()
}

struct MergeCases;

impl Rules for MergeCases {
    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        if let Statement::Switch { selector, cases } = &mut statement {
            for run in cases.split_inclusive_mut(|case| !case.fall_through) {
                if run.iter().any(runs_on) {
                    merge(b, *selector, run);
                }
            }
        }
        b.push(statement);
        None
    }
}

/// Moves all the code of `run` into its last case, where a `break` still leaves the switch.
fn merge(b: &Builder<'_>, selector: Value, run: &mut [SwitchCase]) {
    let values: Vec<_> = run.iter().map(|case| case.value).collect();
    let Some((last, earlier)) = run.split_last_mut() else { return };
    let selects = |value: &SwitchValue| match *value {
        SwitchValue::I32(value) => Some(b.equal(selector, value)),
        SwitchValue::U32(value) => Some(b.equal(selector, value)),
        SwitchValue::Default => None,
    };
    let last_body = std::mem::take(&mut last.body);
    last.body = b.block(|| {
        let mut entered = None;
        for (index, case) in earlier.iter_mut().enumerate() {
            // One of the run's cases is selected, so it is the default unless it is a later one.
            let here = selects(&case.value).unwrap_or_else(|| {
                let later = values[index..].iter().filter_map(selects);
                later.reduce(|a, c| b.either(a, c)).map_or_else(|| b.value(true), |any| b.not(any))
            });
            let condition = entered.map_or(here, |before| b.either(before, here));
            entered = Some(condition);
            let accept = std::mem::take(&mut case.body);
            if !accept.is_empty() {
                b.push(Statement::If { condition, accept, reject: Block::new() });
            }
        }
        b.push(Statement::Block(last_body));
    });
}
