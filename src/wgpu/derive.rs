//! Deriving a layout from what shaders use, as wgpu does for `layout: None`.

use super::Layout;
use crate::{
    Error, ErrorKind, Pipeline, Reflection, Result,
    back::{Backend, Platform, WriterChecks, naga_ir::NagaTarget},
    kind::Kind,
    passes::{parameters::Placement, robustness::StorageLayers},
    reflection::{Role, Slot},
};

/// More than any device has.
const MAX_GROUPS: u32 = 64;

impl Layout {
    /// One layout for all of `pipelines`, so that they can share bind groups.
    ///
    /// It has each resource that one of them uses, visible to each stage that does.
    pub fn derive<'p, 'a: 'p, K: Kind + 'p>(
        pipelines: impl IntoIterator<Item = &'p Pipeline<'a, K>>,
    ) -> Result<Self> {
        let reflections = pipelines.into_iter().map(|pipeline| {
            let backend = NagaTarget {
                storage_layers: StorageLayers::LeftToWgpu,
                checks: WriterChecks::NONE,
                platform: Platform::Other,
            };
            pipeline.with_stack(|| Ok(pipeline.lower(&backend, backend.traits())?.reflection))
        });
        Self::from_reflections(&reflections.collect::<Result<Vec<_>>>()?)
    }

    /// Like [`derive`](Self::derive), for pipelines that are compiled already. They may be render and
    /// compute pipelines.
    pub fn from_reflections<'r>(
        reflections: impl IntoIterator<Item = &'r Reflection>,
    ) -> Result<Self> {
        let mut layout = Self::default();
        let mut all = Reflection::default();
        for reflection in reflections {
            layout.immediate_size = layout.immediate_size.max(own_immediates(reflection));
            all.stages.extend_from_slice(&reflection.stages);
        }
        for stage in &mut all.stages {
            stage.resources.retain(|resource| resource.role == Role::Shader);
            for resource in &mut stage.resources {
                resource.slot = Slot::Descriptor { set: resource.group, binding: resource.binding };
            }
        }
        for (group, entries) in all.bind_group_layouts()? {
            if group >= MAX_GROUPS {
                let message = format!("a shader uses `@group({group})`, which no device has");
                return Err(Error::new(ErrorKind::Limit, message)
                    .note("the limit is `Limits::max_bind_groups`"));
            }
            layout.groups.resize_with(group as usize, Vec::new);
            layout.groups.push(entries);
        }
        Ok(layout)
    }
}

/// The bytes of immediates before any runtime parameters.
fn own_immediates(reflection: &Reflection) -> u32 {
    match reflection.parameters.as_ref().map(|parameters| parameters.placement) {
        Some(Placement::Immediates { offset }) => offset,
        _ => {
            let sizes = reflection.stages.iter().filter_map(|stage| Some(stage.immediates?.size));
            sizes.max().unwrap_or(0).div_ceil(4).saturating_mul(4)
        }
    }
}
