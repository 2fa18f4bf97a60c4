//! Which version of SPIR-V a module is written in.

use naga::{Binding, BuiltIn, Expression, Function, Module, ShaderStage, Span, TypeInner};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, walk},
};

/// Major and minor.
pub(super) type Version = (u8, u8);

const OLDEST: Version = (1, 0);
const DEFAULT: Version = (1, 3);
const NEWEST: Version = (1, 6);

/// Something in a shader that older versions lack.
struct Need {
    version: Version,
    what: String,
    span: Span,
}

/// The version that is `wanted` if the module can be written in it, or else the default.
pub(super) fn choose(module: &Module, wanted: Option<Version>) -> Result<Version> {
    let Some(wanted @ (major, minor)) = wanted else {
        return Ok(needs_1_4(module).map_or(DEFAULT, |need| need.version));
    };
    if !(OLDEST..=NEWEST).contains(&wanted) {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("there is no SPIR-V {major}.{minor}"),
        )
        .note("the versions are 1.0 to 1.6"));
    }
    let need = needs_1_4(module).or_else(|| if wanted < (1, 3) { needs_1_3(module) } else { None });
    match need {
        Some(Need { version, what, span }) if version > wanted => {
            let message =
                format!("{what} needs SPIR-V {}.{}, not {major}.{minor}", version.0, version.1);
            Err(Error::new(ErrorKind::Unsupported, message)
                .label(span, "used here")
                .note("ask for a later version, or for none"))
        }
        _ => Ok(wanted),
    }
}

fn needs_1_4(module: &Module) -> Option<Need> {
    let need = |what: &str, span| Some(Need { version: (1, 4), what: what.to_owned(), span });
    for entry_point in &module.entry_points {
        let stage = entry_point.stage;
        if !matches!(stage, ShaderStage::Vertex | ShaderStage::Fragment | ShaderStage::Compute) {
            let first = entry_point.function.body.span_iter().next();
            let span = first.map_or(Span::UNDEFINED, |(_, span)| *span);
            return need(&format!("a {} stage", ir::stage_name(stage)), span);
        }
    }
    if module.uses_mesh_shaders() {
        let is_per_primitive =
            |binding: &Binding| matches!(binding, Binding::Location { per_primitive: true, .. });
        return need("an input per primitive", input(module, is_per_primitive).unwrap_or_default());
    }
    let traces = |ty: &TypeInner| {
        matches!(ty, TypeInner::AccelerationStructure { .. } | TypeInner::RayQuery { .. })
    };
    need("a ray query", value_of_type(module, traces)?)
}

fn needs_1_3(module: &Module) -> Option<Need> {
    use naga::{Barrier, Statement as S};
    let need = |what: &str, span| Need { version: (1, 3), what: what.to_owned(), span };
    let is_subgroup_builtin = |binding: &Binding| {
        use BuiltIn::{NumSubgroups, SubgroupId, SubgroupInvocationId, SubgroupSize};
        matches!(
            binding,
            Binding::BuiltIn(NumSubgroups | SubgroupId | SubgroupInvocationId | SubgroupSize)
        )
    };
    let operation = walk::find_statement(module, |_, statement| match statement {
        S::ControlBarrier(barrier) | S::MemoryBarrier(barrier) => {
            barrier.contains(Barrier::SUB_GROUP)
        }
        S::SubgroupBallot { .. }
        | S::SubgroupBallotFindBit { .. }
        | S::SubgroupCollectiveOperation { .. }
        | S::SubgroupGather { .. } => true,
        _ => false,
    });
    let matrix = || value_of_type(module, |ty| matches!(ty, TypeInner::CooperativeMatrix { .. }));
    (operation.map(|span| need("a subgroup operation", span)))
        .or_else(|| Some(need("a subgroup builtin", input(module, is_subgroup_builtin)?)))
        .or_else(|| Some(need("a cooperative matrix", matrix()?)))
}

/// Where the first input of that kind is declared.
fn input(module: &Module, is_wanted: impl Fn(&Binding) -> bool) -> Option<Span> {
    let function = &module.entry_points.first()?.function;
    let holds = |index: u32| {
        let argument = &function.arguments[index as usize];
        match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => {
                members.iter().flat_map(|member| &member.binding).any(&is_wanted)
            }
            _ => argument.binding.iter().any(&is_wanted),
        }
    };
    let (value, _) = function.expressions.iter().find(
        |(_, expression)| matches!(**expression, Expression::FunctionArgument(index) if holds(index)),
    )?;
    Some(function.expressions.get_span(value))
}

/// Where a value or variable of such a type is first met, if the module has such a type.
fn value_of_type(module: &Module, is_wanted: impl Fn(&TypeInner) -> bool) -> Option<Span> {
    module.types.iter().find(|(_, ty)| is_wanted(&ty.inner))?;
    let first = ir::functions(module).find_map(|(_, function)| {
        let Function { local_variables: locals, expressions, .. } = function;
        let mut types = ir::TypeCache::default();
        let mut values = expressions.iter().map(|(value, _)| value);
        let local = locals.fetch_if(|each| is_wanted(&module.types[each.ty].inner));
        local.map(|local| locals.get_span(local)).or_else(|| {
            let value =
                values.find(|&it| types.inner(module, function, it).is_some_and(&is_wanted));
            Some(expressions.get_span(value?))
        })
    });
    Some(first.unwrap_or_default())
}
