//! One pass of the taint analysis over a function.
//!
//! A condition taints the variables that are stored under it only where the paths meet again. So a
//! loop is not tainted just by being inside a tainted branch.

use std::mem::{replace, take};

use naga::{Block, Expression, Function, Handle, Module, Statement};

use super::{
    Facts,
    state::{Context, Effects, Join, Jump, Jumps, State, Summary, Taint},
};
use crate::{
    ir::{
        self, FunctionId, Global, Value,
        walk::{self, Reference},
    },
    passes::demotion::memory::{Region, write_target},
};

pub(super) fn analyze(module: &Module, id: FunctionId, facts: &mut Facts) {
    let function = id.get(module);
    let index = match id {
        FunctionId::Ordinary(handle) => handle.index(),
        FunctionId::EntryPoint(index) => module.functions.len() + index,
    };
    let (context, mut summary) = (facts.contexts[index].clone(), take(&mut facts.summaries[index]));
    summary.stored.resize(function.arguments.len(), None);
    let initial = |(_, expression): (Value, &Expression)| match *expression {
        Expression::FunctionArgument(index) => Taint::parameter(index as usize),
        _ => Taint::NONE,
    };
    let mut pass = Pass {
        module,
        id,
        function,
        facts,
        summary,
        tainted: Taint::SUPPRESSED | context.parameters,
        values: function.expressions.iter().map(initial).collect(),
        state: State { locals: Vec::new(), effects: context.effects },
        stores: Vec::new(),
        loops: 0,
    };
    if let Some(returns) = pass.block(&function.body).returns {
        pass.taint_stores(returns.stores_before, returns.condition);
        pass.facts.grew |= pass.summary.result.join(&returns.condition);
        pass.facts.grew |=
            pass.summary.kills.as_mut().is_some_and(|on| on.join(&returns.condition));
    }
    pass.facts.summaries[index] = pass.summary;
}

/// Memory of the invocation's own.
#[derive(Clone, Copy)]
enum Variable {
    Local(usize),
    /// What a parameter points to.
    Parameter(usize),
    Private(Global),
}

struct Pass<'a> {
    module: &'a Module,
    id: FunctionId,
    function: &'a Function,
    facts: &'a mut Facts,
    summary: Summary,
    /// The bits that stand for a suppressed write at some call of this function.
    tainted: Taint,
    /// By expression.
    values: Vec<Taint>,
    state: State,
    /// The variable of each store so far, in source order.
    stores: Vec<Variable>,
    /// The number of loops so far.
    loops: usize,
}

/// Control flow.
impl Pass<'_> {
    fn block(&mut self, block: &Block) -> Jumps {
        let mut jumps = Jumps::default();
        let mut first_skippable_store = self.stores.len();
        for statement in block {
            let to_get_here = jumps.condition();
            if to_get_here == Taint::NONE {
                first_skippable_store = self.stores.len();
            }
            jumps.add(self.statement(statement).under(to_get_here, first_skippable_store));
        }
        jumps
    }

    fn statement(&mut self, statement: &Statement) -> Jumps {
        let mut jumps = Jumps::default();
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|value| self.evaluate(value)),
            Statement::Block(ref block) => return self.block(block),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, [(accept, false), (reject, false)], Break::Passes);
            }
            Statement::Switch { selector, ref cases } => {
                let cases = cases.iter().map(|case| (&case.body, case.fall_through));
                return self.branch(selector, cases, Break::EndsHere);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.repeat(body, continuing, break_if);
            }
            Statement::Break => jumps.breaks = Some(self.jump()),
            Statement::Continue => jumps.continues = Some(self.jump()),
            Statement::Return { value } => {
                let value = value.map_or(Taint::NONE, |value| self.values[value.index()]);
                self.facts.grew |= self.summary.result.join(&value);
                jumps.returns = Some(Jump { state: State::default(), ..self.jump() });
            }
            Statement::Kill => jumps.returns = Some(self.kill(Taint::NONE)),
            Statement::Call { function, ref arguments, result }
                if write_target(self.module, statement).is_none() =>
            {
                jumps.returns = self.call(function, arguments, result);
            }
            _ => self.operation(statement),
        }
        jumps
    }

    fn jump(&mut self) -> Jump {
        let state = take(&mut self.state);
        Jump { condition: Taint::NONE, stores_before: self.stores.len(), state }
    }

    fn kill(&mut self, condition: Taint) -> Jump {
        self.facts.grew |= self.summary.kills.join(&Some(condition));
        Jump { condition, stores_before: self.stores.len(), state: State::default() }
    }

    /// Continues where the current path meets that of `jump`.
    fn land(&mut self, jump: Option<Jump>) {
        if let Some(jump) = jump {
            self.state.join(&jump.state);
            self.taint_stores(jump.stores_before, jump.condition);
        }
    }

    /// An `if` or a `switch`. Each of the `arms` is a block, and whether it falls through.
    fn branch<'b>(
        &mut self,
        selector: Value,
        arms: impl IntoIterator<Item = (&'b Block, bool)>,
        on_break: Break,
    ) -> Jumps {
        let (selector, first_store) = (self.values[selector.index()], self.stores.len());
        let (before, mut after) = (take(&mut self.state), State::default());
        let mut jumps = Jumps::default();
        let mut to_get_here = selector;
        for (block, falls_through) in arms {
            self.state.join(&before);
            let own = self.block(block);
            let next = if falls_through { to_get_here | own.condition() } else { selector };
            jumps.add(own.under(replace(&mut to_get_here, next), first_store));
            if !falls_through {
                after.join(&take(&mut self.state));
            }
        }
        self.state.join(&after);
        if on_break == Break::EndsHere {
            self.land(jumps.breaks.take());
        }
        self.taint_stores(first_store, selector);
        jumps
    }

    fn repeat(&mut self, body: &Block, continuing: &Block, break_if: Option<Value>) -> Jumps {
        let (id, first_store) = ((self.id, self.loops), self.stores.len());
        self.loops += 1;
        self.state.join(self.facts.back_edges.entry(id).or_default());

        let mut jumps = self.block(body);
        self.land(jumps.continues.take());
        jumps.add(self.block(continuing));
        self.facts.grew |= self.facts.back_edges.entry(id).or_default().join(&self.state);
        let at_end = self.jump();
        if let Some(condition) = break_if {
            let breaks = Jumps { breaks: Some(at_end), ..Jumps::default() };
            jumps.add(breaks.under(self.values[condition.index()], first_store));
        }

        let exit = jumps.condition();
        if exit.intersects(self.tainted) {
            self.facts.dependent_loops.insert(id);
        }
        self.land(jumps.breaks.take());
        self.taint_stores(first_store, exit);
        jumps.under(exit, first_store)
    }

    /// Returns a jump if the callee can end the invocation.
    fn call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Value],
        result: Option<Value>,
    ) -> Option<Jump> {
        let passed: Vec<_> = arguments.iter().map(|&argument| self.read(argument)).collect();
        let tainted = (0..).zip(&passed).filter(|(_, taint)| taint.intersects(self.tainted));
        let parameters = tainted.fold(Taint::NONE, |sum, (at, _)| sum | Taint::parameter(at));
        let context = Context { parameters, effects: self.state.effects.clone() };
        self.facts.grew |= self.facts.contexts[callee.index()].join(&context);

        let summary = self.facts.summaries[callee.index()].clone();
        self.add_effects(&summary.effects);
        for (&pointer, stored) in arguments.iter().zip(summary.stored) {
            if let (Some(variable), Some(stored)) = (self.variable(pointer), stored) {
                self.store(variable, stored.at_call(&passed) | self.values[pointer.index()]);
            }
        }
        for private in summary.privates {
            self.store(Variable::Private(private), Taint::NONE);
        }
        if let Some(result) = result {
            self.values[result.index()] = summary.result.at_call(&passed);
        }
        summary.kills.map(|condition| self.kill(condition.at_call(&passed)))
    }
}

/// What a `break` inside a branch leaves.
#[derive(Clone, Copy, PartialEq)]
enum Break {
    /// The branch, which is a `switch`.
    EndsHere,
    /// Something around it.
    Passes,
}

/// Data flow.
impl Pass<'_> {
    fn evaluate(&mut self, value: Value) {
        let expression = &self.function.expressions[value];
        let mut taint = match *expression {
            Expression::Load { pointer: from } | Expression::ImageLoad { image: from, .. } => {
                self.read(from)
            }
            _ => Taint::NONE,
        };
        walk::operands(expression, |operand| taint = taint | self.values[operand.index()]);
        self.values[value.index()] = taint;
    }

    /// Any statement that has no effect on the control flow.
    fn operation(&mut self, statement: &Statement) {
        let (mut taint, mut result) = (Taint::NONE, None);
        walk::statement(&mut statement.clone(), |reference| match reference {
            Reference::Operand(operand) => taint = taint | self.values[operand.index()],
            Reference::Result(value) => result = Some(*value),
            _ => {}
        });
        if let Some(target) = write_target(self.module, statement) {
            if let Some(region) = Region::of(self.module, self.function, target) {
                if self.state.effects.set_flag {
                    taint = taint | Taint::SUPPRESSED;
                    self.add_effects(&Effects { set_flag: false, suppressed: [region].into() });
                }
            } else if let Some(variable) = self.variable(target) {
                self.assign(variable, target, taint);
            }
        }
        if let Some(result) = result {
            self.values[result.index()] = taint;
        }
    }

    fn add_effects(&mut self, effects: &Effects) {
        self.state.effects.join(effects);
        self.facts.grew |= self.summary.effects.join(effects);
    }

    fn variable(&self, pointer: Value) -> Option<Variable> {
        match self.function.expressions[ir::access_root(self.function, pointer)] {
            Expression::LocalVariable(local) => Some(Variable::Local(local.index())),
            Expression::FunctionArgument(index) => Some(Variable::Parameter(index as usize)),
            Expression::GlobalVariable(global) => Some(Variable::Private(global)),
            _ => None,
        }
    }

    /// The taint of `value`, and of what it refers to if it is a pointer or a texture.
    fn read(&self, value: Value) -> Taint {
        let source = |is_source| if is_source { Taint::SUPPRESSED } else { Taint::NONE };
        let content = match (Region::of(self.module, self.function, value), self.variable(value)) {
            (Some(region), _) => {
                let mut suppressed = self.state.effects.suppressed.iter();
                Some(source(suppressed.any(|each| each.overlaps(&region, self.module))))
            }
            (_, Some(Variable::Local(index))) => self.state.locals.get(index).copied(),
            (_, Some(Variable::Parameter(index))) => self.summary.stored[index],
            (_, Some(Variable::Private(global))) => {
                Some(source(self.facts.tainted_privates.contains(&global)))
            }
            (None, None) => None,
        };
        self.values[value.index()] | content.unwrap_or_default()
    }

    /// A store through `pointer`, which points to `variable` or into it.
    fn assign(&mut self, variable: Variable, pointer: Value, taint: Taint) {
        match variable {
            Variable::Local(index) if ir::access_base(self.function, pointer).is_none() => {
                self.state.locals.get_mut(index).into_iter().for_each(|old| *old = Taint::NONE);
            }
            Variable::Private(global) if global == self.facts.flag => {
                self.add_effects(&Effects { set_flag: true, ..Effects::default() });
            }
            _ => {}
        }
        self.store(variable, taint);
    }

    /// A store that may leave some of the variable as it was.
    fn store(&mut self, variable: Variable, taint: Taint) {
        self.stores.push(variable);
        if let Variable::Private(global) = variable {
            self.facts.grew |= self.summary.privates.insert(global);
        }
        self.taint(variable, taint);
    }

    /// Notes that `condition` decides whether the stores from the `first` on have run.
    fn taint_stores(&mut self, first: usize, condition: Taint) {
        if condition != Taint::NONE {
            (first..self.stores.len()).for_each(|index| self.taint(self.stores[index], condition));
        }
    }

    fn taint(&mut self, variable: Variable, taint: Taint) {
        match variable {
            Variable::Local(index) => {
                let locals = &mut self.state.locals;
                locals.resize(locals.len().max(index + 1), Taint::NONE);
                locals[index].join(&taint);
            }
            Variable::Parameter(index) => {
                self.facts.grew |= self.summary.stored[index].join(&Some(taint));
            }
            Variable::Private(global) => {
                self.facts.grew |=
                    taint.intersects(self.tainted) && self.facts.tainted_privates.insert(global);
            }
        }
    }
}
