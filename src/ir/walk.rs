//! The one exhaustive walk over naga's expressions and statements.
//!
//! No pattern here uses `..` or a catch-all arm: when naga gains an operand, this file stops
//! compiling, and no pass skips it silently.

use naga::{
    Arena, AtomicFunction, Block, CooperativeData, Expression as E, GatherMode, Handle,
    HitObjectFunction, ImageQuery, RayPipelineFunction, RayQueryFunction, ReorderHint, SampleLevel,
    Statement as S,
};

use super::{Global, Value};

/// A handle held by an expression or a statement.
#[derive(Debug)]
pub enum Reference<'a> {
    /// An expression that is used.
    Operand(&'a mut Value),
    /// The expression that a statement gives its value to, such as a `CallResult`.
    Result(&'a mut Value),
    /// A type.
    Type(&'a mut Handle<naga::Type>),
    /// A module-scope constant.
    Constant(&'a mut Handle<naga::Constant>),
    /// A pipeline-overridable constant.
    Override(&'a mut Handle<naga::Override>),
    /// A global variable.
    Global(&'a mut Global),
    /// A local variable.
    Local(&'a mut Handle<naga::LocalVariable>),
    /// A function that is called.
    Function(&'a mut Handle<naga::Function>),
}

/// Visits every handle in `expression`.
pub fn expression<'a>(expression: &'a mut E, mut visit: impl FnMut(Reference<'a>)) {
    let mut operand = |value| visit(Reference::Operand(value));
    match expression {
        E::Literal(_)
        | E::FunctionArgument(_)
        | E::RayQueryProceedResult
        | E::SubgroupBallotResult => {}
        E::Constant(constant) => visit(Reference::Constant(constant)),
        E::Override(handle) => visit(Reference::Override(handle)),
        E::GlobalVariable(global) => visit(Reference::Global(global)),
        E::LocalVariable(local) => visit(Reference::Local(local)),
        E::CallResult(function) => visit(Reference::Function(function)),
        E::ZeroValue(ty)
        | E::AtomicResult { ty, comparison: _ }
        | E::WorkGroupUniformLoadResult { ty }
        | E::SubgroupOperationResult { ty } => visit(Reference::Type(ty)),
        E::Compose { ty, components } => {
            components.iter_mut().for_each(operand);
            visit(Reference::Type(ty));
        }
        E::Bitcast { expr, ty } => {
            operand(expr);
            visit(Reference::Type(ty));
        }
        E::AccessIndex { base: value, index: _ }
        | E::Splat { size: _, value }
        | E::Swizzle { size: _, vector: value, pattern: _ }
        | E::Load { pointer: value }
        | E::Unary { op: _, expr: value }
        | E::Derivative { axis: _, ctrl: _, expr: value }
        | E::Relational { fun: _, argument: value }
        | E::As { expr: value, target: _ }
        | E::ArrayLength(value)
        | E::RayQueryVertexPositions { query: value, committed: _ }
        | E::RayQueryGetIntersection { query: value, committed: _ }
        | E::HitObjectQuery { hit_object: value, query: _ } => operand(value),
        E::Access { base: a, index: b }
        | E::Binary { op: _, left: a, right: b }
        | E::CooperativeLoad {
            columns: _,
            rows: _,
            role: _,
            data: CooperativeData { pointer: a, stride: b, row_major: _ },
        } => [a, b].into_iter().for_each(operand),
        E::Select { condition: a, accept: b, reject: c }
        | E::CooperativeMultiplyAdd { a, b, c } => [a, b, c].into_iter().for_each(operand),
        E::Math { fun: _, arg, arg1, arg2, arg3 } => {
            operand(arg);
            [arg1, arg2, arg3].into_iter().flatten().for_each(operand);
        }
        E::ImageSample {
            image,
            sampler,
            gather: _,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge: _,
        } => {
            [image, sampler, coordinate].into_iter().for_each(&mut operand);
            [array_index, offset, depth_ref].into_iter().flatten().for_each(&mut operand);
            match level {
                SampleLevel::Auto | SampleLevel::Zero => {}
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => operand(level),
                SampleLevel::Gradient { x, y } => [x, y].into_iter().for_each(operand),
            }
        }
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            [image, coordinate].into_iter().for_each(&mut operand);
            [array_index, sample, level].into_iter().flatten().for_each(operand);
        }
        E::ImageQuery { image, query } => {
            operand(image);
            match query {
                ImageQuery::Size { level } => level.iter_mut().for_each(operand),
                ImageQuery::NumLevels | ImageQuery::NumLayers | ImageQuery::NumSamples => {}
            }
        }
    }
}

/// Visits every handle in `statement` itself, operands before its result. Neither nested blocks
/// nor the range of an `Emit` are visited.
pub fn statement<'a>(statement: &'a mut S, mut visit: impl FnMut(Reference<'a>)) {
    let mut operand = |value| visit(Reference::Operand(value));
    let mut produces = None;
    match statement {
        S::Emit(_)
        | S::Block(_)
        | S::Break
        | S::Continue
        | S::Kill
        | S::ControlBarrier(_)
        | S::MemoryBarrier(_) => {}
        S::If { condition: value, accept: _, reject: _ }
        | S::Switch { selector: value, cases: _ } => operand(value),
        S::Loop { body: _, continuing: _, break_if: value } | S::Return { value } => {
            value.iter_mut().for_each(operand);
        }
        S::Store { pointer, value } => [pointer, value].into_iter().for_each(operand),
        S::ImageStore { image, coordinate, array_index, value } => {
            [image, coordinate, value].into_iter().chain(array_index).for_each(operand);
        }
        S::Atomic { pointer, fun, value, result } => {
            [pointer, value].into_iter().chain(compared_value(fun)).for_each(operand);
            produces = result.as_mut();
        }
        S::ImageAtomic { image, coordinate, array_index, fun, value } => {
            let optional = array_index.iter_mut().chain(compared_value(fun));
            [image, coordinate, value].into_iter().chain(optional).for_each(operand);
        }
        S::Call { function, arguments, result } => {
            arguments.iter_mut().for_each(operand);
            visit(Reference::Function(function));
            produces = result.as_mut();
        }
        S::RayQuery { query, fun } => {
            operand(query);
            match fun {
                RayQueryFunction::Initialize { acceleration_structure, descriptor } => {
                    [acceleration_structure, descriptor].into_iter().for_each(operand);
                }
                RayQueryFunction::Proceed { result } => produces = Some(result),
                RayQueryFunction::GenerateIntersection { hit_t } => operand(hit_t),
                RayQueryFunction::ConfirmIntersection
                | RayQueryFunction::Terminate
                | RayQueryFunction::Begin => {}
            }
        }
        S::RayPipelineFunction(fun) => match fun {
            RayPipelineFunction::TraceRay { acceleration_structure, descriptor, payload } => {
                [acceleration_structure, descriptor, payload].into_iter().for_each(operand);
            }
            RayPipelineFunction::ReorderThread { hint, bits } => {
                [hint, bits].into_iter().for_each(operand);
            }
        },
        S::HitObject { hit_object, fun } => {
            operand(hit_object);
            match fun {
                HitObjectFunction::TraceRay { acceleration_structure, descriptor, payload } => {
                    [acceleration_structure, descriptor, payload].into_iter().for_each(operand);
                }
                HitObjectFunction::RecordMiss { descriptor: value }
                | HitObjectFunction::RecordFromQuery { query: value }
                | HitObjectFunction::ExecuteShader { payload: value } => operand(value),
                HitObjectFunction::Reorder { hint: Some(ReorderHint { hint, bits }) } => {
                    [hint, bits].into_iter().for_each(operand);
                }
                HitObjectFunction::Reorder { hint: None } | HitObjectFunction::RecordEmpty => {}
            }
        }
        S::SubgroupBallot { result, predicate } => {
            predicate.iter_mut().for_each(operand);
            produces = Some(result);
        }
        S::SubgroupGather { mode, argument, result } => {
            operand(argument);
            match mode {
                GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => {}
                GatherMode::Broadcast(lane)
                | GatherMode::Shuffle(lane)
                | GatherMode::ShuffleDown(lane)
                | GatherMode::ShuffleUp(lane)
                | GatherMode::ShuffleXor(lane)
                | GatherMode::QuadBroadcast(lane) => operand(lane),
            }
            produces = Some(result);
        }
        S::WorkGroupUniformLoad { pointer: argument, result }
        | S::SubgroupCollectiveOperation { op: _, collective_op: _, argument, result }
        | S::SubgroupBallotFindBit { order: _, argument, result } => {
            operand(argument);
            produces = Some(result);
        }
        S::CooperativeStore { target, data: CooperativeData { pointer, stride, row_major: _ } } => {
            [target, pointer, stride].into_iter().for_each(operand);
        }
        S::DebugPrintf { format: _, arguments } => arguments.iter_mut().for_each(operand),
    }
    if let Some(result) = produces {
        visit(Reference::Result(result));
    }
}

fn compared_value(function: &mut AtomicFunction) -> Option<&mut Value> {
    use AtomicFunction as A;
    match function {
        A::Exchange { compare } => compare.as_mut(),
        A::Add | A::Subtract | A::And | A::ExclusiveOr | A::InclusiveOr | A::Min | A::Max => None,
    }
}

/// Visits the operands of an expression that is not to be changed.
pub fn operands(of: &E, mut visit: impl FnMut(Value)) {
    expression(&mut of.clone(), |reference| {
        if let Reference::Operand(operand) = reference {
            visit(*operand);
        }
    });
}

/// For each expression, by its index: whether it `is_source`, or is computed from one that is.
///
/// `is_source` also gets the answers for the expressions before it.
pub fn derived(arena: &Arena<E>, is_source: impl Fn(&E, &[bool]) -> bool) -> Vec<bool> {
    let mut derived = Vec::with_capacity(arena.len());
    for (_, expression) in arena.iter() {
        let mut own = is_source(expression, &derived);
        operands(expression, |operand| own |= derived[operand.index()]);
        derived.push(own);
    }
    derived
}

/// Every statement that holds no block.
macro_rules! simple_statement {
    () => {
        S::Emit(_)
            | S::Break
            | S::Continue
            | S::Return { .. }
            | S::Kill
            | S::ControlBarrier(_)
            | S::MemoryBarrier(_)
            | S::Store { .. }
            | S::ImageStore { .. }
            | S::Atomic { .. }
            | S::ImageAtomic { .. }
            | S::WorkGroupUniformLoad { .. }
            | S::Call { .. }
            | S::RayQuery { .. }
            | S::RayPipelineFunction(_)
            | S::HitObject { .. }
            | S::SubgroupBallot { .. }
            | S::SubgroupGather { .. }
            | S::SubgroupCollectiveOperation { .. }
            | S::SubgroupBallotFindBit { .. }
            | S::CooperativeStore { .. }
            | S::DebugPrintf { .. }
    };
}

/// Whether `statement` holds any block. Most do not, and this check is cheaper than [`blocks`].
pub fn has_blocks(statement: &S) -> bool {
    !matches!(statement, simple_statement!())
}

/// The blocks directly inside `statement`, in source order.
pub fn blocks(statement: &S) -> impl DoubleEndedIterator<Item = &Block> {
    let (own, cases) = match statement {
        S::Block(block) => ([Some(block), None], &[][..]),
        S::If { condition: _, accept: first, reject: second }
        | S::Loop { body: first, continuing: second, break_if: _ } => {
            ([Some(first), Some(second)], &[][..])
        }
        S::Switch { selector: _, cases } => ([None, None], &cases[..]),
        simple_statement!() => ([None, None], &[][..]),
    };
    own.into_iter().flatten().chain(cases.iter().map(|case| &case.body))
}

/// Like [`blocks`], for changing them.
pub fn blocks_mut(statement: &mut S) -> impl DoubleEndedIterator<Item = &mut Block> {
    let (own, cases) = match statement {
        S::Block(block) => ([Some(block), None], &mut [][..]),
        S::If { condition: _, accept: first, reject: second }
        | S::Loop { body: first, continuing: second, break_if: _ } => {
            ([Some(first), Some(second)], &mut [][..])
        }
        S::Switch { selector: _, cases } => ([None, None], &mut cases[..]),
        simple_statement!() => ([None, None], &mut [][..]),
    };
    own.into_iter().flatten().chain(cases.iter_mut().map(|case| &mut case.body))
}

/// Every statement in `body`, nested ones too, in source order.
pub fn statements(body: &[S]) -> impl Iterator<Item = &S> {
    let mut current = body.iter();
    let mut waiting = Vec::new();
    std::iter::from_fn(move || {
        loop {
            let Some(statement) = current.next() else {
                current = waiting.pop()?;
                continue;
            };
            if has_blocks(statement) {
                for block in blocks(statement).rev().filter(|block| !block.is_empty()) {
                    waiting.push(std::mem::replace(&mut current, block.iter()));
                }
            }
            return Some(statement);
        }
    })
}

/// Visits every statement in `body`, nested ones too, in no particular order.
pub fn statements_mut(body: &mut Block, mut visit: impl FnMut(&mut S)) {
    let mut waiting = Vec::new();
    let mut next = Some(body);
    while let Some(block) = next {
        for statement in block.iter_mut() {
            visit(statement);
            if has_blocks(statement) {
                blocks_mut(statement).for_each(|block| waiting.push(block));
            }
        }
        next = waiting.pop();
    }
}

/// Visits every handle in `function`: in its signature, variables, expressions and statements.
pub fn function(function: &mut naga::Function, mut visit: impl FnMut(Reference<'_>)) {
    let naga::Function {
        name: _,
        arguments,
        result,
        local_variables,
        expressions,
        named_expressions: _,
        body,
        diagnostic_filter_leaf: _,
    } = function;
    for argument in arguments {
        visit(Reference::Type(&mut argument.ty));
    }
    if let Some(result) = result {
        visit(Reference::Type(&mut result.ty));
    }
    for (_, naga::LocalVariable { name: _, ty, init }) in local_variables.iter_mut() {
        visit(Reference::Type(ty));
        init.iter_mut().for_each(|init| visit(Reference::Operand(init)));
    }
    for (_, each) in expressions.iter_mut() {
        expression(each, &mut visit);
    }
    statements_mut(body, |each| statement(each, &mut visit));
}

/// The span of a statement, in any function of `module`, for which `is_wanted` holds.
pub fn find_statement(
    module: &naga::Module,
    is_wanted: impl Fn(&naga::Function, &S) -> bool,
) -> Option<naga::Span> {
    super::functions(module).find_map(|(_, function)| {
        let nested = statements(&function.body).flat_map(blocks);
        let mut all = std::iter::once(&function.body).chain(nested).flat_map(Block::span_iter);
        all.find(|(statement, _)| is_wanted(function, statement)).map(|(_, span)| *span)
    })
}
