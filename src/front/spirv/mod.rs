//! Reads SPIR-V, by running naga's SPIR-V reader with workarounds before and after it.
//!
//! The reader rejects much of what glslang, DXC and Slang emit, and silently miscompiles some of
//! it. So the binary is first rewritten into the subset of SPIR-V that the reader gets right. IR
//! that no SPIR-V can make it produce is patched in afterwards. Each module here works around one
//! problem, and its documentation says what naga does.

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
mod errors;
mod features;
mod interface;
mod interpolate_at;
mod pointers;
mod primitive;
mod ray_queries;
mod reader;
mod reader_checks;
mod resource_arguments;
pub(crate) mod specialization;
mod textures;
mod workgroup_atomics;
mod workgroup_initializers;

use std::panic::UnwindSafe;

use naga::{
    PredeclaredType,
    compact::{KeepUnused, compact},
};

use self::{
    binary::{Assembled, Binary, Id},
    constants::lengths::Evaluator,
    interface::Stage,
    reader::{Handles, contain_panics},
};
pub(crate) use self::{
    primitive::PrimitiveEntryPoint,
    specialization::{Specialization, Specializer},
};
use super::Read;
use crate::{
    Result,
    limits::stack::with_stack,
    passes::demotion::suppress_when,
    reflection::{InputAttachment, MovedBinding, SplitSampler},
};

/// Reads a module of either byte order, with its arrays and workgroups sized by `values`.
///
/// If `validate` finds the result invalid, its error is restated in terms of the SPIR-V.
pub(crate) fn read<T>(
    bytes: &[u8],
    values: &Specialization,
    validate: impl FnOnce(Read) -> Result<T> + UnwindSafe,
) -> Result<(T, Option<Specializer>)> {
    contain_panics(|| {
        let mut evaluator = Evaluator::new(values);
        let rewritten = rewrite(&mut Binary::parse(bytes)?, &mut evaluator)?;
        // A loop's header is two blocks deep in the IR.
        let (read, handles) = with_stack(2 * rewritten.depth, || finish(rewritten))?;
        let specializer = Specializer::new(&read.module, bytes, evaluator.consulted);
        let valid = validate(read).map_err(|error| handles.explain_validation(error))?;
        Ok((valid, specializer))
    })
}

/// What naga's reader is given, and what is left to do after it.
struct Rewritten {
    assembled: Assembled,
    /// The deepest nesting of control flow.
    depth: usize,
    stages: Vec<Stage>,
    primitive_stages: primitive::Pending,
    predeclared_types: Vec<PredeclaredType>,
    demoted: Option<Id>,
    split_samplers: Vec<SplitSampler>,
    moved_bindings: Vec<MovedBinding>,
    input_attachments: Vec<InputAttachment>,
    placeholders: constants::placeholders::Placeholders,
    textures: textures::Pending,
    ray_queries: ray_queries::StandIns,
    binding_arrays: buffers::BindingArrays,
}

fn rewrite(binary: &mut Binary, evaluator: &mut Evaluator) -> Result<Rewritten> {
    interface::check_stages(binary)?;
    interface::name_functions(binary)?;
    binary.drop_unused_functions()?;

    // Sizes come first: until then, not every array type can be looked at.
    constants::lengths::fix(binary, evaluator)?;
    let mut stages = interface::stages(binary, evaluator)?;
    let mut primitive_stages = primitive::Pending::find(binary)?;
    let overrides = constants::overrides::choose(binary, evaluator)?;
    let ray_queries = ray_queries::fix(binary)?;
    features::check_used(binary)?;

    // The rest needs each value defined before its uses, and each pointer made from its variable.
    let depth = control_flow::fix(binary)?;
    workgroup_initializers::fix(binary)?;
    constants::computed::fix(binary)?;
    resource_arguments::fix(binary)?;

    let predeclared_types = arithmetic::decomposed_floats::fix(binary)?;
    let demoted = demotion::fix(binary, &mut stages)?;
    let mut interpolation = interpolate_at::Variables::default();
    interpolation.lower_sample_position(binary)?;
    let moved_bindings = aliases::classes::separate(binary)?;
    let input_attachments = textures::subpass::fix(binary)?;
    arithmetic::ballots::fix(binary)?;
    interface::connect(binary, &mut stages)?;
    primitive_stages.connect(binary)?;
    interpolation.lower_interpolation(binary, &mut stages)?;
    interpolation.add_inputs(binary, &mut stages)?;
    let (split_samplers, textures) = textures::fix(binary)?;
    let binding_arrays = buffers::fix(binary)?;
    workgroup_atomics::fix(binary)?;
    atomic_operands::fix(binary)?;
    barriers::fix(binary)?;
    // Last, so that the earlier steps may emit any arithmetic.
    arithmetic::fix(binary)?;
    reader_checks::check(binary)?;
    let placeholders = constants::placeholders::fix(binary)?;

    let variables = stages.iter().flat_map(Stage::variables).chain(primitive_stages.variables());
    let roots = overrides
        .into_iter()
        .chain(variables)
        .chain(textures.globals())
        .chain(binding_arrays.variables());
    let assembled = binary.assemble(roots)?;
    Ok(Rewritten {
        assembled,
        depth,
        stages,
        primitive_stages,
        predeclared_types,
        demoted,
        split_samplers,
        moved_bindings,
        input_attachments,
        placeholders,
        textures,
        ray_queries,
        binding_arrays,
    })
}

fn finish(rewritten: Rewritten) -> Result<(Read, Handles)> {
    let (mut module, handles) = reader::read(rewritten.assembled)?;
    rewritten.placeholders.finish(&mut module, &handles)?;
    for ty in rewritten.predeclared_types {
        module.generate_predeclared_type(ty);
    }
    control_flow::close_cases(&mut module);
    rewritten.textures.finish(&mut module, &handles)?;
    rewritten.ray_queries.finish(&mut module, &handles);
    rewritten.binding_arrays.finish(&mut module, &handles)?;
    compare_exchange::fix(&mut module);
    if let Some(flag) = rewritten.demoted {
        suppress_when(&mut module, handles.global(flag)?);
    }
    for stage in &rewritten.stages {
        interface::add_entry_point(&mut module, stage, &handles)?;
    }
    let primitive_entry_points = rewritten.primitive_stages.finish(&handles)?;
    // Drops the types that were replaced, which need not be valid. Variables and functions keep
    // their handles.
    compact(&mut module, KeepUnused::Yes);
    let Rewritten { split_samplers, moved_bindings, input_attachments, .. } = rewritten;
    Ok((
        Read { module, split_samplers, moved_bindings, input_attachments, primitive_entry_points },
        handles,
    ))
}
