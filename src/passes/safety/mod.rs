//! The checks that make a shader safe to run, each added only where it is needed.
//!
//! naga's writers can bound loops, check divisions and zero workgroup memory themselves, but they do
//! so everywhere. [`add_checks`] replaces all three, and shares its range analysis with the
//! [bounds checks](super::robustness). [`hoist_constant_tables`] and [`merge_barriers`] remove other
//! work that a driver would be left with.

pub(super) mod analysis;
mod barriers;
mod division;
mod loop_counters;
mod plan;
mod tables;
mod workgroup;

use naga::{Expression, FastHashSet, Module, Statement};

pub use self::{
    barriers::merge_barriers,
    division::UnsignedDivision,
    loop_counters::COUNTER_NAME,
    tables::{TableStorage, hoist_constant_tables},
};
use self::{
    division::Hazards,
    loop_counters::{AddCounters, Termination},
};
use super::robustness::{self, AddGuards};
use crate::{
    Result,
    ir::{self, Builder, FunctionId, Rules, Value},
};

/// Which checks [`add_checks`] adds. By default, all.
#[derive(Clone, Copy, Debug)]
pub struct Config<'a> {
    /// Keeps indices in bounds, as [`add_bounds_checks`](robustness::add_bounds_checks) does.
    pub bounds: Option<robustness::Config<'a>>,
    /// Makes every loop end. A compiler may take an endless loop for unreachable, and remove the
    /// bounds checks around it.
    pub bound_loops: bool,
    /// Gives integer division by zero, and its overflow, the results that WGSL defines.
    pub check_division: bool,
    /// Zeroes workgroup memory, and a task stage's payload, before the shader runs.
    pub zero_workgroup_memory: bool,
    /// Whether the next compiler gets `/` and `%` right.
    pub unsigned_division: UnsignedDivision,
}

impl Config<'_> {
    /// No check at all.
    pub const NONE: Self = Self {
        bounds: None,
        bound_loops: false,
        check_division: false,
        zero_workgroup_memory: false,
        unsigned_division: UnsignedDivision::Reliable,
    };
}

impl Default for Config<'_> {
    fn default() -> Self {
        Self {
            bounds: Some(robustness::Config::default()),
            bound_loops: true,
            check_division: true,
            zero_workgroup_memory: true,
            ..Self::NONE
        }
    }
}

/// Adds the checks of `config`, except where it can prove that they would do nothing.
///
/// ```wgsl
/// // before                           // after
/// for (var i = 0u; i < n; i++) {}     for (var i = 0u; i < n; i++) {}
/// x / max(n, 1u)                      x / max(n, 1u)
/// x / n                               x / select(n, 1u, n == 0u)
///
/// while x != 1u { ... }               var iterations_left = 0xffffffffu;
///                                     loop {
///                                         iterations_left -= u32(x != 1u);
///                                         if x == 1u { break; }
///                                         ...
///                                         continuing { break if iterations_left == 0xffffffffu; }
///                                     }
///
/// var<workgroup> sums: array<u32, 8>; if local_index < 8u { sums[local_index] = 0u; }
///                                     workgroupBarrier();
/// ```
///
/// The writer can then run with those checks off. Code that is added later gets none of them.
///
/// The proofs take the module's calls to be all that there are, and a dispatch to have the declared
/// workgroup size. Fails where the bounds checks do, and for an array to zero whose length is an
/// override.
pub fn add_checks(module: &mut Module, config: &Config<'_>) -> Result<()> {
    let plan = plan::plan(module, config)?;
    for (id, changes) in &plan.functions {
        let guards = config.bounds.as_ref().zip(changes.guards.as_ref());
        let mut rules = AddChecks {
            bounds: guards.map(|(config, guards)| AddGuards::new(guards, config)),
            divisions: &changes.divisions,
            loops: AddCounters::new(&changes.loops),
        };
        ir::rewrite(module, *id, &mut rules);
    }
    if let Some(bounds) = &config.bounds {
        robustness::finish(module, bounds);
    }
    for (entry_point, variables) in &plan.zeroed {
        workgroup::zero(module, *entry_point, variables, config.unsigned_division);
    }
    Ok(())
}

/// The loops of a valid module that are not proved to end, each by its function and its index among
/// that function's loops in source order. `module` is mutable only for the walker's sake.
pub(super) fn unproved_loops(module: &mut Module) -> Result<FastHashSet<(FunctionId, usize)>> {
    let plan = plan::plan(module, &Config { bound_loops: true, ..Config::NONE })?;
    let by_function = plan.functions.into_iter().flat_map(|(id, changes)| {
        let loops = changes.loops.into_iter().enumerate();
        loops.filter(|&(_, each)| each == Termination::Unknown).map(move |(index, _)| (id, index))
    });
    Ok(by_function.collect())
}

/// All the checks in one rewrite of a function.
struct AddChecks<'a> {
    bounds: Option<AddGuards<'a>>,
    divisions: &'a [(Value, Hazards)],
    loops: AddCounters<'a>,
}

impl Rules for AddChecks<'_> {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        match (&mut self.bounds, expression) {
            (_, Expression::Binary { op, left, right }) => {
                division::binary(b, self.divisions, original, (op, left, right))
            }
            (Some(bounds), other) => bounds.expression(b, original, other),
            (None, other) => b.append(other),
        }
    }

    fn enter(&mut self, statement: &Statement) {
        self.loops.enter(statement);
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        match (&mut self.bounds, statement) {
            (Some(bounds), other) if !matches!(other, Statement::Loop { .. }) => {
                bounds.statement(b, other)
            }
            (_, other) => self.loops.statement(b, other),
        }
    }
}
