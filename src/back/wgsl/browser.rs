//! Where browsers and wgpu accept different WGSL.

use naga::{
    Binding, BuiltIn, Function, Module, Statement,
    valid::{Capabilities, ValidationFlags, Validator},
};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, Builder, Rules, Value, walk},
    reflection::StageReflection,
};

/// What standard WGSL has, with its optional extensions.
const STANDARD: Capabilities = Capabilities::CLIP_DISTANCES
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::DUAL_SOURCE_BLENDING)
    .union(Capabilities::IMMEDIATES)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::MULTISAMPLED_SHADING)
    .union(Capabilities::PRIMITIVE_INDEX)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS)
    .union(Capabilities::SUBGROUP)
    .union(Capabilities::TEXTURE_EXTERNAL);

/// Refuses a module that needs one of wgpu's own extensions. An invalid module is not judged here.
pub(super) fn refuse_wgpu_extensions(module: &Module) -> Result<()> {
    match Validator::new(ValidationFlags::all(), STANDARD).validate(module) {
        Err(cause) if ir::validate(module).is_ok() => {
            let message = "the shader uses an extension of wgpu that browsers do not have";
            Err(Error::new(ErrorKind::Unsupported, message).caused_by(&cause))
        }
        _ => Ok(()),
    }
}

/// Adds `enable subgroups;`, which browsers demand and naga cannot parse.
///
/// Browsers also refuse a subgroup operation that they cannot prove to be in uniform control flow.
/// naga has no such rule, and drops the shader's own diagnostic filters, so the rule is turned off.
pub(super) fn enable_subgroups(code: &mut String, module: &Module, stage: &StageReflection) {
    use BuiltIn::{NumSubgroups, SubgroupId, SubgroupInvocationId, SubgroupSize};
    let mut statements = ir::functions(module).flat_map(|(_, each)| walk::statements(&each.body));
    let has_operation = statements.any(|statement| {
        matches!(
            statement,
            Statement::SubgroupBallot { .. }
                | Statement::SubgroupCollectiveOperation { .. }
                | Statement::SubgroupGather { .. }
        )
    });
    let has_builtin = stage.inputs.iter().any(|input| {
        matches!(
            input.binding,
            Binding::BuiltIn(NumSubgroups | SubgroupId | SubgroupInvocationId | SubgroupSize)
        )
    });
    if has_operation {
        code.insert_str(0, "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n\n");
    } else if has_builtin {
        code.insert_str(0, "enable subgroups;\n\n");
    }
}

/// Makes `subgroupBallot()`, which only naga accepts, a `subgroupBallot(true)`.
pub(super) fn add_ballot_predicates(module: &mut Module) {
    let applies = |_: &Module, function: &Function| {
        walk::statements(&function.body)
            .any(|each| matches!(each, Statement::SubgroupBallot { predicate: None, .. }))
    };
    ir::rewrite_where(module, applies, &mut AddPredicate);
}

struct AddPredicate;

impl Rules for AddPredicate {
    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        if let Statement::SubgroupBallot { predicate: predicate @ None, .. } = &mut statement {
            *predicate = Some(b.value(true));
        }
        b.push(statement);
        None
    }
}
