//! Deletes what the analysis found dead.
//!
//! This edits functions in place and not through [`ir::rewrite`], which keeps every variable,
//! argument and mention of a global. Nothing is reordered, so each `Emit` stays one range.

use naga::{
    Arena, Block, Expression, Function, Handle, Module, Range, Statement, Type, UniqueArena,
};

use super::{
    analysis::FunctionNodes,
    graph::{Live, Node},
    zeros::Zeros,
};
use crate::ir::{
    self, Value,
    walk::{self, Reference},
};

/// `nodes` is in the order of [`ir::functions`].
pub(super) fn sweep(module: &mut Module, nodes: &[Option<FunctionNodes>], live: &Live) {
    let live_nodes = |index: usize| nodes[index].as_ref().filter(|each| live.has(each.called));
    let count = module.functions.len();
    let ordinary = module.functions.iter_mut().map(|(_, function)| function);
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for (index, function) in ordinary.chain(entry_points).enumerate() {
        let Some(own) = live_nodes(index) else { continue };
        let (moved, start) = remove_expressions(function, &module.types, own, live).unzip();
        let returns_value = own.result.is_some_and(|result| live.has(result.node));
        let mut statements = own.statements.iter();
        Statements { nodes, live, moved: moved.as_deref(), returns_value, own: &mut statements }
            .sweep(&mut function.body);
        function.body.splice(..0, start.unwrap_or_default());
        // An entry point's signature is the stage's interface, which is the caller's to change.
        if index < count {
            remove_parameters(function, own, live);
            function.result.take_if(|_| !returns_value);
        }
    }

    if (0..count).any(|index| live_nodes(index).is_none()) {
        let moved =
            retain(&mut module.functions, Arena::new(), |index| live_nodes(index).is_some());
        for function in ir::functions_mut(module) {
            walk::function(function, |reference| {
                if let Reference::Function(callee) = reference {
                    follow(&moved, callee);
                }
            });
        }
    }
}

/// By old index, the new handle of each item that is kept.
type Moved<T> = [Option<Handle<T>>];

/// Replaces `arena` by `kept`, followed by the items for whose index `keep` holds.
fn retain<T>(
    arena: &mut Arena<T>,
    mut kept: Arena<T>,
    keep: impl Fn(usize) -> bool,
) -> Vec<Option<Handle<T>>> {
    let items = arena.drain();
    let moved = items.map(|(old, item, span)| keep(old.index()).then(|| kept.append(item, span)));
    let moved = moved.collect();
    *arena = kept;
    moved
}

fn follow<T>(moved: &Moved<T>, handle: &mut Handle<T>) {
    *handle = moved[handle.index()].unwrap_or(*handle);
}

/// Removes dead expressions and local variables, if there are any. Returns where the other
/// expressions went, and the code that the function must now start with.
fn remove_expressions(
    function: &mut Function,
    all_types: &UniqueArena<Type>,
    nodes: &FunctionNodes,
    live: &Live,
) -> Option<(Vec<Option<Value>>, Block)> {
    let is_live = |index| live.has(nodes.first_expression.plus(index));
    let is_live_local = |index| live.has(nodes.first_local.plus(index));
    if (0..function.expressions.len()).all(is_live)
        && (0..function.local_variables.len()).all(is_live_local)
    {
        return None;
    }

    let Zeros { expressions, variables, loads, replacements } =
        Zeros::for_dead_members(function, all_types, is_live);
    let moved = retain(&mut function.expressions, expressions, is_live);
    let mut operands = moved.clone();
    replacements.into_iter().for_each(|(dead, zero)| operands[dead.index()] = Some(zero));
    let locals = retain(&mut function.local_variables, variables, is_live_local);

    for (_, local) in function.local_variables.iter_mut() {
        local.init.iter_mut().for_each(|initializer| follow(&moved, initializer));
    }
    for &value in moved.iter().flatten() {
        let expression = function.expressions.get_mut(value);
        walk::expression(expression, |reference| match reference {
            Reference::Operand(operand) => follow(&operands, operand),
            Reference::Local(local) => follow(&locals, local),
            _ => {}
        });
    }
    let names = std::mem::take(&mut function.named_expressions).into_iter();
    function.named_expressions =
        names.filter_map(|(value, name)| Some((moved[value.index()]?, name))).collect();
    Some((moved, loads))
}

/// Keeps those of `items` whose parameter of `function` is live.
fn retain_for_live_parameters<T>(items: &mut Vec<T>, function: &FunctionNodes, live: &Live) {
    let mut parameters = function.parameters.iter();
    items.retain(|_| parameters.next().is_some_and(|parameter| live.has(parameter.node)));
}

fn remove_parameters(function: &mut Function, nodes: &FunctionNodes, live: &Live) {
    retain_for_live_parameters(&mut function.arguments, nodes, live);
    if function.arguments.len() == nodes.parameters.len() {
        return;
    }
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::FunctionArgument(index) = expression {
            let earlier = &nodes.parameters[..*index as usize];
            *index = earlier.iter().filter(|parameter| live.has(parameter.node)).count() as u32;
        }
    }
}

struct Statements<'a, 'n> {
    nodes: &'a [Option<FunctionNodes>],
    live: &'a Live,
    moved: Option<&'a Moved<Expression>>,
    returns_value: bool,
    /// The nodes of the function's statements that are yet to come.
    own: &'a mut std::slice::Iter<'n, Node>,
}

impl Statements<'_, '_> {
    fn sweep(&mut self, block: &mut Block) {
        let is_tombstone = |each: &Statement| matches!(each, Statement::Block(it) if it.is_empty());
        let mut dead = 0;
        for statement in block.iter_mut() {
            if !self.update(statement) {
                *statement = Statement::Block(Block::new());
                dead += 1;
            }
        }
        if dead > 0 {
            let all = std::mem::replace(block, Block::with_capacity(block.len() - dead));
            for (statement, span) in all.span_into_iter().filter(|(each, _)| !is_tombstone(each)) {
                block.push(statement, span);
            }
        }
    }

    /// Updates the handles in `statement`, and returns whether it is live.
    fn update(&mut self, statement: &mut Statement) -> bool {
        if let Statement::Emit(range) = statement {
            let Some(moved) = self.moved else { return true };
            let mut kept = range.clone().filter_map(|value| moved[value.index()]);
            let Some(first) = kept.next() else { return false };
            *range = Range::new_from_bounds(first, kept.last().unwrap_or(first));
            return true;
        }
        let is_live = self.own.next().is_some_and(|&node| self.live.has(node));
        if walk::has_blocks(statement) {
            walk::blocks_mut(statement).for_each(|block| self.sweep(block));
        }
        match statement {
            Statement::Return { value } if !self.returns_value => *value = None,
            Statement::Call { function, arguments, result } => {
                if let Some(callee) = &self.nodes[function.index()] {
                    retain_for_live_parameters(arguments, callee, self.live);
                    result.take_if(|_| !callee.result.is_some_and(|it| self.live.has(it.node)));
                }
            }
            _ => {}
        }
        if let Some(moved) = self.moved {
            walk::statement(statement, |reference| {
                if let Reference::Operand(value) | Reference::Result(value) = reference {
                    follow(moved, value);
                }
            });
        }
        is_live
    }
}
