//! The vertex layouts, and the ways of fetching them that are compared.

use naga_pipeline::{
    RenderPipeline, Robustness, Shader, VertexBuffer,
    naga::Module,
    passes::robustness::add_bounds_checks,
    wgpu_types::{VertexAttribute, VertexFormat, VertexStepMode},
};

use crate::Result;

/// Every attribute reaches the position. The triangles are tiny, so no fragment is shaded.
const SHADE: &str = "
    fn shade(position: vec3f, normal: vec3f, uv: vec2f) -> vec4f {
        return vec4f(position + normal * uv.x * 1e-6 + uv.y * 1e-6, 1.0);
    }";

const ENTRY: &str = "
    @vertex fn vs(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f)
        -> @builtin(position) vec4f { return shade(position, normal, uv); }";

pub struct Layout {
    pub name: &'static str,
    pub buffer: VertexBuffer,
    /// The arguments of `shade`, from the vertex's 16-byte pieces at `quads[first]`.
    from_quads: &'static str,
}

pub fn layouts() -> [Layout; 2] {
    let buffer = |array_stride, attributes: [(VertexFormat, u64); 3]| VertexBuffer {
        array_stride,
        step_mode: VertexStepMode::Vertex,
        attributes: (0..)
            .zip(attributes)
            .map(|(shader_location, (format, offset))| VertexAttribute {
                format,
                offset,
                shader_location,
            })
            .collect(),
    };
    use VertexFormat::*;
    [
        Layout {
            name: "float, 32 bytes",
            buffer: buffer(32, [(Float32x3, 0), (Float32x3, 12), (Float32x2, 24)]),
            from_quads:
                "let a = bitcast<vec4f>(quads[first]); let b = bitcast<vec4f>(quads[first + 1]);
                         position = a.xyz; normal = vec3f(a.w, b.xy); uv = b.zw;",
        },
        Layout {
            name: "packed, 16 bytes",
            buffer: buffer(16, [(Float16x4, 0), (Snorm8x4, 8), (Unorm16x2, 12)]),
            from_quads: "let a = quads[first];
                         position = vec3f(unpack2x16float(a.x), unpack2x16float(a.y).x);
                         normal = unpack4x8snorm(a.z).xyz; uv = unpack2x16unorm(a.w);",
        },
    ]
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    FixedFunction,
    /// One check per buffer.
    Ours,
    /// Tint's way.
    ClampPerWord,
    Unchecked,
    /// Written by hand, with the same check as ours.
    WideLoads,
}

impl Variant {
    pub const ALL: [(Self, &str); 5] = [
        (Self::FixedFunction, "fixed function"),
        (Self::Ours, "ours"),
        (Self::ClampPerWord, "a clamp per word"),
        (Self::Unchecked, "no check"),
        (Self::WideLoads, "16-byte loads"),
    ];

    pub fn module(self, layout: &Layout) -> Result<Module> {
        let shader = Shader::from_wgsl(&format!("{SHADE} {ENTRY}"))?;
        let pulled = RenderPipeline::new(shader.entry("vs")?).vertex_buffers([&layout.buffer]);
        Ok(match self {
            Self::FixedFunction => shader.module().clone(),
            Self::Ours => pulled.to_naga()?.vertex.code,
            Self::Unchecked => pulled.robustness(Robustness::Off).to_naga()?.vertex.code,
            Self::ClampPerWord => {
                let mut module = Self::Unchecked.module(layout)?;
                add_bounds_checks(&mut module, &Default::default())?;
                module
            }
            Self::WideLoads => {
                let (stride, decode) = (layout.buffer.array_stride / 16, layout.from_quads);
                let source = format!(
                    "{SHADE} @group(0) @binding(0) var<storage> quads: array<vec4u>;
                     @vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {{
                         var position: vec3f; var normal: vec3f; var uv: vec2f;
                         let count = arrayLength(&quads) / {stride};
                         if count > 0 {{ let first = min(index, count - 1) * {stride}; {decode} }}
                         return shade(position, normal, uv);
                     }}"
                );
                Shader::from_wgsl(&source)?.module().clone()
            }
        })
    }
}
