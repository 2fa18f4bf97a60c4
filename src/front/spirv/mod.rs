//! Reading SPIR-V, with naga's reader and mends around it.
//!
//! The reader refuses much of what glslang, DXC and Slang emit, and gives some of it another
//! meaning without a word. So the binary is first rewritten into the part of SPIR-V that the reader
//! gets right. What no SPIR-V makes it produce is patched into the IR afterwards. Each module here
//! mends one cause, and starts by saying what naga does.

mod aliases;
mod arithmetic;
mod atomic_operands;
mod barriers;
mod binary;
mod buffers;
mod compare_exchange;
mod constants;
mod control_flow;
mod demotion;
mod features;
mod hazards;
mod interface;
mod interpolate_at;
mod pointers;
mod reader;
mod refusal;
mod resource_arguments;
pub(crate) mod specialization;
mod textures;
mod workgroup_atomics;

use naga::{
    PredeclaredType,
    compact::{KeepUnused, compact},
};

use self::{
    binary::{Assembled, Binary, Id},
    constants::lengths::Evaluator,
    interface::Stage,
    reader::Handles,
};
pub(crate) use self::{
    reader::contain_panics,
    specialization::{Specialization, Specializer},
};
use super::Read;
use crate::{
    Result,
    limits::stack::with_stack,
    passes::demotion::suppress_when,
    reflection::{InputAttachment, SplitSampler},
};

/// Reads a module of either byte order, with its arrays and workgroups sized by `values`.
///
/// Call it inside [`contain_panics`].
pub(crate) fn read(bytes: &[u8], values: &Specialization) -> Result<(Read, Option<Specializer>)> {
    let mut evaluator = Evaluator::new(values);
    let mended = mend(&mut Binary::parse(bytes)?, &mut evaluator)?;
    // A loop's header is two blocks deep in the IR.
    let read = with_stack(2 * mended.depth, || finish(mended))?;
    let specializer = Specializer::new(&read.module, bytes, evaluator.consulted);
    Ok((read, specializer))
}

/// What naga's reader is given, and what is left to do after it.
struct Mended {
    assembled: Assembled,
    /// Of the most deeply nested control flow.
    depth: usize,
    stages: Vec<Stage>,
    predeclared_types: Vec<PredeclaredType>,
    demoted: Option<Id>,
    split_samplers: Vec<SplitSampler>,
    input_attachments: Vec<InputAttachment>,
    placeholders: constants::placeholders::Placeholders,
    textures: textures::Pending,
    binding_arrays: buffers::BindingArrays,
}

fn mend(binary: &mut Binary, evaluator: &mut Evaluator) -> Result<Mended> {
    features::check_stages(binary)?;
    interface::name_functions(binary)?;
    binary.drop_unused_functions()?;

    // Sizes come first: until then, not every array type can be looked at.
    constants::lengths::fix(binary, evaluator)?;
    let mut stages = interface::stages(binary, evaluator)?;
    let overrides = constants::overrides::choose(binary, evaluator)?;
    features::check_used(binary)?;

    // The rest needs each value defined before its uses, and each pointer made from its variable.
    let depth = control_flow::mend(binary)?;
    constants::computed::mend(binary)?;
    resource_arguments::mend(binary)?;

    let predeclared_types = arithmetic::decomposed_floats::mend(binary)?;
    let demoted = demotion::mend(binary, &mut stages)?;
    let mut interpolation = interpolate_at::Variables::default();
    interpolation.mend_sample_position(binary)?;
    let input_attachments = textures::subpass::mend(binary)?;
    interface::connect(binary, &mut stages)?;
    interpolation.mend_interpolation(binary, &mut stages)?;
    interpolation.add_inputs(binary, &mut stages)?;
    let (split_samplers, textures) = textures::mend(binary)?;
    let binding_arrays = buffers::mend(binary)?;
    workgroup_atomics::mend(binary)?;
    atomic_operands::mend(binary)?;
    barriers::mend(binary)?;
    // Last, so that the others may write any arithmetic.
    arithmetic::mend(binary)?;
    hazards::check(binary)?;
    let placeholders = constants::placeholders::mend(binary)?;

    let variables = stages.iter().flat_map(Stage::variables);
    let roots = overrides
        .into_iter()
        .chain(variables)
        .chain(textures.globals())
        .chain(binding_arrays.variables());
    let assembled = binary.assemble(roots)?;
    Ok(Mended {
        assembled,
        depth,
        stages,
        predeclared_types,
        demoted,
        split_samplers,
        input_attachments,
        placeholders,
        textures,
        binding_arrays,
    })
}

fn finish(mended: Mended) -> Result<Read> {
    let (mut module, handles) = reader::read(mended.assembled)?;
    mended.placeholders.finish(&mut module, &handles)?;
    for ty in mended.predeclared_types {
        module.generate_predeclared_type(ty);
    }
    control_flow::close_cases(&mut module);
    mended.textures.finish(&mut module, &handles)?;
    mended.binding_arrays.finish(&mut module, &handles)?;
    compare_exchange::mend(&mut module);
    if let Some(flag) = mended.demoted {
        suppress_when(&mut module, handles.global(flag)?);
    }
    for stage in &mended.stages {
        interface::add_entry_point(&mut module, stage, &handles)?;
    }
    // Drops the types that were replaced, which need not be valid.
    compact(&mut module, KeepUnused::Yes);
    let (split_samplers, input_attachments) = (mended.split_samplers, mended.input_attachments);
    Ok(Read { module, split_samplers, input_attachments })
}
