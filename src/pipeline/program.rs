//! A pipeline's stages on their way through the passes.

use std::ops::Deref;

use naga::{Expression, Module, ShaderStage, Span};

use super::{ClipPlanes, Inspector, State, UserPass};
use crate::{
    Entry, Error, ErrorKind, Result, Shader, Stage, ir,
    passes::{
        clip_distances::find_member,
        optimize::fold_constants,
        overrides::{Unset, resolve_given_overrides, resolve_overrides},
    },
    stage::Interface,
    tessellation::VertexKernel,
};

/// The stages of a pipeline, in the order in which they run.
pub(super) type Program<'a> = Vec<ProgramStage<'a>>;

/// A [`Stage`], and what is needed to report on it.
pub(super) struct ProgramStage<'a> {
    stage: Stage,
    pub(super) shader: &'a Shader,
    pub(super) duty: Duty,
    /// Whether a pass may have left code that nothing needs any more.
    pub(super) has_dead_code: bool,
    inspector: Option<Inspector<'a>>,
}

/// Which of a vertex stage's two jobs it has. Tessellation and geometry stages come between them.
pub(super) enum Duty {
    /// It fetches vertices and feeds the rasterizer. Other kinds of stages have this duty too.
    Whole,
    /// It fetches vertices, and then becomes a compute stage.
    Fetch(VertexKernel),
    /// It feeds the rasterizer.
    Rasterize,
}

impl<'a> ProgramStage<'a> {
    /// Copies `entry` out of its shader, and turns its overrides into constants.
    pub(super) fn extract(
        entry: Entry<'a>,
        state: &State,
        planes: &ClipPlanes,
        unset: Unset,
        inspector: Option<Inspector<'a>>,
    ) -> Result<Self> {
        let shader = entry.shader;
        #[cfg(feature = "spv-in")]
        let specialized = shader.specialized(&state.overrides, unset)?;
        #[cfg(feature = "spv-in")]
        let entry = match &specialized {
            Some(specialized) => specialized.find_entry(Some(entry.name()), Some(entry.stage()))?,
            None => entry,
        };
        let extract = || {
            let module = match planes {
                ClipPlanes::Member(name) if entry.stage() == ShaderStage::Vertex => {
                    extract_with_mask(entry, name)?
                }
                _ => entry.extract(),
            };
            let interface = Interface::of_stage(&module, &module.entry_points[0])?;
            Ok(Stage::new(module, 0, interface, entry.origin))
        };
        let stage = extract().map_err(|error| shader.locate(error))?;
        let mut extracted = Self::new(stage, shader, inspector);
        extracted.inspect("extract");
        if !shader.module().overrides.is_empty() {
            extracted.run_on_module("overrides", |module| match unset {
                Unset::Default => resolve_overrides(module, &state.overrides),
                Unset::Open => resolve_given_overrides(module, shader.module(), &state.overrides),
            })?;
            extracted.apply("fold_constants", |stage| fold_constants(stage.module_mut()));
            extracted.has_dead_code = true;
        }
        Ok(extracted)
    }

    /// A fragment stage that does nothing, for the passes to add to.
    pub(super) fn empty_fragment(vertex: &Self) -> Self {
        let stage = Stage::empty(Module::default(), "depth_only".to_owned(), ShaderStage::Fragment);
        Self::new(stage, vertex.shader, vertex.inspector)
    }

    pub(super) fn new(stage: Stage, shader: &'a Shader, inspector: Option<Inspector<'a>>) -> Self {
        Self { stage, shader, inspector, duty: Duty::Whole, has_dead_code: false }
    }

    pub(super) fn is(&self, kind: ShaderStage) -> bool {
        self.kind() == kind
    }

    /// Runs a pass, and has its errors quote the source.
    pub(super) fn run<T>(
        &mut self,
        name: &str,
        pass: impl FnOnce(&mut Stage) -> Result<T>,
    ) -> Result<T> {
        let report = pass(&mut self.stage).map_err(|error| self.shader.locate(error))?;
        self.inspect(name);
        Ok(report)
    }

    /// Like [`run`](Self::run), for a pass that cannot fail.
    pub(super) fn apply(&mut self, name: &str, pass: impl FnOnce(&mut Stage)) {
        pass(&mut self.stage);
        self.inspect(name);
    }

    /// Like [`run`](Self::run), for a pass that leaves the interface as it is.
    pub(super) fn run_on_module<T>(
        &mut self,
        name: &str,
        pass: impl FnOnce(&mut Module) -> Result<T>,
    ) -> Result<T> {
        self.run(name, |stage| pass(stage.module_mut()))
    }

    /// Runs a user's pass, and checks what it leaves behind.
    pub(super) fn run_user_pass(&mut self, pass: &UserPass<'_>) -> Result<()> {
        let note = format!("in the pass `{}`, on the stage `{}`", pass.name, self.name());
        self.run(&pass.name, |stage| {
            (pass.run)(stage).map_err(|error| error.note(note))?;
            stage.edit_module(|_| ()).map_err(|cause| {
                cause.wrapped(
                    ErrorKind::Pass,
                    format!("the pass `{}` left `{}` invalid", pass.name, stage.name()),
                )
            })
        })
    }

    /// Has the errors of `look` quote the source.
    pub(super) fn check<T>(&self, look: impl FnOnce(&Module) -> Result<T>) -> Result<T> {
        look(self.module()).map_err(|error| self.shader.locate(error))
    }

    /// The stage itself, for a step that reports its own errors.
    pub(super) fn stage_mut(&mut self) -> &mut Stage {
        &mut self.stage
    }

    pub(super) fn into_module(self) -> Module {
        self.stage.into_module()
    }

    fn inspect(&self, pass: &str) {
        if let Some(inspector) = self.inspector {
            let mut copy = self.stage.clone();
            copy.generate();
            inspector(pass, copy.module());
        }
    }
}

impl Deref for ProgramStage<'_> {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

/// The shader need not use the uniform that holds the mask of clip planes, so this adds a use.
fn extract_with_mask(entry: Entry<'_>, member: &str) -> Result<Module> {
    let module = entry.shader.module();
    let mask = find_member(module, member)?.ok_or_else(|| {
        let message = format!(
            "the vertex shader has no uniform or immediate `{member}` to switch clip planes"
        );
        Error::new(ErrorKind::PipelineState, message)
            .note("name a `u32` or `i32` as `member` or `variable.member`")
    })?;
    let mut entry_point = entry.entry_point.clone();
    let function = &mut entry_point.function;
    let mask_use =
        function.expressions.append(Expression::GlobalVariable(mask.variable), Span::UNDEFINED);
    function.named_expressions.insert(mask_use, "clip_planes".to_owned());
    Ok(ir::extract(module, &entry_point))
}
