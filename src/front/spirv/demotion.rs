//! Helper invocations and `OpTerminateInvocation`, which naga's reader lacks.
//!
//! A demoted fragment runs on, so that its neighbours keep their derivatives. naga only has the
//! `discard` that ends an invocation, so demoting raises a flag. That switches the fragment's
//! writes off, and the wrapper discards at its end.

use rspirv::spirv::{BuiltIn, Op, StorageClass};

use super::{
    binary::{Binary, Code, Edit, Id, Numeric},
    interface::Stage,
};
use crate::{Result, intrinsics::Intrinsic};

/// Returns the flag, if anything demotes.
pub(super) fn fix(binary: &mut Binary, stages: &mut [Stage]) -> Result<Option<Id>> {
    let flag = demote(binary, stages)?;
    binary.compute_builtin(BuiltIn::HelperInvocation, |code| is_helper(code, flag))?;
    binary.rewrite(|code, instruction| match instruction.op {
        Op::IsHelperInvocationEXT => is_helper(code, flag).map(Edit::Becomes),
        _ => Ok(Edit::Keep),
    })?;
    Ok(flag)
}

fn is_helper(code: &mut Code, flag: Option<Id>) -> Result<Id> {
    let boolean = code.numeric_type(Numeric::BOOL);
    let from_the_start = code.intrinsic(Intrinsic::IsHelperInvocation, boolean, &[], &[])?;
    let Some(flag) = flag else { return Ok(from_the_start) };
    let is_demoted = code.load(flag, &[])?;
    Ok(code.op(Op::LogicalOr, boolean, &[from_the_start, is_demoted]))
}

fn demote(binary: &mut Binary, stages: &mut [Stage]) -> Result<Option<Id>> {
    for block in binary.functions.values_mut().flat_map(|function| &mut function.blocks) {
        if block.exit.op == Op::TerminateInvocation {
            block.exit.op = Op::Kill;
        }
    }

    let demotes = |binary: &Binary, function: &Id| {
        let mut instructions =
            binary.functions.get(function).into_iter().flat_map(|each| each.instructions());
        instructions.any(|instruction| instruction.op == Op::DemoteToHelperInvocation)
    };
    if !binary.functions.keys().any(|function| demotes(binary, function)) {
        return Ok(None);
    }
    let boolean = binary.numeric_type(Numeric::BOOL);
    let flag = binary.declare_variable("demoted".to_owned(), StorageClass::Private, boolean);
    for stage in stages {
        let functions = binary.reachable([stage.function])?;
        stage.demoted = functions.iter().any(|function| demotes(binary, function)).then_some(flag);
    }
    binary.rewrite(|code, instruction| {
        if instruction.op != Op::DemoteToHelperInvocation {
            return Ok(Edit::Keep);
        }
        let raised = code.boolean(true);
        code.store(flag, &[], raised).map(|()| Edit::Remove)
    })?;
    Ok(Some(flag))
}
