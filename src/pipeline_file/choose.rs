//! Finds the entry points of the pipelines that a pipeline file describes.

use std::{fmt::Display, ptr};

use naga::ShaderStage;

use super::PipelineFile;
use crate::{
    ComputePipeline, Entry, Error, ErrorKind, RenderPipeline, Result, Shader, SingleStage,
    ir::stage_name,
    shader::{Language, PrimitiveEntry},
    stage::primitive::PrimitiveKind,
};

/// Which entry point each stage has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoints {
    /// From `[vertex]`.
    pub vertex: EntryChoice,
    /// From `[tessellation]`.
    pub control: EntryChoice,
    /// From `[tessellation]`.
    pub evaluation: EntryChoice,
    /// From `[geometry]`.
    pub geometry: EntryChoice,
    /// From `[fragment]`.
    pub fragment: EntryChoice,
    /// From `[compute]`.
    pub compute: EntryChoice,
    /// What `--entry` sets. In a pipeline, this entry point replaces the choice for its stage.
    /// Otherwise it is the only one that is compiled.
    pub selected: Option<String>,
}

/// What a pipeline file says about one stage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryChoice {
    /// The file has no table for it. A pipeline has the stage if a shader does.
    #[default]
    Unlisted,
    /// The shaders' only entry point of this stage.
    Only,
    /// The entry point with this name.
    Named(String),
    /// The pipeline does not have the stage, even if a shader does.
    Disabled,
}

impl EntryChoice {
    fn is_listed(&self) -> bool {
        *self != Self::Unlisted
    }

    fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }
}

/// A pipeline of any kind.
#[derive(Clone, Debug)]
pub enum AnyPipeline<'a> {
    /// A render pipeline.
    Render(RenderPipeline<'a>),
    /// A compute pipeline.
    Compute(ComputePipeline<'a>),
    /// A stage that is compiled alone.
    Alone(SingleStage<'a>),
}

impl PipelineFile {
    /// The pipelines that the command line would compile from these shaders, with the file's state.
    ///
    /// Several shaders, or a table for a stage, make one pipeline. Otherwise each entry point is
    /// compiled alone.
    pub fn pipelines<'a>(&self, shaders: &'a [Shader]) -> Result<Vec<AnyPipeline<'a>>> {
        let EntryPoints { vertex, control, evaluation, geometry, fragment, compute, selected } =
            &self.entry_points;
        let alone = |entry| AnyPipeline::Alone(SingleStage::new(entry).state(self.state.clone()));
        let render = || Ok(vec![AnyPipeline::Render(self.render_pipeline(shaders)?)]);
        let [shader] = shaders else { return render() };

        let has_primitive_stage = [control, evaluation, geometry].iter().any(|it| it.is_listed());
        if has_primitive_stage || vertex.is_listed() || *fragment == EntryChoice::Disabled {
            return render();
        }
        if fragment.is_listed() {
            if compute.is_listed()
                || has(shader, ShaderStage::Vertex)
                || !has(shader, ShaderStage::Fragment)
            {
                return render();
            }
            let mut search = Search::new(shaders, selected);
            let entry = search.require(shaders, ShaderStage::Fragment, fragment)?;
            search.check_selected()?;
            return Ok(vec![alone(entry)]);
        }
        if compute.is_listed() {
            return Ok(vec![AnyPipeline::Compute(self.compute_pipeline(shaders)?)]);
        }

        // A tessellation or geometry stage cannot be compiled alone.
        let is_wanted = |name: &str| selected.as_ref().is_none_or(|selected| name == selected);
        if shader.primitive_entries().any(|entry| is_wanted(entry.name())) {
            return render();
        }
        let entries = shader.entries().filter(|entry| is_wanted(entry.name()));
        let pipelines: Vec<_> = entries.map(alone).collect();
        if pipelines.is_empty() {
            shader.find_entry(selected.as_deref(), None)?;
        }
        Ok(pipelines)
    }

    /// The render pipeline whose stages are in `shaders`, in any order, with the file's state.
    ///
    /// If there are two, and the first has a vertex and the second a fragment entry point, those
    /// stages come from there, whatever else the shaders have.
    pub fn render_pipeline<'a>(&self, shaders: &'a [Shader]) -> Result<RenderPipeline<'a>> {
        let choices = &self.entry_points;
        if choices.compute.is_listed() {
            return Err(mixed_stages());
        }
        let (for_vertex, for_fragment) = match shaders {
            [first, second]
                if has(first, ShaderStage::Vertex) && has(second, ShaderStage::Fragment) =>
            {
                shaders.split_at(1)
            }
            _ => (shaders, shaders),
        };
        let mut search = Search::new(shaders, &choices.selected);
        let control = search.find_primitive(PrimitiveKind::Control, &choices.control)?;
        let evaluation = search.find_primitive(PrimitiveKind::Evaluation, &choices.evaluation)?;
        let geometry = search.find_primitive(PrimitiveKind::Geometry, &choices.geometry)?;
        let vertex =
            search.require(for_vertex, ShaderStage::Vertex, &choices.vertex).map_err(|error| {
                match control.or(evaluation).or(geometry) {
                Some(entry) => error.note(format!(
                    "a {} stage cannot be compiled alone: give the files of all stages together",
                    entry.kind()
                )),
                None => error,
            }
            })?;
        let fragment = search.find(for_fragment, ShaderStage::Fragment, &choices.fragment)?;
        search.check_selected()?;
        search.check_all_used()?;

        let mut pipeline = RenderPipeline::new(vertex).fragment(fragment).state(self.state.clone());
        match (control, evaluation) {
            (Some(control), Some(evaluation)) => {
                pipeline = pipeline.tessellation(control, evaluation)
            }
            (Some(entry), None) => return Err(unpaired(entry, PrimitiveKind::Evaluation)),
            (None, Some(entry)) => return Err(unpaired(entry, PrimitiveKind::Control)),
            (None, None) => {}
        }
        if let Some(geometry) = geometry {
            pipeline = pipeline.geometry(geometry);
        }
        Ok(pipeline)
    }

    /// The compute pipeline whose stage is in one of `shaders`, with the file's state.
    pub fn compute_pipeline<'a>(&self, shaders: &'a [Shader]) -> Result<ComputePipeline<'a>> {
        let EntryPoints { vertex, control, evaluation, geometry, fragment, compute, selected } =
            &self.entry_points;
        if [vertex, control, evaluation, geometry, fragment].iter().any(|it| it.is_listed()) {
            return Err(mixed_stages());
        }
        let mut search = Search::new(shaders, selected);
        let entry = search.require(shaders, ShaderStage::Compute, compute)?;
        search.check_selected()?;
        Ok(ComputePipeline::new(entry).state(self.state.clone()))
    }
}

/// Looks for the stages of one pipeline, and notes what it has used.
struct Search<'a, 'f> {
    shaders: &'a [Shader],
    selected: Option<&'f str>,
    selected_is_used: bool,
    used: Vec<&'a Shader>,
}

impl<'a, 'f> Search<'a, 'f> {
    fn new(shaders: &'a [Shader], selected: &'f Option<String>) -> Self {
        Self { shaders, selected: selected.as_deref(), selected_is_used: false, used: Vec::new() }
    }

    /// The name to look for: the selected one if it is among `names`, or else that of `choice`.
    fn name(
        &mut self,
        mut names: impl Iterator<Item = &'a str>,
        choice: &'f EntryChoice,
    ) -> Option<&'f str> {
        let selected = self.selected.filter(|&selected| names.any(|name| name == selected));
        self.selected_is_used |= selected.is_some();
        selected.or(choice.name())
    }

    /// Like [`require`](Self::require), for a stage that a pipeline need not have.
    fn find(
        &mut self,
        shaders: &'a [Shader],
        stage: ShaderStage,
        choice: &'f EntryChoice,
    ) -> Result<Option<Entry<'a>>> {
        let mut owners = shaders.iter().filter(|shader| has(shader, stage));
        if *choice == EntryChoice::Disabled {
            self.used.extend(owners);
            return Ok(None);
        }
        let is_wanted = choice.name().is_some() || owners.next().is_some();
        is_wanted.then(|| self.require(shaders, stage, choice)).transpose()
    }

    fn require(
        &mut self,
        shaders: &'a [Shader],
        stage: ShaderStage,
        choice: &'f EntryChoice,
    ) -> Result<Entry<'a>> {
        let entries = shaders.iter().flat_map(Shader::entries).filter(|it| it.stage() == stage);
        let entries: Vec<_> = entries.collect();
        let name = self.name(entries.iter().map(Entry::name), choice);
        let entry = match shaders {
            [shader] => shader.find_entry(name, Some(stage))?,
            _ => {
                let named = |entry: &Entry<'_>| name.is_none_or(|name| entry.name() == name);
                only(entries.into_iter().filter(named), stage_name(stage), name)?
            }
        };
        self.used.push(entry.shader());
        Ok(entry)
    }

    fn find_primitive(
        &mut self,
        kind: PrimitiveKind,
        choice: &'f EntryChoice,
    ) -> Result<Option<PrimitiveEntry<'a>>> {
        let entries = self.shaders.iter().flat_map(Shader::primitive_entries);
        let mut entries: Vec<_> = entries.filter(|entry| entry.kind() == kind).collect();
        if *choice == EntryChoice::Disabled {
            self.used.extend(entries.iter().map(PrimitiveEntry::shader));
            return Ok(None);
        }
        if entries.is_empty() && !choice.is_listed() {
            return Ok(None);
        }
        let name = self.name(entries.iter().map(PrimitiveEntry::name), choice);
        if let Some(name) = name {
            entries.retain(|entry| entry.name() == name);
            for shader in self.shaders.iter().filter(|shader| has_function(shader, name)) {
                entries.push(shader.primitive_entry(kind, name)?);
            }
        }
        let key = match kind {
            PrimitiveKind::Control => "`control` under `[tessellation]`",
            PrimitiveKind::Evaluation => "`evaluation` under `[tessellation]`",
            PrimitiveKind::Geometry => "`entryPoint` under `[geometry]`",
        };
        let entry = only(entries.into_iter(), kind, name).map_err(|error| {
            error.note(format!("{key} names a SPIR-V entry point or a WGSL function"))
        })?;
        self.used.push(entry.shader());
        Ok(Some(entry))
    }

    fn check_selected(&self) -> Result<()> {
        let Some(name) = self.selected.filter(|_| !self.selected_is_used) else { return Ok(()) };
        let message = format!("`{name}` is no entry point that this pipeline can use");
        Err(Error::new(ErrorKind::EntryPoint, message))
    }

    fn check_all_used(&self) -> Result<()> {
        let is_unused = |shader: &Shader| !self.used.iter().any(|&used| ptr::eq(used, shader));
        let Some(index) = self.shaders.iter().position(is_unused) else { return Ok(()) };
        let message = format!("input {} has no stage of this pipeline", index + 1);
        Err(Error::new(ErrorKind::EntryPoint, message)
            .note("several inputs are one render pipeline, and each gives it at least one stage"))
    }
}

fn has(shader: &Shader, stage: ShaderStage) -> bool {
    shader.entries().any(|entry| entry.stage() == stage)
}

/// Whether `shader` has an ordinary function that could be the stage called `name`.
fn has_function(shader: &Shader, name: &str) -> bool {
    let functions = &shader.module().functions;
    shader.language != Language::Spirv
        && functions.fetch_if(|function| function.name.as_deref() == Some(name)).is_some()
}

/// The one entry point in `found`.
fn only<T>(
    mut found: impl Iterator<Item = T>,
    stage: impl Display,
    name: Option<&str>,
) -> Result<T> {
    let amount = match (found.next(), found.next()) {
        (Some(entry), None) => return Ok(entry),
        (Some(_), Some(_)) => "more than one",
        (None, _) => "no",
    };
    let called = name.map(|name| format!(" called `{name}`")).unwrap_or_default();
    let message = format!("the inputs have {amount} {stage} entry point{called}");
    Err(Error::new(ErrorKind::EntryPoint, message)
        .note("give one file for each stage, or name the entry points in the pipeline file"))
}

fn mixed_stages() -> Error {
    Error::new(
        ErrorKind::PipelineState,
        "a pipeline cannot have a compute stage and also the stages of a render pipeline",
    )
}

fn unpaired(entry: PrimitiveEntry<'_>, missing: PrimitiveKind) -> Error {
    let (kind, name) = (entry.kind(), entry.name());
    let message =
        format!("the {kind} stage `{name}` needs a {missing} stage, and the inputs have none");
    Error::new(ErrorKind::EntryPoint, message).note("give the files of all stages together")
}
