//! Deciding which checks are needed, before anything is changed.

use naga::{BinaryOperator, Expression, Function, Module, Statement};

use super::{
    Config,
    analysis::{self, ByExpression, Calls, Findings, Known, Subject, Variables},
    division::{self, Hazards},
    loop_counters::Termination,
    workgroup::{self, Reads},
};
use crate::{
    Result,
    ir::{self, FunctionId, Global, TypeCache, Value, walk},
    passes::robustness::{self, Accesses, Guards},
};

#[derive(Default)]
pub(super) struct Plan {
    /// The functions that have to change.
    pub(super) functions: Vec<(FunctionId, Changes)>,
    /// The workgroup variables to zero, by the index of the entry point.
    pub(super) zeroed: Vec<(usize, Vec<Global>)>,
}

pub(super) struct Changes {
    pub(super) guards: Option<Guards>,
    pub(super) divisions: ByExpression<Hazards>,
    /// For each loop, in source order.
    pub(super) loops: Vec<Termination>,
}

/// `module` is mutable only for the walker's sake.
pub(super) fn plan(module: &mut Module, config: &Config<'_>) -> Result<Plan> {
    if let Some(bounds) = &config.bounds {
        robustness::check_config(module, bounds)?;
    }
    let mut reads = config.zero_workgroup_memory.then(|| Reads::new(module)).flatten();
    let mut calls = Calls::new(module);
    let mut surveys = Vec::with_capacity(module.functions.len() + module.entry_points.len());
    for (id, function) in ir::functions(module) {
        let survey = Survey::of(module, function, config, &calls);
        if let (FunctionId::Ordinary(handle), true) = (id, survey.may_gain_from_arguments()) {
            calls.watch(module, handle);
        }
        surveys.push((id, survey));
    }

    // Callers go first, so that what all of them pass is known when a function is analysed.
    let mut plan = Plan::default();
    for (id, mut survey) in surveys.into_iter().rev() {
        let findings = if survey.needs_analysis() || reads.is_some() {
            let arguments = match id {
                FunctionId::Ordinary(handle) => calls.take(handle),
                FunctionId::EntryPoint(index) => {
                    Known::of_entry_point(module, &module.entry_points[index])
                }
            };
            let variables = Variables::of(module, id);
            let subject = Subject {
                module,
                function: id.get(module),
                variables: &variables,
                arguments: &arguments,
                divisions: &survey.divisions,
                unsigned_division: config.unsigned_division,
            };
            analysis::analyze(subject, &mut survey.types, &mut calls)
        } else {
            Findings::default()
        };
        if let Some(reads) = &mut reads {
            reads.add(module, id, &findings.indices);
        }
        let changes = survey.changes(module, id.get(module), &findings, config)?;
        plan.functions.extend(changes.map(|changes| (id, changes)));
    }
    if let Some(reads) = reads {
        plan.zeroed = workgroup::plan(module, &reads, config.unsigned_division)?;
    }
    Ok(plan)
}

/// What one look through a function finds, as far as `Config` asks for it.
#[derive(Default)]
struct Survey {
    accesses: Accesses,
    /// Those of integers, `%` included.
    divisions: Vec<Value>,
    has_loops: bool,
    calls_watched_function: bool,
    types: TypeCache,
}

impl Survey {
    fn of(module: &Module, function: &Function, config: &Config<'_>, calls: &Calls) -> Self {
        let mut survey = Self::default();
        for (value, expression) in function.expressions.iter() {
            if let Expression::Binary { op, right, .. } = *expression {
                if matches!(op, BinaryOperator::Divide | BinaryOperator::Modulo)
                    && config.check_division
                    && division::integer_type(module, function, &mut survey.types, right).is_some()
                {
                    survey.divisions.push(value);
                }
            } else if let Some(bounds) = &config.bounds {
                survey.accesses.note_expression(module, function, value, bounds);
            }
        }
        for statement in walk::statements(&function.body) {
            match *statement {
                Statement::Call { function, .. } => {
                    survey.calls_watched_function |= calls.is_watched(function);
                }
                Statement::Loop { .. } => survey.has_loops = config.bound_loops,
                _ => survey.accesses.note_statement(statement),
            }
        }
        survey
    }

    fn may_gain_from_arguments(&self) -> bool {
        self.accesses.has_constant_bound || self.has_other_needs()
    }

    fn needs_analysis(&self) -> bool {
        self.accesses.has_dynamic_index || self.has_other_needs()
    }

    fn has_other_needs(&self) -> bool {
        self.has_loops || !self.divisions.is_empty() || self.calls_watched_function
    }

    /// `None` if the function can stay as it is.
    fn changes(
        mut self,
        module: &Module,
        function: &Function,
        findings: &Findings,
        config: &Config<'_>,
    ) -> Result<Option<Changes>> {
        let types = &mut self.types;
        let guards = match &config.bounds {
            Some(bounds) => {
                self.accesses.guards(module, function, types, &findings.indices, bounds)?
            }
            None => None,
        };
        let hazards = |&value: &Value| {
            let operands = analysis::find(&findings.divisions, value).unwrap_or_default();
            let hazards =
                Hazards::of(module, function, types, value, operands, config.unsigned_division)?;
            Some((value, hazards))
        };
        let divisions: Vec<_> = self.divisions.iter().filter_map(hazards).collect();
        let body = if self.has_loops { &function.body[..] } else { &[] };
        let loops: Vec<_> = walk::statements(body)
            .filter(|statement| matches!(statement, Statement::Loop { .. }))
            .map(|statement| match findings.finite_loops.contains(&std::ptr::from_ref(statement)) {
                true => Termination::Proved,
                false => Termination::Unknown,
            })
            .collect();
        let changes =
            guards.is_some() || !divisions.is_empty() || loops.contains(&Termination::Unknown);
        Ok(changes.then_some(Changes { guards, divisions, loops }))
    }
}
