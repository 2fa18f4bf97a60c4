//! Turns the functions that stand in for intrinsics into placeholders, once naga has read them.

use std::collections::HashMap;

use naga::{Expression, Function, Handle, ImageQuery, Module, Scalar, Statement};

use crate::{
    Result,
    front::spirv::{
        Handles,
        binary::{Binary, Id},
        errors::malformed,
    },
    intrinsics::{self, Effects, Intrinsic},
    ir::{self, Builder, Rules, Value, walk},
};

pub(super) struct StandIns(Vec<(Id, Intrinsic)>);

impl StandIns {
    pub(super) fn of(binary: &Binary) -> Self {
        Self(binary.stand_ins().collect())
    }

    pub(super) fn finish(self, module: &mut Module, handles: &Handles) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let functions = self.0.into_iter().map(|(id, each)| Ok((handles.function(id)?, each)));
        let functions: HashMap<_, _> = functions.collect::<Result<_>>()?;
        let is_call = |statement: &Statement| matches!(statement, Statement::Call { function, .. } if functions.contains_key(function));
        let mut rules = Replace { functions: &functions, is_well_formed: true };
        ir::rewrite_where(module, |_, each| walk::statements(&each.body).any(is_call), &mut rules);
        if !rules.is_well_formed {
            return Err(malformed("an image instruction has operands of the wrong type"));
        }
        Ok(())
    }
}

struct Replace<'a> {
    functions: &'a HashMap<Handle<Function>, Intrinsic>,
    is_well_formed: bool,
}

impl Rules for Replace<'_> {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if let Statement::Call { function, ref arguments, .. } = statement
            && let Some(&intrinsic) = self.functions.get(&function)
        {
            let result = call(b, function, intrinsic, arguments);
            self.is_well_formed &= result.is_some();
            return result;
        }
        b.push(statement);
        None
    }
}

fn call(
    b: &Builder<'_>,
    function: Handle<Function>,
    intrinsic: Intrinsic,
    given: &[Value],
) -> Option<Value> {
    let mut arguments = match given.first() {
        Some(&access) => operands_of(b, intrinsic, access)?,
        None => Vec::new(),
    };
    let texel = arguments.clone();
    arguments.extend(given.iter().skip(1));

    let parameters = arguments.iter().map(|&value| intrinsics::parameter(b, value));
    let parameters = parameters.collect::<Option<_>>()?;
    let ty = b.with_module(|module| {
        module.functions[function] = intrinsics::define(module, intrinsic, parameters)?;
        Some(module.functions[function].result.as_ref()?.ty)
    })?;
    let (Effects::Writes, &[image, coordinate, ref layer @ ..]) = (intrinsic.effects(), &texel[..])
    else {
        return b.call(function, arguments);
    };

    let is_below = |value, query| b.all(b.less(b.to_u32(value), b.query(image, query)));
    let in_plane = is_below(coordinate, ImageQuery::Size { level: None });
    let in_layers = layer.iter().map(|&layer| is_below(layer, ImageQuery::NumLayers));
    let has_texel = in_layers.fold(in_plane, |all, each| b.both(all, each));
    let previous = b.local("previous", ty);
    b.if_else(
        has_texel,
        || b.call(function, arguments).into_iter().for_each(|found| b.store(previous, found)),
        || b.store(previous, b.zero(ty)),
    );
    Some(b.load(previous))
}

/// The arguments that `intrinsic` takes from the plain read or sample `access`.
fn operands_of(b: &Builder<'_>, intrinsic: Intrinsic, access: Value) -> Option<Vec<Value>> {
    let signed = |value| b.convert(value, Scalar::I32);
    match b.inspect(|_, function| function.expressions[access].clone()) {
        Expression::Splat { value, .. } => operands_of(b, intrinsic, value),
        Expression::ImageLoad { image, coordinate, array_index, .. } => {
            Some([image, signed(coordinate)].into_iter().chain(array_index.map(signed)).collect())
        }
        Expression::ImageSample { image, sampler, coordinate, array_index, depth_ref, .. } => {
            let mut operands = vec![image, sampler, coordinate];
            if intrinsic != Intrinsic::QueryLevel {
                operands.extend(array_index.into_iter().chain(depth_ref));
            }
            Some(operands)
        }
        _ => None,
    }
}
