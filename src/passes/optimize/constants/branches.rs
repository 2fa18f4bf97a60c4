//! Removes the statements that cannot run.

use naga::{Block, Expression, Function, Literal, Module, Statement, SwitchCase, SwitchValue};

use super::values::Values;
use crate::ir::{Value, walk};

/// The ways in which control can leave a statement or a block.
#[derive(Clone, Copy, Default)]
struct Exits {
    falls_through: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Exits {
    const NONE: Self =
        Self { falls_through: false, breaks: false, continues: false, returns: false };
    const NEXT: Self = Self { falls_through: true, ..Self::NONE };

    fn or(self, other: Self) -> Self {
        Self {
            falls_through: self.falls_through | other.falls_through,
            breaks: self.breaks | other.breaks,
            continues: self.continues | other.continues,
            returns: self.returns | other.returns,
        }
    }
}

/// What [`prune`] did and found.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) has_removed_code: bool,
    /// Whether a loop is left with no `break` or `return`.
    pub(super) has_endless_loop: bool,
    /// Each `select` whose condition is known, with that condition.
    pub(super) selects: Vec<(Value, bool)>,
}

/// Removes what cannot run from `body`, which has been taken out of `function`.
pub(super) fn prune(module: &Module, function: &Function, body: &mut Block) -> Outcome {
    let values = Values::new(module, function);
    let mut pruner = Pruner { function, values, outcome: Outcome::default() };
    pruner.block(body);
    pruner.outcome
}

struct Pruner<'a> {
    function: &'a Function,
    values: Values<'a>,
    outcome: Outcome,
}

impl Pruner<'_> {
    fn block(&mut self, block: &mut Block) -> Exits {
        let mut exits = Exits::NEXT;
        let mut reached = 0;
        let mut has_new_blocks = false;
        for statement in block.iter_mut() {
            let was_block = matches!(statement, Statement::Block(_));
            exits = Exits { falls_through: false, ..exits }.or(self.statement(statement));
            has_new_blocks |= !was_block && matches!(statement, Statement::Block(_));
            reached += 1;
            if !exits.falls_through {
                break;
            }
        }
        self.outcome.has_removed_code |= has_new_blocks || reached < block.len();
        block.cull(reached..);
        if has_new_blocks {
            for (statement, span) in std::mem::take(block).span_into_iter() {
                match statement {
                    Statement::Block(inner) => block.extend_block(inner),
                    other => block.push(other, span),
                }
            }
        }
        exits
    }

    /// A statement whose way is known becomes a `Block` of the code that runs.
    fn statement(&mut self, statement: &mut Statement) -> Exits {
        match statement {
            Statement::Emit(range) => {
                range.clone().for_each(|value| self.emit(value));
                Exits::NEXT
            }
            Statement::Block(block) => self.block(block),
            Statement::If { condition, accept, reject } => {
                let Some(condition) = self.values.condition(*condition) else {
                    return self.either(accept, reject);
                };
                let taken = std::mem::take(if condition { accept } else { reject });
                *statement = Statement::Block(taken);
                self.statement(statement)
            }
            Statement::Switch { selector, cases } => {
                let chosen = self.values.get(*selector).and_then(|it| chosen_case(cases, it));
                let Some(first) = chosen else { return self.any_case(cases) };
                self.outcome.has_removed_code |= cases.len() > 1;
                let mut body = take_cases_from(cases, first);
                let exits = self.block(&mut body);
                if !exits.breaks {
                    *statement = Statement::Block(body);
                    return exits;
                }
                // The `break` still needs a `switch` to leave.
                self.forget_writes(&mut body);
                *cases =
                    vec![SwitchCase { value: SwitchValue::Default, body, fall_through: false }];
                Exits { falls_through: true, breaks: false, ..exits }
            }
            Statement::Loop { body, continuing, break_if } => {
                if !self.breaks_at_once(body) {
                    return self.repeat(body, continuing, break_if);
                }
                *statement = Statement::Block(Block::new());
                Exits::NEXT
            }
            Statement::Break => Exits { breaks: true, ..Exits::NONE },
            Statement::Continue => Exits { continues: true, ..Exits::NONE },
            Statement::Return { .. } => Exits { returns: true, ..Exits::NONE },
            // `discard` too: on some targets the invocation runs on, for its neighbours' derivatives.
            _ => {
                self.values.execute(statement);
                Exits::NEXT
            }
        }
    }

    fn emit(&mut self, value: Value) {
        self.values.emit(value);
        if let Expression::Select { condition, accept, reject } = self.function.expressions[value]
            && accept != reject
            && let Some(condition) = self.values.condition(condition)
        {
            self.outcome.selects.push((value, condition));
        }
    }

    fn either(&mut self, accept: &mut Block, reject: &mut Block) -> Exits {
        let before = self.values.stored.clone();
        let accepted = self.block(accept);
        let after_accept = std::mem::replace(&mut self.values.stored, before);
        let rejected = self.block(reject);
        if !rejected.falls_through {
            self.values.stored = after_accept;
        } else if accepted.falls_through {
            self.values.stored.intersect(&after_accept);
        }
        accepted.or(rejected)
    }

    fn any_case(&mut self, cases: &mut [SwitchCase]) -> Exits {
        cases.iter_mut().for_each(|case| self.forget_writes(&mut case.body));
        let unchanged = self.values.stored.clone();
        let mut exits = Exits::NEXT;
        for case in cases {
            exits = exits.or(self.block(&mut case.body));
            self.values.stored.clone_from(&unchanged);
        }
        Exits { breaks: false, ..exits }
    }

    fn repeat(
        &mut self,
        body: &mut Block,
        continuing: &mut Block,
        break_if: &mut Option<Value>,
    ) -> Exits {
        self.forget_writes(body);
        self.forget_writes(continuing);
        let unchanged = self.values.stored.clone();
        let exits = self.block(body);
        self.values.stored.clone_from(&unchanged);
        if exits.falls_through || exits.continues {
            self.block(continuing);
            self.values.stored = unchanged;
        } else {
            self.outcome.has_removed_code |= !continuing.is_empty() || break_if.is_some();
            (*continuing, *break_if) = (Block::new(), None);
        }
        self.outcome.has_endless_loop |= !exits.breaks && !exits.returns && break_if.is_none();
        Exits { returns: exits.returns, ..Exits::NEXT }
    }

    /// Whether a loop with this `body` fails its test before the first iteration.
    fn breaks_at_once(&mut self, body: &Block) -> bool {
        for statement in body {
            match statement {
                Statement::Emit(range) => range.clone().for_each(|value| self.values.emit(value)),
                Statement::If { condition, accept, reject } => {
                    let taken = self.values.condition(*condition);
                    let taken = taken.map(|condition| if condition { accept } else { reject });
                    return taken.is_some_and(|block| matches!(block[..], [Statement::Break, ..]));
                }
                _ => break,
            }
        }
        false
    }

    fn forget_writes(&mut self, block: &mut Block) {
        walk::statements_mut(block, |statement| self.values.forget_writes(statement));
    }
}

fn chosen_case(cases: &[SwitchCase], selector: Literal) -> Option<usize> {
    let find = |value| cases.iter().position(|case| case.value == value);
    let value = match selector {
        Literal::I32(number) => SwitchValue::I32(number),
        Literal::U32(number) => SwitchValue::U32(number),
        _ => return None,
    };
    find(value).or_else(|| find(SwitchValue::Default))
}

/// The code of the case at `first` and of those that it falls into, without a final `break`.
fn take_cases_from(cases: &mut [SwitchCase], first: usize) -> Block {
    let mut body = Block::new();
    for case in &mut cases[first..] {
        body.append(&mut case.body);
        if !case.fall_through {
            break;
        }
    }
    if let Some(Statement::Break) = body.last() {
        body.cull(body.len() - 1..);
    }
    body
}
