//! Compiling the pipelines that a call describes.

use naga_pipeline::{
    Compiled, CompiledRender, CompiledStage, Error, ErrorKind, Pipeline, PipelineFile, Reflection,
    Result, Shader, kind::Kind, naga::Module, pipeline_file::AnyPipeline,
};

use crate::{Arguments, Emit, inspect::Inspector};

/// One compiled pipeline: the bytes of each stage of its reflection.
pub struct Artifacts {
    pub code: Vec<Vec<u8>>,
    pub reflection: Reflection,
}

pub fn compile(
    arguments: &Arguments,
    file: &PipelineFile,
    shaders: &[Shader],
) -> Result<Vec<Artifacts>> {
    let inspector = Inspector::new(arguments);
    let inspect = |pass: &str, module: &Module| inspector.after(pass, module);
    let inspect: Option<naga_pipeline::Inspector<'_>> =
        (arguments.dump_passes || arguments.check_passes).then_some(&inspect);
    let compile = |pipeline| match pipeline {
        AnyPipeline::Render(pipeline) => emit(pipeline, inspect, arguments.emit, file),
        AnyPipeline::Compute(pipeline) => emit(pipeline, inspect, arguments.emit, file),
        AnyPipeline::Alone(pipeline) => emit(pipeline, inspect, arguments.emit, file),
    };
    let pipelines = file.pipelines(shaders)?;
    let compiled = collect_within(MAX_OUTPUT_BYTES, pipelines.into_iter().map(compile));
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
        let stages = self.compute.into_iter().chain([self.vertex]).chain(self.fragment);
        Artifacts {
            code: stages.map(|CompiledStage { code, .. }| bytes(code)).collect(),
            reflection: self.reflection,
        }
    }
}

fn emit<'a, K>(
    mut pipeline: Pipeline<'a, K>,
    inspector: Option<naga_pipeline::Inspector<'a>>,
    emit: Emit,
    file: &PipelineFile,
) -> Result<Artifacts>
where
    K: Kind,
    K::Output<String>: Output<String>,
    K::Output<Vec<u32>>: Output<Vec<u32>>,
{
    if let Some(inspector) = inspector {
        pipeline = pipeline.inspect(inspector);
    }
    let words_to_bytes = |words: Vec<u32>| words.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(match emit {
        Emit::Msl => pipeline.to_msl(&file.msl)?.into_artifacts(String::into_bytes),
        Emit::Wgsl => pipeline.to_wgsl_with(&file.wgsl)?.into_artifacts(String::into_bytes),
        Emit::Spirv => pipeline.to_spirv(&file.spirv)?.into_artifacts(words_to_bytes),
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
