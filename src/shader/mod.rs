//! A shader that has been read and validated.

mod primitive;

use std::sync::Arc;

use naga::{
    EntryPoint, Module, ShaderStage, WithSpan,
    valid::{Capabilities, EntryPointError, ValidationError, ValidationFlags, Validator},
};

use self::primitive::DeclaredStructs;
pub use self::primitive::PrimitiveEntry;
use crate::{
    Error, ErrorKind, Result, SourceFile,
    front::{self, Read},
    ir,
    limits::{self, stack::with_stack},
    passes::{legalize::legalize_entry_points, simplify::simplify},
    reflection::{InputAttachment, MovedBinding, SplitSampler},
    stage::{ExtraBuiltIn, Origin},
};
#[cfg(feature = "spv-in")]
use crate::{front::spirv, passes::overrides};

/// A valid module with any number of entry points, ready to be compiled for many pipelines.
///
/// It is immutable, and can be shared between threads.
#[derive(Clone, Debug)]
pub struct Shader {
    module: Module,
    source: Option<Arc<SourceFile>>,
    pub(crate) language: Language,
    /// Who wrote each entry point.
    origins: Vec<Origin>,
    declared_structs: DeclaredStructs,
    pub(crate) split_samplers: Vec<SplitSampler>,
    pub(crate) moved_bindings: Vec<MovedBinding>,
    pub(crate) input_attachments: Vec<InputAttachment>,
    pub(crate) portability: Portability,
    /// How deep its blocks nest, and so how deep the passes and the writers recurse.
    pub(crate) block_depth: usize,
    #[cfg(feature = "spv-in")]
    specializer: Option<spirv::Specializer>,
    #[cfg(feature = "spv-in")]
    primitive_entry_points: Vec<spirv::PrimitiveEntryPoint>,
}

/// What a shader was given as. The rules for `discard` and for matching stages depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Wgsl,
    Spirv,
    NagaIr,
}

/// Whether a shader uses only what naga's MSL and SPIR-V writers both support.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Portability {
    /// It does, so it need not be validated again for a target.
    Portable,
    Unknown,
}

/// One entry point of a [`Shader`].
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) entry_point: &'a EntryPoint,
    pub(crate) origin: Origin,
}

impl Shader {
    /// Reads WGSL. Arrays, matrices and structs may have a `@location`, and a fragment stage may
    /// take `@builtin(clip_distances)`.
    pub fn from_wgsl(source: &str) -> Result<Self> {
        Self::from_named_wgsl("wgsl", source)
    }

    /// Like [`from_wgsl`](Self::from_wgsl), with a file name for diagnostics.
    pub fn from_named_wgsl(name: &str, source: &str) -> Result<Self> {
        let text = source.strip_prefix('\u{feff}').unwrap_or(source);
        let file = Arc::new(SourceFile { name: name.to_owned(), text: text.to_owned() });
        let shader =
            front::wgsl::read(text).and_then(|read| Self::new(read, Language::Wgsl, Some(&file)));
        shader.map_err(|error| error.in_file(&file))
    }

    /// Reads a SPIR-V module for Vulkan, in either byte order.
    ///
    /// Its interfaces, buffer layouts and coordinates stay as they are. A combined image sampler
    /// becomes two bindings (see [`SplitSampler`]), and a specialization constant an override.
    /// What naga's IR cannot hold is an [`ErrorKind::Unsupported`] that names the feature.
    #[cfg(feature = "spv-in")]
    pub fn from_spirv(bytes: &[u8]) -> Result<Self> {
        Self::from_specialized_spirv(bytes, &spirv::Specialization::new())
    }

    #[cfg(feature = "spv-in")]
    fn from_specialized_spirv(bytes: &[u8], values: &spirv::Specialization) -> Result<Self> {
        let (shader, specializer) =
            spirv::read(bytes, values, |read| Self::new(read, Language::Spirv, None))?;
        Ok(Self { specializer, ..shader })
    }

    /// The shader with `values` for its specialization constants, if it is SPIR-V and has any.
    #[cfg(feature = "spv-in")]
    pub(crate) fn specialized(
        &self,
        values: &overrides::Values,
        unset: overrides::Unset,
    ) -> Result<Option<Self>> {
        let Some(specializer) = &self.specializer else { return Ok(None) };
        let given = spirv::specialization::given(&self.module, values)?;
        let mut shader = match specializer.to_read_again(&given) {
            Some(bytes) => Self::from_specialized_spirv(bytes, &given)?,
            None => self.clone(),
        };
        spirv::specialization::substitute(&mut shader.module, &given, |id| {
            unset == overrides::Unset::Open && !specializer.sizes(id)
        });
        Ok(Some(shader))
    }

    /// Whether this shader has a specialization constant that could stay open, and that sizes
    /// something in `other`.
    #[cfg(feature = "spv-in")]
    pub(crate) fn leaves_open_a_size_of(&self, other: &Self) -> bool {
        let sizes = |shader: &Self, id| shader.specializer.as_ref().is_some_and(|it| it.sizes(id));
        let mut ids = self.module.overrides.iter().filter_map(|(_, each)| each.id.map(u32::from));
        ids.any(|id| sizes(other, id) && !sizes(self, id))
    }

    /// Takes a module from anywhere, with the same freedom in its interfaces as WGSL has.
    ///
    /// Beyond what naga's validator asks, each expression must be emitted once, and be in scope
    /// wherever it is used.
    pub fn from_module(module: Module) -> Result<Self> {
        ir::check_assumptions(&module)?;
        Self::new(Read { module, ..Read::default() }, Language::NagaIr, None)
    }

    fn new(read: Read, language: Language, source: Option<&Arc<SourceFile>>) -> Result<Self> {
        let location_limit = match language {
            Language::Wgsl => limits::MAX_LOCATIONS,
            Language::Spirv | Language::NagaIr => ExtraBuiltIn::END_OF_LOCATIONS,
        };
        let block_depth = limits::module::check(&read.module, location_limit)?;
        with_stack(block_depth, || Self::validated(read, language, source.cloned(), block_depth))
    }

    fn validated(
        read: Read,
        language: Language,
        source: Option<Arc<SourceFile>>,
        block_depth: usize,
    ) -> Result<Self> {
        let Read { mut module, split_samplers, moved_bindings, input_attachments, .. } = read;
        let origin = if language == Language::Spirv { Origin::Generated } else { Origin::User };
        let mut origins = vec![origin; module.entry_points.len()];
        let mut declared_structs = DeclaredStructs::default();
        let validity = match validate(&module) {
            Err(cause) if is_about_an_interface(cause.as_inner()) => {
                // The validator has come far enough to vouch for every handle.
                declared_structs = DeclaredStructs::of(&module);
                legalize_entry_points(&mut module, &mut origins)?;
                validate(&module)
            }
            other => other,
        };
        let portability = validity.map_err(|cause| invalid(&cause, source.as_deref()))?;
        front::late_operands::emit_first(&mut module);
        if language == Language::NagaIr {
            ir::check_scopes(&module, ir::UnemittedFields::Allowed)?;
        }
        simplify(&mut module);
        limits::module::break_up_deep_expressions(&mut module);
        Ok(Self {
            module,
            source,
            language,
            origins,
            declared_structs,
            split_samplers,
            moved_bindings,
            input_attachments,
            portability,
            block_depth,
            #[cfg(feature = "spv-in")]
            specializer: None,
            #[cfg(feature = "spv-in")]
            primitive_entry_points: read.primitive_entry_points,
        })
    }

    /// The module, [legalized](crate::passes::legalize) and [simplified](crate::passes::simplify).
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Every entry point, in the order of the source.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        let entry_points = self.module.entry_points.iter().zip(&self.origins);
        entry_points.map(|(entry_point, &origin)| Entry { shader: self, entry_point, origin })
    }

    /// The entry point called `name`.
    pub fn entry(&self, name: &str) -> Result<Entry<'_>> {
        self.find_entry(Some(name), None)
    }

    /// The one entry point that has this `name` and this `stage`, as far as they are given.
    pub fn find_entry(&self, name: Option<&str>, stage: Option<ShaderStage>) -> Result<Entry<'_>> {
        let mut matching = self.entries().filter(|entry| {
            name.is_none_or(|name| entry.name() == name)
                && stage.is_none_or(|stage| entry.stage() == stage)
        });
        let (first, second) = (matching.next(), matching.next());
        if let (Some(entry), None) = (first, second) {
            return Ok(entry);
        }

        let amount = if first.is_some() { "more than one" } else { "no" };
        let stage = stage.map(|stage| format!("{} ", ir::stage_name(stage))).unwrap_or_default();
        let name = name.map(|name| format!(" called `{name}`")).unwrap_or_default();
        let message = format!("the shader has {amount} {stage}entry point{name}");
        Err(self.list_entries(Error::new(ErrorKind::EntryPoint, message)))
    }

    /// Adds a note to `error` that names every entry point.
    fn list_entries(&self, error: Error) -> Error {
        let all: Vec<_> = (self.entries())
            .map(|entry| format!("`{}` ({})", entry.name(), ir::stage_name(entry.stage())))
            .chain(self.primitive_entries().map(|it| format!("`{}` ({})", it.name(), it.kind())))
            .collect();
        if all.is_empty() { error } else { error.note(format!("it has {}", all.join(", "))) }
    }

    /// Has `error`'s labels quote this shader's source, if it has one.
    pub fn locate(&self, error: Error) -> Error {
        self.source.iter().fold(error, Error::in_file)
    }
}

impl<'a> Entry<'a> {
    /// Its name in the source.
    pub fn name(&self) -> &'a str {
        &self.entry_point.name
    }

    /// Its stage.
    pub fn stage(&self) -> ShaderStage {
        self.entry_point.stage
    }

    /// The shader that it belongs to.
    pub fn shader(&self) -> &'a Shader {
        self.shader
    }

    /// A module of this entry point alone, for running passes on. [`Shader::from_module`] takes it
    /// back.
    pub fn extract(&self) -> Module {
        ir::extract(&self.shader.module, self.entry_point)
    }
}

fn validate(module: &Module) -> Result<Portability, Box<WithSpan<ValidationError>>> {
    let with = |capabilities| Validator::new(ValidationFlags::all(), capabilities).validate(module);
    match with(
        naga::back::msl::supported_capabilities() & naga::back::spv::supported_capabilities(),
    ) {
        Ok(_) => Ok(Portability::Portable),
        Err(_) => with(Capabilities::all()).map(|_| Portability::Unknown),
    }
}

fn invalid(cause: &WithSpan<ValidationError>, wgsl: Option<&SourceFile>) -> Error {
    let error = Error::from_validation(ErrorKind::InvalidShader, cause);
    match (cause.as_inner(), wgsl) {
        // naga keeps no span for an entry point.
        (ValidationError::EntryPoint { name, .. }, Some(file)) if cause.spans().len() == 0 => {
            error.label(front::wgsl::find_function(&file.text, name), "declared here")
        }
        _ => error,
    }
}

fn is_about_an_interface(error: &ValidationError) -> bool {
    matches!(
        error,
        ValidationError::EntryPoint {
            source: EntryPointError::Argument(..) | EntryPointError::Result(_),
            ..
        }
    )
}
