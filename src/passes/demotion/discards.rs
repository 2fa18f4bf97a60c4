//! Gives `discard` the meaning that it has in WGSL.

use naga::{Block, Expression, Function, Module, SampleLevel, ShaderStage, Span, Statement};

use super::{declare_flag, suppress_when};
use crate::ir::{self, Builder, FunctionId, Global, Rules, Value, walk};

/// Makes each `discard` demote, wherever the neighbouring fragments may still need this one.
///
/// ```wgsl
/// // before                           // after
/// if alpha < 0.5 { discard; }         if alpha < 0.5 { demoted = true; }
/// counts[i] = 1;                      if !demoted { counts[i] = 1; }
/// return dpdx(uv);                    let slope = dpdx(uv);
///                                     if demoted { discard; }
///                                     return slope;
/// ```
///
/// That is wherever a derivative, a subgroup operation or a quad operation can follow. It is also in
/// a `continuing` block and what that calls, where an invocation cannot end. Every `Kill` that is
/// left ends the invocation.
pub(crate) fn demote_discards(module: &mut Module) {
    if walk::find_statement(module, |_, each| matches!(each, Statement::Kill)).is_none() {
        return;
    }
    let demoting = find_demoting(module);
    if demoting.is_empty() {
        return;
    }
    let flag = declare_flag(module, "demoted");
    for (id, kills) in demoting {
        ir::rewrite(module, id, &mut Demote { flag, kills });
        add_final_return(id.get_mut(module));
    }
    suppress_when(module, flag);
    for index in 0..module.entry_points.len() {
        if module.entry_points[index].stage == ShaderStage::Fragment {
            add_final_return(&mut module.entry_points[index].function);
            ir::rewrite(module, FunctionId::EntryPoint(index), &mut DiscardAtReturn { flag });
        }
    }
}

/// What a `discard` has to do at some point in the code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Discard {
    Ends,
    Demotes,
}

/// The functions in which a `discard` demotes, each with what its `Kill`s do, last one first.
fn find_demoting(module: &Module) -> Vec<(FunctionId, Vec<Discard>)> {
    let mut before_call = Vec::with_capacity(module.functions.len());
    for (_, function) in module.functions.iter() {
        before_call.push(needed_before(&function.body, function, &before_call));
    }

    // Callers go first, so that what follows each call of a function is known.
    let mut after_call = vec![Discard::Ends; module.functions.len()];
    let mut demoting = Vec::new();
    for (id, function) in ir::functions(module).rev() {
        let at_end = match id {
            FunctionId::Ordinary(handle) => after_call[handle.index()],
            FunctionId::EntryPoint(_) => Discard::Ends,
        };
        let mut scan = BackwardScan {
            function,
            before_call: &before_call,
            after_call: &mut after_call,
            kills: Vec::new(),
        };
        scan.block(&function.body, at_end);
        if scan.kills.contains(&Discard::Demotes) {
            demoting.push((id, scan.kills));
        }
    }
    demoting
}

/// What a `discard` has to do if `code` can follow it.
fn needed_before(code: &[Statement], function: &Function, before_call: &[Discard]) -> Discard {
    let uses_neighbours = |statement: &Statement| match statement {
        Statement::Emit(range) => {
            range.clone().any(|value| takes_derivatives(&function.expressions[value]))
        }
        Statement::Call { function, .. } => before_call[function.index()] == Discard::Demotes,
        Statement::SubgroupBallot { .. }
        | Statement::SubgroupGather { .. }
        | Statement::SubgroupCollectiveOperation { .. } => true,
        _ => false,
    };
    if walk::statements(code).any(uses_neighbours) { Discard::Demotes } else { Discard::Ends }
}

fn takes_derivatives(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Derivative { .. }
            | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
    )
}

/// Visits a function's statements from the last to the first.
struct BackwardScan<'a> {
    function: &'a Function,
    /// By function: what its code needs of a `discard` before a call.
    before_call: &'a [Discard],
    /// By function: what the code after its calls needs.
    after_call: &'a mut [Discard],
    kills: Vec<Discard>,
}

impl BackwardScan<'_> {
    /// Given what a `discard` has to do at the end of `block`, returns that for its start.
    fn block(&mut self, block: &Block, at_end: Discard) -> Discard {
        block.iter().rev().fold(at_end, |after, statement| self.statement(statement, after))
    }

    fn statement(&mut self, statement: &Statement, after: Discard) -> Discard {
        let (function, before_call) = (self.function, self.before_call);
        let before =
            || after.max(needed_before(std::slice::from_ref(statement), function, before_call));
        match statement {
            Statement::Kill => {
                self.kills.push(after);
                after
            }
            Statement::Call { function, .. } => {
                let known = &mut self.after_call[function.index()];
                *known = after.max(*known);
                before()
            }
            Statement::If { accept, reject, .. } => {
                self.block(reject, after).max(self.block(accept, after))
            }
            // All of a loop can follow each of its statements.
            Statement::Loop { body, continuing, .. } => {
                self.block(continuing, Discard::Demotes);
                self.block(body, before())
            }
            Statement::Switch { cases, .. } => {
                let (mut next_case, mut any_case) = (after, after);
                for case in cases.iter().rev() {
                    let at_end = if case.fall_through { next_case } else { after };
                    next_case = self.block(&case.body, at_end);
                    any_case = any_case.max(next_case);
                }
                any_case
            }
            Statement::Block(block) => self.block(block, after),
            _ => before(),
        }
    }
}

/// naga lets a function end in a `Kill`, and one that returns nothing need not end in a `return`.
fn add_final_return(function: &mut Function) {
    if !matches!(function.body.last(), Some(Statement::Return { .. })) {
        let zero = function.result.as_ref().map(|result| Expression::ZeroValue(result.ty));
        let value = zero.map(|zero| function.expressions.append(zero, Span::UNDEFINED));
        function.body.push(Statement::Return { value }, Span::UNDEFINED);
    }
}

struct Demote {
    flag: Global,
    /// What the function's remaining `Kill`s do, last one first.
    kills: Vec<Discard>,
}

impl Rules for Demote {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if matches!(statement, Statement::Kill) && self.kills.pop() == Some(Discard::Demotes) {
            b.store(b.global(self.flag), true);
        } else {
            b.push(statement);
        }
        None
    }
}

struct DiscardAtReturn {
    flag: Global,
}

impl Rules for DiscardAtReturn {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if let Statement::Return { .. } = statement {
            b.if_then(b.load(b.global(self.flag)), || b.push(Statement::Kill));
        }
        b.push(statement);
        None
    }
}
