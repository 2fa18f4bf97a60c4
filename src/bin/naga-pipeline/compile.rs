//! Choosing the pipelines that a call describes, and compiling them.

use naga_pipeline::{
    Compiled, CompiledRender, CompiledStage, ComputePipeline, Entry, Error, ErrorKind, Pipeline,
    Reflection, RenderPipeline, Result, Shader, SingleStage,
    kind::Kind,
    naga::{Module, ShaderStage},
};

use crate::{Arguments, Emit, inspect::Inspector};

/// One compiled pipeline: the bytes of each stage of its reflection.
pub struct Artifacts {
    pub code: Vec<Vec<u8>>,
    pub reflection: Reflection,
}

enum Choice<'a> {
    Render(Entry<'a>, Option<Entry<'a>>),
    Compute(Entry<'a>),
    Alone(Entry<'a>),
}

pub fn compile(
    arguments: &Arguments,
    settings: &naga_pipeline::PipelineFile,
    shader: &Shader,
    fragment_shader: Option<&Shader>,
) -> Result<Vec<Artifacts>> {
    let inspector = Inspector::new(arguments);
    let inspect = |pass: &str, module: &Module| inspector.after(pass, module);
    let mut state = settings.state.clone();
    state.overrides.extend(arguments.overrides.iter().cloned());

    let compile = |choice| match choice {
        Choice::Render(vertex, fragment) => emit(
            &RenderPipeline::new(vertex).fragment(fragment).state(state.clone()).inspect(&inspect),
            arguments.emit,
            settings,
        ),
        Choice::Compute(entry) => emit(
            &ComputePipeline::new(entry).state(state.clone()).inspect(&inspect),
            arguments.emit,
            settings,
        ),
        Choice::Alone(entry) => emit(
            &SingleStage::new(entry).state(state.clone()).inspect(&inspect),
            arguments.emit,
            settings,
        ),
    };
    let choices = choose(arguments.entry.as_deref(), settings, shader, fragment_shader)?;
    let compiled = collect_within(MAX_OUTPUT_BYTES, choices.into_iter().map(compile));
    inspector.finish().and(compiled)
}

/// Each entry point gets its own copy of the functions that it calls, and all are held until the
/// last has compiled.
const MAX_OUTPUT_BYTES: usize = 128 << 20;

fn collect_within(
    limit: usize,
    compiled: impl Iterator<Item = Result<Artifacts>>,
) -> Result<Vec<Artifacts>> {
    let mut bytes = 0;
    let check = |artifacts: Result<Artifacts>| {
        let artifacts = artifacts?;
        bytes += artifacts.code.iter().map(Vec::len).sum::<usize>();
        if bytes > limit {
            let message = format!("the code comes to more than {limit} bytes");
            return Err(Error::new(ErrorKind::Limit, message)
                .note("compile one entry point at a time, with `--entry`"));
        }
        Ok(artifacts)
    };
    compiled.map(check).collect()
}

fn choose<'a>(
    named: Option<&str>,
    settings: &naga_pipeline::PipelineFile,
    shader: &'a Shader,
    fragment_shader: Option<&'a Shader>,
) -> Result<Vec<Choice<'a>>> {
    let is_render =
        settings.vertex.is_some() || settings.fragment.is_some() || fragment_shader.is_some();
    if is_render && settings.compute.is_some() {
        return Err(Error::new(
            ErrorKind::PipelineState,
            "a pipeline cannot have a compute stage and also vertex or fragment stages",
        ));
    }
    if !is_render && settings.compute.is_none() {
        let entries: Vec<_> = shader
            .entries()
            .filter(|entry| named.is_none_or(|name| entry.name() == name))
            .collect();
        if entries.is_empty() {
            shader.find_entry(named, None)?;
        }
        return Ok(entries.into_iter().map(Choice::Alone).collect());
    }

    // In a pipeline, `--entry` chooses among the entry points of its stage.
    let mut named_is_used = named.is_none();
    let mut find =
        |shader: &'a Shader, stage, from_file: &Option<Option<String>>, required: bool| {
            let candidates = || shader.entries().filter(|entry| entry.stage() == stage);
            let on_command_line =
                named.filter(|&name| candidates().any(|entry| entry.name() == name));
            named_is_used |= on_command_line.is_some();
            let name = on_command_line.or(from_file.as_ref().and_then(Option::as_deref));
            (required || name.is_some() || candidates().next().is_some())
                .then(|| shader.find_entry(name, Some(stage)))
                .transpose()
        };
    let choice = if is_render {
        let two_files = fragment_shader.is_some();
        let fragment = match settings.is_depth_only {
            true => None,
            false => find(
                fragment_shader.unwrap_or(shader),
                ShaderStage::Fragment,
                &settings.fragment,
                two_files,
            )?,
        };
        let needs_vertex = two_files || settings.vertex.is_some() || fragment.is_none();
        match find(shader, ShaderStage::Vertex, &settings.vertex, needs_vertex)? {
            Some(vertex) => Some(Choice::Render(vertex, fragment)),
            None => fragment.map(Choice::Alone),
        }
    } else {
        find(shader, ShaderStage::Compute, &settings.compute, true)?.map(Choice::Compute)
    };
    if !named_is_used {
        let message =
            format!("`{}` is no entry point that this pipeline can use", named.unwrap_or_default());
        return Err(Error::new(ErrorKind::EntryPoint, message));
    }
    Ok(choice.into_iter().collect())
}

/// What any kind of pipeline compiles to.
trait Output<T> {
    fn into_artifacts(self, bytes: fn(T) -> Vec<u8>) -> Artifacts;
}

impl<T> Output<T> for Compiled<T> {
    fn into_artifacts(self, bytes: fn(T) -> Vec<u8>) -> Artifacts {
        Artifacts { code: vec![bytes(self.stage.code)], reflection: self.reflection }
    }
}

impl<T> Output<T> for CompiledRender<T> {
    fn into_artifacts(self, bytes: fn(T) -> Vec<u8>) -> Artifacts {
        let stages = [self.vertex].into_iter().chain(self.fragment);
        Artifacts {
            code: stages.map(|CompiledStage { code, .. }| bytes(code)).collect(),
            reflection: self.reflection,
        }
    }
}

fn emit<K>(
    pipeline: &Pipeline<'_, K>,
    emit: Emit,
    settings: &naga_pipeline::PipelineFile,
) -> Result<Artifacts>
where
    K: Kind<Output<String>: Output<String>, Output<Vec<u32>>: Output<Vec<u32>>>,
{
    let words_to_bytes = |words: Vec<u32>| words.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(match emit {
        Emit::Msl => pipeline.to_msl(&settings.msl)?.into_artifacts(String::into_bytes),
        Emit::Wgsl => pipeline.to_wgsl()?.into_artifacts(String::into_bytes),
        Emit::Spirv => pipeline.to_spirv(&settings.spirv)?.into_artifacts(words_to_bytes),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compiling_stops_at_the_limit_on_output() {
        let four_bytes =
            || Ok(Artifacts { code: vec![vec![0; 4]], reflection: Default::default() });
        let endless = || std::iter::repeat_with(four_bytes);
        assert_eq!(collect_within(8, endless().take(2)).unwrap().len(), 2);
        assert_eq!(collect_within(8, endless()).err().unwrap().kind(), ErrorKind::Limit);
    }
}
