//! The Metal Shading Language.

mod argument_buffers;
mod entry_point;
pub(super) mod fixes;
mod framebuffer_fetch;
mod function_constants;
mod requirements;
mod slots;
mod support;
mod texture_access;
mod writer;

use std::collections::BTreeMap;

use naga::{
    Module, ResourceBinding, Scalar, ShaderStage, TypeInner,
    back::msl,
    valid::{ModuleInfo, ValidationFlags, Validator},
};

pub use slots::{MslSlots, VertexBufferSizes};

use super::{
    Backend, Lengths, Platform, PointSize, SamplePositions, StorageLayers, Traits, WriterChecks,
};
use crate::{
    Error, ErrorKind, Reflection, Result, intrinsics, ir::types, limits,
    reflection::StageReflection, stage::has_interface,
};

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
    /// The `[[buffer(n)]]` of each group's argument buffer. By default the group's number.
    pub argument_buffer_slots: BTreeMap<u32, u8>,
    /// The `[[id(n)]]` of resources in their argument buffers, for pipelines that are to share
    /// those. By default a resource follows the one of the binding before.
    pub argument_ids: BTreeMap<ResourceBinding, u32>,
    /// Without argument buffers, a binding array of at most this many textures or samplers takes
    /// consecutive slots. By default none does, and each is an argument buffer of its own.
    pub max_slot_array_length: u32,
    /// Reads subpass input *n* from `[[color(n)]]`. By default it is a texture.
    pub framebuffer_fetch: bool,
    /// Leaves the overrides that are given no value open, as function constants. None stays open
    /// in a pipeline with tessellation or a geometry stage.
    pub function_constants: bool,
    /// What Metal's compiler may assume about floats.
    pub math_mode: MathMode,
    /// What the writer checks.
    pub checks: WriterChecks,
}

/// The address space of argument buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
pub enum ArgumentBuffers {
    /// `constant`
    Constant,
    /// `device`, which Metal needs once an argument buffer has many members.
    Device,
}

/// What Metal's compiler may assume about floats: its `MTLMathMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
pub enum MathMode {
    /// It may reorder operations, but keeps NaN and infinity.
    #[default]
    Relaxed,
    /// It follows IEEE 754.
    Safe,
    /// It may assume that there is no NaN or infinity. This is Metal's own default, so the code
    /// sets no mode, and the host's compile options decide.
    Fast,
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

    /// Our own entry point takes structs apart.
    fn needs_wrapper(&self, _: &Module) -> bool {
        false
    }

    fn keeps_overrides_open(&self) -> bool {
        self.function_constants
    }

    fn sample_positions(&self) -> SamplePositions {
        SamplePositions::Device
    }

    fn prepare(&self, module: &mut Module) -> Result<()> {
        if self.rewrites_in_write(module) { Ok(()) } else { fixes::before_validation(module) }
    }

    fn plan(&self, reflection: &mut Reflection) -> Result<()> {
        if self.framebuffer_fetch {
            framebuffer_fetch::plan(reflection);
        }
        self.argument_buffers
            .map_or(Ok(()), |space| argument_buffers::plan(self, space, reflection))
    }

    fn write(
        &self,
        mut module: Module,
        info: &ModuleInfo,
        stage: &mut StageReflection,
    ) -> Result<String> {
        let (mut initializers, mut new_info) = (Vec::new(), None);
        if self.rewrites_in_write(&module) {
            let metal = stage.metal.get_or_insert_default();
            metal.function_constants = function_constants::lower(&mut module, &mut initializers)?;
            framebuffer_fetch::lower(&mut module, &metal.color_inputs, &mut initializers)?;
            fixes::before_validation(&mut module)?;
            new_info = Some(self.analyze(&module)?);
        }
        let info = new_info.as_ref().unwrap_or(info);

        let version = support::language_version(&module, info, stage, self.version)?;
        texture_access::narrow(&mut module, stage);
        let intrinsics = intrinsics::msl::prepare(&mut module);
        fixes::before_writing(&mut module, info, version);
        slots::assign(self, &module, stage)?;
        let options = msl::Options { lang_version: version, ..self.checks.msl_options() };

        let mut code;
        if has_interface(stage.stage) {
            let entry_point;
            (code, entry_point) = writer::write_functions(&mut module, info, &options)?;
            stage.entry_point = writer::entry_point_name(&module)?;
            let source = entry_point::Source {
                module: &module,
                info,
                function: &entry_point,
                stage,
                version,
                initializers: &initializers,
            };
            entry_point::append(&mut code, &source)?;
        } else {
            let resources = slots::for_naga(stage);
            (code, stage.entry_point) = writer::write_stage(&module, info, options, resources)?;
        }
        intrinsics.finish(&mut code)?;
        fixes::ray_flags::add_cull_modes(&module, &mut code);
        requirements::set_math_mode(&mut code, self.math_mode, version);
        limits::output::check(code.len())?;
        requirements::describe(&module, stage, self.math_mode, version);
        Ok(code)
    }
}

impl MslTarget {
    /// Whether the module is rewritten in `write`, and not in `prepare`, at the cost of a second
    /// analysis. Function constants and color inputs go through the reflection. And naga's validator
    /// would not believe that cooperative matrices are used uniformly outside the entry point.
    fn rewrites_in_write(&self, module: &Module) -> bool {
        match module.entry_points[0].stage {
            _ if self.function_constants && !module.overrides.is_empty() => true,
            ShaderStage::Fragment => self.framebuffer_fetch,
            ShaderStage::Compute => {
                types::has_type(module, |ty| matches!(ty, TypeInner::CooperativeMatrix { .. }))
                    || crate::ir::expressions(module)
                        .any(|each| matches!(each, naga::Expression::CooperativeLoad { .. }))
            }
            _ => false,
        }
    }

    fn analyze(&self, module: &Module) -> Result<ModuleInfo> {
        let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
        Validator::new(flags, self.traits().capabilities).validate(module).map_err(|cause| {
            let message = "a pass left the module invalid, which is a fault in naga-pipeline";
            Error::new(ErrorKind::Internal, message).caused_by(&cause)
        })
    }
}

/// MSL's name for a scalar. It has no `f64`, which is refused before any code is written.
fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::BOOL => "bool",
        Scalar::I16 => "short",
        Scalar::U16 => "ushort",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F16 => "half",
        _ => "float",
    }
}
