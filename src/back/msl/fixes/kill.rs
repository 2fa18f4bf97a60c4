//! `Kill` ends the invocation, but from MSL 2.3 on `discard_fragment()` goes on executing. A loop
//! that only the discard leaves would spin, and code that it guards would run.

use naga::{
    Arena, Block, Expression, Function, Literal, Module, Scalar, ShaderStage, Span, Statement,
    TypeInner,
};

use crate::ir::{self, FunctionId, Global, Value, types, walk};

/// Returns after each discard, from every function up to the entry point.
///
/// ```wgsl
/// fn test(a: f32) { if a < 0.5 { discard; } }                              // before
/// test(alpha);
///
/// fn test(a: f32) { if a < 0.5 { discarded = true; discard; return; } }    // after
/// test(alpha); if discarded { return vec4f(); }
/// ```
pub(super) fn end_invocation(module: &mut Module) {
    if module.entry_points[0].stage != ShaderStage::Fragment {
        return;
    }
    let (mut may_kill, mut killers) = (Vec::new(), Vec::new());
    for (id, function) in ir::functions(module) {
        let kills = contains_kill(&function.body, &may_kill);
        may_kill.push(kills);
        killers.extend(kills.then_some(id));
    }
    if killers.is_empty() {
        return;
    }
    let boolean = types::intern(module, TypeInner::Scalar(Scalar::BOOL));
    let flag = types::declare_private(module, "discarded", boolean);
    for id in killers {
        let Function { expressions, body, result, .. } = id.get_mut(module);
        let result = (result.as_ref())
            .map(|result| expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED));
        let has_caller = matches!(id, FunctionId::Ordinary(_));
        let mut returns = Returns { expressions, may_kill: &may_kill, flag, result, has_caller };
        returns.add_to(body, Place::Ordinary);
    }
}

/// `may_kill` has an entry for each function that may be called.
fn contains_kill(block: &[Statement], may_kill: &[bool]) -> bool {
    walk::statements(block).any(|statement| match statement {
        Statement::Kill => true,
        Statement::Call { function, .. } => may_kill[function.index()],
        _ => false,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Ordinary,
    /// Inside a `continuing` block, which cannot return. The return follows that block.
    Continuing,
}

struct Returns<'a> {
    expressions: &'a mut Arena<Expression>,
    may_kill: &'a [bool],
    /// Whether the invocation has been discarded.
    flag: Global,
    /// What the function returns then.
    result: Option<Value>,
    has_caller: bool,
}

impl Returns<'_> {
    fn add_to(&mut self, block: &mut Block, place: Place) {
        let leave = Statement::Return { value: self.result };
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut needs_check = false;
            match &mut statement {
                Statement::Kill if self.has_caller || place == Place::Continuing => {
                    let pointer = self.append(Expression::GlobalVariable(self.flag));
                    let value = self.append(Expression::Literal(Literal::Bool(true)));
                    block.push(Statement::Store { pointer, value }, span);
                }
                Statement::Call { function, .. } => needs_check = self.may_kill[function.index()],
                Statement::Loop { body, continuing, .. } => {
                    needs_check = contains_kill(continuing, self.may_kill)
                        || place == Place::Continuing && contains_kill(body, self.may_kill);
                    self.add_to(body, place);
                    self.add_to(continuing, Place::Continuing);
                    if needs_check {
                        body.splice(0..0, self.if_discarded(Statement::Break));
                    }
                }
                other => walk::blocks_mut(other).for_each(|inner| self.add_to(inner, place)),
            }
            let is_kill = matches!(statement, Statement::Kill);
            block.push(statement, span);
            match place {
                Place::Ordinary if is_kill => block.push(leave.clone(), span),
                Place::Ordinary if needs_check => {
                    block.extend_block(self.if_discarded(leave.clone()))
                }
                _ => {}
            }
        }
    }

    fn if_discarded(&mut self, then: Statement) -> Block {
        let pointer = self.append(Expression::GlobalVariable(self.flag));
        let condition = self.append(Expression::Load { pointer });
        Block::from_vec(vec![
            Statement::Emit(naga::Range::new_from_bounds(condition, condition)),
            Statement::If { condition, accept: Block::from_vec(vec![then]), reject: Block::new() },
        ])
    }

    fn append(&mut self, expression: Expression) -> Value {
        self.expressions.append(expression, Span::UNDEFINED)
    }
}
