//! The keys of a pipeline file. docs/command-line.md describes them.

use std::{collections::BTreeMap, num::NonZeroU32};

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;
use wgpu_types::{PrimitiveTopology, VertexFormat, VertexStepMode};

use crate::{
    ArgumentBuffers, ClipMode, ClipSpace, Domain, DomainOrigin, GeometryOutput, MathMode, Spacing,
    Winding,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct File {
    pub robustness: Option<bool>,
    pub constants: IndexMap<String, Constant>,
    pub vertex: Option<Vertex>,
    pub tessellation: Option<Tessellation>,
    pub geometry: Option<Geometry>,
    pub fragment: Option<Fragment>,
    pub compute: Option<Compute>,
    pub pulling: Pulling,
    pub parameters: Option<Spanned<Parameters>>,
    pub primitive: Primitive,
    pub multisample: Multisample,
    pub clip: Clip,
    pub clip_space: ClipSpace,
    pub checks: Checks,
    pub limits: Limits,
    pub bindings: Vec<Spanned<Binding>>,
    pub msl: Msl,
    pub spirv: Spirv,
    pub wgsl: Wgsl,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a number, `true` or `false`")]
pub enum Constant {
    Number(f64),
    Bool(bool),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Vertex {
    pub entry_point: Option<String>,
    pub buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Buffer {
    pub array_stride: Option<u64>,
    pub step_mode: VertexStepMode,
    pub attributes: Vec<Attribute>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Attribute {
    pub format: VertexFormat,
    pub offset: Option<u64>,
    pub shader_location: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Tessellation {
    pub control: Option<String>,
    pub evaluation: Option<String>,
    pub patch_control_points: Option<u32>,
    pub output_control_points: Option<u32>,
    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    pub winding: Option<Winding>,
    pub point_mode: bool,
    pub domain_origin: DomainOrigin,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Geometry {
    pub entry_point: Option<String>,
    pub output: Option<GeometryOutput>,
    pub invocations: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Fragment {
    pub entry_point: Option<String>,
    pub enabled: Option<bool>,
    pub clamp_depth: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Compute {
    pub entry_point: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Pulling {
    pub group: Option<u32>,
    pub first_binding: u32,
    pub runtime_offsets: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Parameters {
    pub group: Option<u32>,
    pub binding: Option<u32>,
    pub immediates: bool,
    pub offset: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Primitive {
    pub topology: Option<PrimitiveTopology>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Multisample {
    pub count: Option<Spanned<u32>>,
    pub mask: Option<u32>,
    pub alpha_to_coverage_enabled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Clip {
    pub mode: ClipMode,
    pub planes: Option<Planes>,
    pub locations: Option<Vec<u32>>,
    pub clip_count: Option<u32>,
    pub cull_count: Option<u32>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a bit mask, \"runtime\" or { member = \"name\" }"
)]
pub enum Planes {
    Constant(u32),
    Runtime(Runtime),
    Member { member: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    Runtime,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Checks {
    pub bound_loops: Option<bool>,
    pub zero_workgroup_memory: Option<bool>,
    pub check_division: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Limits {
    pub max_inter_stage_shader_variables: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    pub count: Option<NonZeroU32>,
    pub msl_slot: Option<u8>,
    pub msl_id: Option<u32>,
    pub spirv_set: Option<u32>,
    pub spirv_binding: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Msl {
    pub version: Option<Spanned<String>>,
    pub sizes_slot: Option<u8>,
    pub argument_buffers: Option<ArgumentBuffers>,
    pub argument_buffer_slots: BTreeMap<u32, u8>,
    pub max_slot_array_length: u32,
    pub math_mode: MathMode,
    pub framebuffer_fetch: bool,
    pub function_constants: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Spirv {
    pub version: Option<Spanned<String>>,
    pub flip_y: bool,
    pub debug_names: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Wgsl {
    pub for_browser: bool,
}
