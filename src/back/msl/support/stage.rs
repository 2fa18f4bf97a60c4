//! What a stage, its inputs and its outputs need of Metal.

use naga::{
    AddressSpace, Binding, BuiltIn, Interpolation, MeshOutputTopology, MeshStageInfo, Module,
    ShaderStage, Span, TypeInner,
};

use super::{COLOR_ATTACHMENTS, Language, Need, RAY_PIPELINES};
use crate::{
    Place, Result, ir,
    passes::entry_point_io::Interface,
    reflection::{StageReflection, Varying},
    stage::{Port, has_interface},
};

const VERTEX_ATTRIBUTES: u32 = 31;
const THREADGROUP_SLOTS: usize = 31;

#[derive(Clone, Copy)]
enum Side {
    Input,
    Output,
}

pub(super) fn check(
    module: &Module,
    stage: &StageReflection,
    language: &mut Language,
) -> Result<()> {
    let entry_point = &module.entry_points[0];
    language.meet(need_of_stage(stage), || {
        // An entry point has no span of its own, and a wrapper's statements have none.
        let bodies = ir::functions(module).rev().map(|(_, function)| &function.body);
        let mut spans = bodies.flat_map(|body| body.span_iter().map(|(_, span)| *span));
        spans.find(Span::is_defined).unwrap_or_default()
    })?;

    if let Some(mesh) = &entry_point.mesh_info {
        let place = || module.global_variables.get_span(mesh.output_variable);
        language.meet(need_of_mesh(module, mesh), place)?;
    }

    for (side, varyings) in [(Side::Input, &stage.inputs), (Side::Output, &stage.outputs)] {
        for varying in varyings {
            language.meet(need_of_varying(stage.stage, side, varying), || {
                let leaves = Interface::of(module, entry_point).map(|interface| match side {
                    Side::Input => interface.inputs,
                    Side::Output => interface.outputs,
                });
                let mut leaves = leaves.into_iter().flatten();
                let leaf = leaves.find(|leaf| leaf.binding == varying.binding);
                leaf.map_or_else(Place::default, |leaf| leaf.place())
            })?;
        }
    }

    if stage.metal.as_ref().is_some_and(|metal| !metal.color_inputs.is_empty()) {
        language.meet(Some(Need::Since("framebuffer fetch", (2, 3))), Span::default)?;
    }
    if has_interface(stage.stage) {
        return Ok(());
    }
    // naga's own entry points take each workgroup variable as a parameter.
    let globals = &module.global_variables;
    let mut workgroup = globals.iter().filter(|(_, each)| each.space == AddressSpace::WorkGroup);
    workgroup.nth(THREADGROUP_SLOTS).map_or(Ok(()), |(first_too_many, _)| {
        let need = Need::Never(
            "a 32nd workgroup variable of a task or mesh stage",
            "put some of them in one struct",
        );
        language.meet(Some(need), || globals.get_span(first_too_many))
    })
}

fn need_of_stage(stage: &StageReflection) -> Option<Need> {
    let invocations = stage.workgroup_size.into_iter().flatten().try_fold(1, u32::checked_mul);
    match stage.stage {
        _ if invocations.is_none() => Some(Need::Never(
            "a workgroup of this size",
            "Metal runs at most 1024 invocations in one",
        )),
        ShaderStage::Vertex | ShaderStage::Fragment | ShaderStage::Compute => None,
        ShaderStage::Task | ShaderStage::Mesh => Some(Need::Since("a task or mesh stage", (3, 0))),
        ShaderStage::RayGeneration
        | ShaderStage::AnyHit
        | ShaderStage::ClosestHit
        | ShaderStage::Miss => Some(RAY_PIPELINES),
    }
}

/// The writer's copy of a mesh's vertices gives points no size, and cannot copy an array.
fn need_of_mesh(module: &Module, mesh: &MeshStageInfo) -> Option<Need> {
    let TypeInner::Struct { members, .. } = &module.types[mesh.vertex_output_type].inner else {
        return None;
    };
    let has = |builtin| members.iter().any(|each| each.binding == Some(Binding::BuiltIn(builtin)));
    if mesh.topology == MeshOutputTopology::Points || has(BuiltIn::PointSize) {
        Some(Need::Never("a mesh of points", "draw points from a vertex stage"))
    } else {
        has(BuiltIn::ClipDistances)
            .then_some(Need::Never("a mesh with clip distances", "discard in the fragment stage"))
    }
}

fn need_of_varying(stage: ShaderStage, side: Side, varying: &Varying) -> Option<Need> {
    let (location, interpolation) = match varying.binding {
        Binding::BuiltIn(builtin) => return need_of_builtin(stage, builtin),
        Binding::Location { location, interpolation, .. } => (location, interpolation),
    };
    Some(match (stage, side) {
        _ if matches!(Port::of(&varying.binding), Port::Extra(_)) => return None,
        _ if varying.ty.scalar.width == 8 => {
            Need::Never("a 64-bit input or output", "pass it as 32-bit values")
        }
        (ShaderStage::Vertex, Side::Input) if location >= VERTEX_ATTRIBUTES => {
            Need::Never("a vertex input above location 30", "use a lower location, or pull it")
        }
        (ShaderStage::Fragment, Side::Output) if location >= COLOR_ATTACHMENTS => {
            Need::Never("a fragment output above location 7", "Metal has 8 color attachments")
        }
        _ if interpolation == Some(Interpolation::PerVertex) => {
            Need::Since("a per-vertex input", (4, 0))
        }
        _ => return None,
    })
}

fn need_of_builtin(stage: ShaderStage, builtin: BuiltIn) -> Option<Need> {
    Some(match builtin {
        BuiltIn::Position { invariant: true } => Need::Since("`@invariant`", (2, 1)),
        BuiltIn::ViewIndex => Need::Since("`view_index`", (2, 2)),
        BuiltIn::PrimitiveIndex => Need::Since("`primitive_index`", (2, 3)),
        BuiltIn::Barycentric { .. } => Need::Since("`barycentric`", (2, 3)),
        BuiltIn::DrawIndex => Need::Never("`draw_index`", "pass the index in the immediates"),
        BuiltIn::SubgroupSize | BuiltIn::SubgroupInvocationId => match stage {
            ShaderStage::Fragment => Need::Since("a subgroup of fragments", (2, 2)),
            _ => return None,
        },
        _ => return None,
    })
}
