//! Compiles shaders together with the pipeline state they will run under.
//!
//! A [`Shader`] is read, validated and simplified once. A [`RenderPipeline`] or [`ComputePipeline`]
//! then fits its entry points to a pipeline, by rewriting naga's IR, and hands them to naga's writers.
//!
//! ```
//! use naga_pipeline::{MslTarget, RenderPipeline, Shader, VertexBuffer, wgpu_types as wgt};
//!
//! let shader = Shader::from_wgsl(
//!     "@vertex fn vs(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
//!      @fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }",
//! )?;
//! let positions = VertexBuffer {
//!     array_stride: 12,
//!     step_mode: wgt::VertexStepMode::Vertex,
//!     attributes: vec![wgt::VertexAttribute {
//!         format: wgt::VertexFormat::Float32x3,
//!         offset: 0,
//!         shader_location: 0,
//!     }],
//! };
//! let msl = RenderPipeline::new(shader.entry("vs")?)
//!     .fragment(shader.entry("fs")?)
//!     .vertex_buffers([positions])
//!     .sample_mask(0b0101)
//!     .to_msl(&MslTarget::default())?;
//!
//! assert!(msl.vertex.code.contains("[[vertex_id]]"));
//! assert_eq!(msl.vertex.entry_point, "vs");
//! // `msl.reflection` tells the host what to bind, and where.
//! # Ok::<(), naga_pipeline::Error>(())
//! ```
//!
//! Each of the [`passes`] also works alone on a [`naga::Module`], and [`ir`] has the tools they are
//! written with.

mod back;
mod error;
mod front;
mod intrinsics;
pub mod ir;
pub mod limits;
pub mod passes;
mod pipeline;
#[cfg(feature = "pipeline-file")]
pub mod pipeline_file;
pub mod reflection;
#[cfg(feature = "serde")]
mod saved;
mod shader;
pub mod stage;
mod tessellation;
pub mod wgpu;

pub use back::{
    WriterChecks,
    msl::{ArgumentBuffers, MathMode, MslSlots, MslTarget, VertexBufferSizes},
    spirv::SpirvTarget,
    wgsl::WgslTarget,
};
pub use error::{Error, ErrorKind, Place, Result, SourceFile};
pub use naga;
pub use passes::{
    clip_space::{ClipSpace, DepthRange},
    vertex_pulling::VertexBuffer,
};
pub use pipeline::{
    Clip, ClipMode, ClipPlanes, Compiled, CompiledRender, CompiledStage, ComputePipeline,
    DepthClamp, Inspector, ParameterPlacement, Pipeline, RenderPipeline, Robustness, SingleStage,
    State, VertexOffsets, kind,
};
#[cfg(feature = "pipeline-file")]
pub use pipeline_file::PipelineFile;
pub use reflection::Reflection;
#[cfg(feature = "serde")]
pub use saved::{FORMAT_VERSION, Saved};
pub use shader::{Entry, PrimitiveEntry, Shader};
pub use stage::Stage;
pub use tessellation::state::{
    Domain, DomainOrigin, GeometryOutput, PrimitiveState, Spacing, Winding,
};
pub use wgpu_types;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "pipeline-file"))]
#[doc = include_str!("../docs/ahead-of-time.md")]
struct AheadOfTime;

#[cfg(all(doctest, feature = "wgpu"))]
#[doc = include_str!("../docs/tessellation.md")]
struct Tessellation;

#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
struct Architecture;
