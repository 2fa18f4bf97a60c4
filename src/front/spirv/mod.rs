//! Reading SPIR-V, with naga's reader and mends around it.
//!
//! The reader refuses much of what glslang, DXC and Slang emit, and gives some of it another
//! meaning without a word. So the binary is first rewritten into the part of SPIR-V that the reader
//! gets right. What no SPIR-V makes it produce is patched into the IR afterwards. Each module here
//! mends one cause, and starts by saying what naga does.

mod arithmetic;
mod atomic_operands;
mod binary;
mod buffers;
mod compare_exchange;
mod constants;
mod control_flow;
mod demotion;
mod features;
mod interface;
mod interpolate_at;
mod pointers;
mod reader;
mod refusal;
mod resource_arguments;
mod sizing;
mod textures;

use naga::compact::{KeepUnused, compact};

use self::{binary::Binary, constants::lengths::Evaluator, reader::Handles};
pub(crate) use self::{
    reader::contain_panics,
    sizing::{Sizing, Specialization},
};
use super::Read;
use crate::{
    Result,
    passes::{Parked, side_effects},
};

/// Reads a module of either byte order, with its arrays and workgroups sized by `values`.
///
/// Call it inside [`contain_panics`].
pub(crate) fn read(bytes: &[u8], values: &Specialization) -> Result<(Read, Option<Sizing>)> {
    let binary = &mut Binary::parse(bytes)?;
    features::check_stages(binary)?;
    interface::name_functions(binary)?;
    binary.drop_unused_functions()?;

    // Sizes come first: until then, not every array type can be looked at.
    let mut evaluator = Evaluator::new(values);
    constants::lengths::fix(binary, &mut evaluator)?;
    let mut stages = interface::stages(binary, &mut evaluator)?;
    let overrides = constants::overrides::choose(binary, &mut evaluator)?;
    features::check_used(binary)?;

    // The rest needs each value defined before its uses, and each pointer made from its variable.
    control_flow::mend(binary)?;
    constants::computed::mend(binary)?;
    resource_arguments::mend(binary)?;

    let predeclared_types = arithmetic::decomposed_floats::mend(binary)?;
    let demoted = demotion::mend(binary, &mut stages)?;
    let mut interpolation = interpolate_at::Variables::default();
    interpolation.mend_sample_position(binary)?;
    interface::connect(binary, &mut stages)?;
    interpolation.mend_interpolation(binary, &mut stages)?;
    let (split_samplers, textures) = textures::mend(binary)?;
    let binding_arrays = buffers::mend(binary)?;
    atomic_operands::mend(binary)?;
    // Last, so that the others may write any arithmetic.
    arithmetic::mend(binary)?;
    features::check_mended(binary)?;

    let variables = stages.iter().flat_map(interface::Stage::variables);
    let roots = overrides
        .into_iter()
        .chain(variables)
        .chain(textures.globals())
        .chain(binding_arrays.variables());
    let (mut module, handles) = reader::read(binary.assemble(roots)?)?;

    for ty in predeclared_types {
        module.generate_predeclared_type(ty);
    }
    control_flow::close_cases(&mut module);
    compare_exchange::mend(&mut module);
    textures.finish(&mut module, &handles)?;
    binding_arrays.finish(&mut module, &handles)?;
    if let Some(flag) = demoted {
        side_effects::suppress_when(&mut module, handles.global(flag)?);
    }
    for stage in &stages {
        interface::add_entry_point(&mut module, stage, &handles)?;
    }
    let mut parked = Parked::default();
    for (purpose, variable) in interpolation.parked() {
        parked.adopt(&mut module, purpose, handles.global(variable)?);
    }
    // Drops the types that were replaced, which need not be valid.
    compact(&mut module, KeepUnused::Yes);
    Ok((Read { module, parked, split_samplers }, Sizing::new(bytes, evaluator.consulted)))
}
