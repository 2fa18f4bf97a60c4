//! Shader code, ours or anyone's.

use std::borrow::Cow;

use naga_pipeline::CompiledStage;

/// One entry point. The stages of a pipeline must be both SPIR-V or both not.
#[derive(Clone, Debug)]
pub struct Stage {
    code: Code,
    pub(super) entry_point: String,
}

#[derive(Clone, Debug)]
enum Code {
    /// wgpu compiles it, and adds its own checks.
    Naga(Box<naga::Module>),
    /// The driver gets it as it is.
    Spirv(Vec<u32>),
}

impl Stage {
    /// WGSL that only stock naga sees. Given the text, wgpu would quote it in an `OpSource` that
    /// older layers do not know.
    pub fn wgsl(source: &str, entry_point: &str) -> Self {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        Self::naga(module, entry_point)
    }

    pub fn naga(module: naga::Module, entry_point: &str) -> Self {
        Self { code: Code::Naga(Box::new(module)), entry_point: entry_point.to_owned() }
    }

    /// Its sets and bindings are the groups and bindings of the harness. It must not flip y.
    pub fn spirv(words: Vec<u32>, entry_point: &str) -> Self {
        Self { code: Code::Spirv(words), entry_point: entry_point.to_owned() }
    }

    pub(super) fn is_spirv(&self) -> bool {
        matches!(self.code, Code::Spirv(_))
    }

    #[expect(unsafe_code)]
    pub(super) fn create(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        match &self.code {
            Code::Naga(module) => device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Naga(Cow::Owned((**module).clone())),
            }),
            Code::Spirv(words) => {
                // Only Metal reads the workgroup size from here.
                let entry_point = wgpu::PassthroughShaderEntryPoint {
                    name: self.entry_point.as_str().into(),
                    workgroup_size: (0, 0, 0),
                };
                let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
                    entry_points: vec![entry_point].into(),
                    spirv: Some(words.into()),
                    ..Default::default()
                };
                // SAFETY: whether the code is sound is what the test and the layer find out.
                unsafe { device.create_shader_module_passthrough(descriptor) }
            }
        }
    }
}

impl From<CompiledStage<naga::Module>> for Stage {
    fn from(stage: CompiledStage<naga::Module>) -> Self {
        Self::naga(stage.code, &stage.entry_point)
    }
}

impl From<CompiledStage<Vec<u32>>> for Stage {
    fn from(stage: CompiledStage<Vec<u32>>) -> Self {
        Self::spirv(stage.code, &stage.entry_point)
    }
}

/// From `to_wgsl`.
impl From<CompiledStage<String>> for Stage {
    fn from(stage: CompiledStage<String>) -> Self {
        Self::wgsl(&stage.code, &stage.entry_point)
    }
}
