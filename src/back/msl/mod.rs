//! The Metal Shading Language.

pub(super) mod fixes;
mod interface;
mod slots;
mod support;
mod writer;

use std::collections::BTreeMap;

use naga::{Binding, BuiltIn, Module, ShaderStage, back::msl, valid::ModuleInfo};

pub use slots::{MslSlots, VertexBufferSizes};

use super::{Backend, Lengths, Platform, PointSize, StorageLayers, Traits, WriterChecks};
use crate::{Error, ErrorKind, Result, reflection::StageReflection};

/// How to write MSL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MslTarget {
    /// The version of MSL, from 2.0 on. By default 2.4, or a later one if the shader needs that. The reflection
    /// tells which.
    pub version: Option<(u8, u8)>,
    /// Each stage's slots. A stage that is not listed gets the lowest ones, in the order of its
    /// groups and bindings, which leaves the highest buffer slots for fixed-function vertex fetch.
    pub slots: BTreeMap<ShaderStage, MslSlots>,
    /// The `[[buffer(n)]]` of the runtime parameters, which hold the sizes of buffers, in every
    /// stage. By default the lowest free one.
    pub sizes_slot: Option<u8>,
    /// Puts each group's resources in an argument buffer. By default each takes a slot of its own.
    pub argument_buffers: Option<ArgumentBuffers>,
    /// Reads subpass input *n* from `[[color(n)]]`. By default it is a texture.
    pub framebuffer_fetch: bool,
    /// Leaves the overrides that are given no value open, as function constants.
    pub function_constants: bool,
    /// What the writer checks.
    pub checks: WriterChecks,
}

/// The address space of argument buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub enum ArgumentBuffers {
    /// `constant`
    Constant,
    /// `device`, which Metal needs once an argument buffer has many members.
    Device,
}

impl Backend for MslTarget {
    type Code = String;

    fn traits(&self) -> Traits<'_> {
        let sizes = self
            .slots
            .get(&ShaderStage::Vertex)
            .and_then(|slots| slots.vertex_buffer_sizes.as_ref());
        Traits {
            name: "Metal",
            capabilities: msl::supported_capabilities() | support::REFUSED_HERE,
            point_size: PointSize::Required,
            storage_layers: StorageLayers::Guarded,
            checks: self.checks,
            platform: Platform::PossiblyMetal,
            lengths: Lengths::Parameters {
                separate_vertex_sizes: sizes.map(|sizes| &sizes.buffers[..]),
            },
        }
    }

    fn needs_wrapper(&self, module: &Module) -> bool {
        interface::needs_wrapper(module)
    }

    fn prepare(&self, module: &mut Module) -> Result<()> {
        fixes::before_validation(module)
    }

    fn write(
        &self,
        mut module: Module,
        info: &ModuleInfo,
        stage: &mut StageReflection,
    ) -> Result<String> {
        let version = support::language_version(&module, info, stage, self.version)?;
        fixes::before_writing(&mut module, info, version);
        let resources =
            slots::assign(&module, stage, self.slots.get(&stage.stage), self.sizes_slot)?;
        let options = msl::Options {
            lang_version: version,
            per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
            fake_missing_bindings: false,
            ..self.checks.msl_options()
        };
        // Without this flag the writer drops a point size, and with it the writer adds one.
        let has_point_size =
            stage.outputs.iter().any(|each| each.binding == Binding::BuiltIn(BuiltIn::PointSize));
        let pipeline_options = msl::PipelineOptions {
            allow_and_force_point_size: has_point_size,
            ..Default::default()
        };

        let (code, written) = writer::write(&module, info, &options, &pipeline_options)?;
        for name in written.entry_point_names {
            stage.entry_point =
                name.map_err(|cause| Error::from_cause(ErrorKind::Binding, &cause))?;
        }
        stage.language_version = Some(version);
        Ok(code)
    }
}
