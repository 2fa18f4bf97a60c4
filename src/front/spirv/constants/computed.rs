//! Moves constants that the IR cannot declare into the functions that use them.
//!
//! naga's reader rejects `OpSpecConstantOp` and 16-bit integer constants. Its validator rejects
//! infinities, NaNs, and composites of specialization constants.

use std::collections::HashSet;

use rspirv::spirv::{Decoration, Op};

use crate::{
    Result,
    front::spirv::binary::{Binary, Id, Instruction, Kind, Numeric},
};

pub(in crate::front::spirv) fn fix(binary: &mut Binary) -> Result<()> {
    for constant in binary.globals_of(Op::Constant) {
        replace_literal(binary, &constant)?;
    }

    let mut computed = HashSet::new();
    for id in binary.global_dependencies(binary.globals.clone())? {
        let mut global = binary.definition(id)?.clone();
        let is_composite = matches!(global.op, Op::ConstantComposite | Op::SpecConstantComposite);
        let varies = |part| computed.contains(&part) || binary.has(part, Decoration::SpecId);
        if is_composite && global.ids().any(varies) {
            global.op = Op::CompositeConstruct;
        }
        if !(global.op.is_type() || global.op.is_constant() || global.op == Op::Variable) {
            computed.insert(id);
            binary.define(global);
        }
    }
    store_initializers(binary, &computed)?;
    // The reader keeps each function's values apart, so the copies can share their ids.
    for function in binary.functions.keys().copied().collect::<Vec<_>>() {
        let used = binary.function(function)?.instructions().flat_map(Instruction::ids);
        let needed = binary.global_dependencies(used.filter(|id| computed.contains(id)))?;
        binary.prepend(function, |code| {
            for id in needed.into_iter().filter(|id| computed.contains(id)) {
                let definition = code.definition(id)?.clone();
                code.push(definition);
            }
            Ok(())
        })?;
    }
    binary.globals.retain(|id| !computed.contains(id));
    Ok(())
}

/// Turns a scalar that naga has no literal for into an operation on one that it has.
fn replace_literal(binary: &mut Binary, constant: &Instruction) -> Result<()> {
    // Any other type belongs to a constant that nothing uses.
    let Ok(Numeric { kind, bits, .. }) = binary.numeric(constant.ty) else { return Ok(()) };
    let (op, source) = match (kind, bits, constant.operands.as_slice()) {
        (Kind::Signed, 16, &[value]) => (Op::SConvert, binary.splat(Numeric::INT, value)),
        (Kind::Unsigned, 16, &[value]) => (Op::UConvert, binary.uint(value)),
        (Kind::Float, _, words) if is_finite(bits, words) => return Ok(()),
        (Kind::Float, 32, &[value]) => (Op::Bitcast, binary.uint(value)),
        (Kind::Float, 16, &[value]) => {
            let wide = (value & 0x8000) << 16 | 0x7f80_0000 | (value & 0x3ff) << 13;
            (Op::FConvert, float_from_bits(binary, wide))
        }
        (Kind::Float, 64, &[low, high]) => {
            let is_nan = low != 0 || high & 0xf_ffff != 0;
            let narrow = high & 0x8000_0000 | 0x7f80_0000 | u32::from(is_nan) << 22;
            (Op::FConvert, float_from_bits(binary, narrow))
        }
        _ => return Ok(()),
    };
    binary.define(Instruction::new(op, constant.ty, constant.id, &[source]));
    Ok(())
}

/// Whether the float literal `words`, which is `bits` wide, is neither infinite nor NaN.
pub(super) fn is_finite(bits: u32, words: &[u32]) -> bool {
    let exponent = match bits {
        16 => 0x7c00,
        32 => 0x7f80_0000,
        _ => 0x7ff0_0000,
    };
    words.last().is_none_or(|word| word & exponent != exponent)
}

fn float_from_bits(binary: &mut Binary, bits: u32) -> Id {
    let (ty, bits) = (binary.numeric_type(Numeric::FLOAT), binary.uint(bits));
    binary.declare(Op::Bitcast, ty, &[bits])
}

/// Replaces the initializers that are `computed` or specialized with stores.
fn store_initializers(binary: &mut Binary, computed: &HashSet<Id>) -> Result<()> {
    let varying = binary
        .globals
        .iter()
        .filter(|&&id| computed.contains(&id) || binary.has(id, Decoration::SpecId));
    let varying: HashSet<Id> = varying.copied().collect();
    let take = |variable: &mut Instruction| {
        let has_one = variable.operands.get(1).is_some_and(|value| varying.contains(value));
        has_one.then(|| variable.operands.pop()).flatten().map(|value| (variable.id, value))
    };

    let mut of_globals = Vec::new();
    for mut variable in binary.globals_of(Op::Variable) {
        of_globals.extend(take(&mut variable));
        binary.define(variable);
    }
    let entry_functions = binary.entry_functions();
    for function in binary.functions.keys().copied().collect::<Vec<_>>() {
        let variables = binary.functions.entry(function).or_default().variables.iter_mut();
        let mut stores: Vec<(Id, Id)> = variables.filter_map(take).collect();
        if entry_functions.contains(&function) {
            stores.extend(&of_globals);
        }
        binary.prepend(function, |code| {
            stores.into_iter().try_for_each(|(variable, value)| code.store(variable, &[], value))
        })?;
    }
    Ok(())
}
