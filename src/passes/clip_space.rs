//! Converts the position from the clip space that a shader was written for.

use naga::{BuiltIn, Scalar};

use crate::stage::{Leaf, Stage};

/// How a shader's clip space differs from the target's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "camelCase")
)]
pub struct ClipSpace {
    /// Negates the position's y, which also reverses the winding of triangles.
    pub flip_y: bool,
    /// The range of z over w that the shader was written for.
    pub depth_range: DepthRange,
}

/// The range of a position's z over its w.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum DepthRange {
    /// As in WebGPU, Vulkan, Metal and Direct3D.
    #[default]
    ZeroToOne,
    /// As in OpenGL.
    NegativeOneToOne,
}

/// Converts the position that the last stage before the rasterizer outputs.
///
/// ```wgsl
/// return Out(p);                                         // before
/// return Out(vec4f(p.x, -p.y, (p.z + p.w) * 0.5, p.w));  // after, with both conversions
/// ```
pub(crate) fn convert_position(stage: &mut Stage, from: ClipSpace) {
    if from == ClipSpace::default() {
        return;
    }
    stage.edit(|b, wrapper| {
        let (outputs, position) = (wrapper.run_shader(b), BuiltIn::Position { invariant: false });
        let Some(before) = outputs.get(position) else { return };
        let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|index| b.field(before, index));
        if from.flip_y {
            y = b.multiply(y, -1.0);
        }
        if from.depth_range == DepthRange::NegativeOneToOne {
            z = b.multiply(b.add(z, w), 0.5);
        }
        outputs.set(Leaf::builtin(position), b.vector(Scalar::F32, vec![x, y, z, w]));
    });
}
