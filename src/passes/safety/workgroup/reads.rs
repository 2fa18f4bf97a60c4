//! Which elements of each workgroup variable can be read, and by which code.

use std::{collections::BTreeSet, ops::RangeInclusive};

use naga::{
    AddressSpace, ArraySize, Expression, FastHashMap, FastHashSet, Function, Module, Statement,
    TypeInner,
};

use crate::{
    ir::{
        self, FunctionId, Global, Value,
        walk::{self, Reference},
    },
    passes::safety::analysis::{self, Index},
};

pub(in crate::passes::safety) struct Reads {
    /// For each variable that is read, the indices that are, in each of its [`dimensions`].
    bounds: FastHashMap<Global, Vec<RangeInclusive<u32>>>,
    /// The variables that a function reads itself, and the functions that it calls.
    by_function: FastHashMap<FunctionId, (Vec<Global>, Vec<FunctionId>)>,
}

/// The lengths of a variable's arrays of arrays, outermost first. None for any other type.
pub(super) fn dimensions(module: &Module, variable: Global) -> Vec<u32> {
    let (mut ty, mut lengths) = (module.global_variables[variable].ty, Vec::new());
    while let TypeInner::Array { base, size: ArraySize::Constant(length), .. } =
        module.types[ty].inner
    {
        lengths.push(length.get());
        ty = base;
    }
    lengths
}

/// The accesses that lead from a variable to `pointer`, in that order.
pub(super) fn access_chain(function: &Function, pointer: Value) -> Vec<Value> {
    let base_of = |&step: &Value| ir::access_base(function, step);
    let mut chain: Vec<_> = std::iter::successors(Some(pointer), base_of).collect();
    chain.pop();
    chain.reverse();
    chain
}

/// Visits the pointers into workgroup variables that `statement` itself may read through. That is
/// every use but as the target of a store.
pub(super) fn pointers_read(
    module: &Module,
    function: &Function,
    statement: &Statement,
    mut visit: impl FnMut(Global, Option<Value>),
) {
    // Without its pointer, a read may be of the whole variable.
    let mut check = |pointer, is_exact: bool| {
        if let Some(global) = ir::root_global(function, pointer)
            && module.global_variables[global].space == AddressSpace::WorkGroup
        {
            visit(global, is_exact.then_some(pointer));
        }
    };
    match *statement {
        Statement::Emit(ref range) => {
            for value in range.clone() {
                match function.expressions[value] {
                    Expression::Load { pointer } => check(pointer, true),
                    Expression::CooperativeLoad { ref data, .. } => check(data.pointer, false),
                    _ => {}
                }
            }
        }
        Statement::Store { .. } => {}
        Statement::Atomic { pointer, .. } => check(pointer, true),
        _ if walk::has_blocks(statement) => {}
        _ => walk::statement(&mut statement.clone(), |reference| {
            if let Reference::Operand(&mut operand) = reference {
                check(operand, false);
            }
        }),
    }
}

impl Reads {
    /// `None` if the module has no workgroup memory.
    pub(in crate::passes::safety) fn new(module: &Module) -> Option<Self> {
        (module.global_variables.iter().any(|(_, global)| global.space.is_workgroup_like()))
            .then(|| Self { bounds: FastHashMap::default(), by_function: FastHashMap::default() })
    }

    /// Adds the reads of one function, given the ranges of its indices.
    pub(in crate::passes::safety) fn add(
        &mut self,
        module: &Module,
        id: FunctionId,
        indices: &[(Value, Index)],
    ) {
        let function = id.get(module);
        let (mut variables, mut callees) = (BTreeSet::new(), Vec::new());
        for statement in walk::statements(&function.body) {
            if let Statement::Call { function, .. } = *statement {
                callees.push(FunctionId::Ordinary(function));
            }
            pointers_read(module, function, statement, |variable, pointer| {
                variables.insert(variable);
                let chain = pointer.map(|each| access_chain(function, each)).unwrap_or_default();
                let range = |step: Value, last| match function.expressions[step] {
                    Expression::AccessIndex { index, .. } => Some(index..=index),
                    _ => {
                        let range = analysis::find(indices, step)?.range?;
                        range.is_within(last).then_some(range.low as u32..=range.high as u32)
                    }
                };
                let bounds =
                    dimensions(module, variable).into_iter().enumerate().map(|(depth, length)| {
                        let known = chain.get(depth).and_then(|&step| range(step, length - 1));
                        known.unwrap_or(0..=length - 1)
                    });
                let own: Vec<_> = bounds.collect();
                let all = self.bounds.entry(variable).or_insert_with(|| own.clone());
                for (all, own) in all.iter_mut().zip(own) {
                    *all = *all.start().min(own.start())..=*all.end().max(own.end());
                }
            });
        }
        self.by_function.insert(id, (variables.into_iter().collect(), callees));
    }

    /// The variables that a function reads, itself or through its calls, in order.
    pub(super) fn through(&self, id: FunctionId) -> Vec<Global> {
        let (mut read, mut seen, mut waiting) = (BTreeSet::new(), FastHashSet::default(), vec![id]);
        while let Some(id) = waiting.pop() {
            if let Some((variables, callees)) = self.by_function.get(&id) {
                read.extend(variables);
                waiting.extend(callees.iter().filter(|&&callee| seen.insert(callee)));
            }
        }
        read.into_iter().collect()
    }

    /// The elements of `variable` that can be read, numbered in the order of their addresses.
    pub(super) fn elements(&self, variable: Global, dimensions: &[u32]) -> Vec<usize> {
        let mut elements = vec![0];
        for (range, &length) in self.bounds.get(&variable).into_iter().flatten().zip(dimensions) {
            let inside =
                |outer| range.clone().map(move |own| outer * length as usize + own as usize);
            elements = elements.into_iter().flat_map(inside).collect();
        }
        elements
    }
}
