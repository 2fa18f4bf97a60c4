//! Vulkan's fixed-function tessellator, as shader functions.
//!
//! ```wgsl
//! struct Patch { outer: vec4i, inner: vec2i }    // all zeros: a culled patch
//!
//! fn prepare(outer: vec4f, inner: vec2f) -> Patch
//! fn primitive_count(levels: Patch) -> u32
//! fn coordinate(levels: Patch, primitive: u32, corner: u32) -> vec3f
//!
//! // For indexed draws: `coordinate` equals `vertex_coordinate` of `vertex_of`.
//! fn vertex_count(levels: Patch) -> u32
//! fn vertex_of(levels: Patch, primitive: u32, corner: u32) -> u32
//! fn vertex_coordinate(levels: Patch, vertex: u32) -> vec3f
//! ```
//!
//! The functions have no loops and touch no memory. An index past the count gives a meaningless
//! result, and does no other harm.
//!
//! Where Vulkan leaves a choice, the vertices and triangles are those of Direct3D's pattern, which
//! lavapipe also makes. The order of a patch's primitives, and which corner of a triangle comes
//! first, are our own. Coordinates are multiples of 2^-16, so in the triangle domain with
//! fractional spacing, a triangle that is about that thin can be flipped by rounding.

/// The highest tessellation level. Higher ones are clamped to it.
pub(crate) const MAX_LEVEL: u32 = 64;

/// The shape that is subdivided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Domain {
    /// With barycentric coordinates.
    Triangles,
    /// The unit square.
    Quads,
    /// Lines across the unit square.
    Isolines,
}

/// How a level becomes the segments of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Spacing {
    /// Segments of one length. The level is rounded up.
    Equal,
    /// An even number of segments, two of which grow with the level.
    FractionalEven,
    /// An odd number of segments, two of which grow with the level.
    FractionalOdd,
}

/// The order of each triangle's corners, as seen in the domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Winding {
    /// Clockwise.
    Clockwise,
    /// Counter-clockwise.
    CounterClockwise,
}

/// Where (0, 0) of the domain lies. It changes what [`Winding`] means, and no coordinate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum DomainOrigin {
    /// As in Vulkan by default, Direct3D and Metal.
    #[default]
    UpperLeft,
    /// As in OpenGL.
    LowerLeft,
}

/// All that the tessellator needs to know, apart from a patch's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Modes {
    pub domain: Domain,
    pub spacing: Spacing,
    pub winding: Winding,
    pub origin: DomainOrigin,
    /// Makes one point for each vertex, in place of triangles or lines.
    pub point_mode: bool,
}

/// The size of a tessellated patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    pub primitives: u32,
    pub vertices: u32,
}

impl Modes {
    /// The number of vertices in one primitive.
    pub fn corners(self) -> u32 {
        match self.domain {
            _ if self.point_mode => 1,
            Domain::Isolines => 2,
            Domain::Triangles | Domain::Quads => 3,
        }
    }

    /// The most that one patch can produce.
    pub fn max_counts(self) -> Counts {
        let n = MAX_LEVEL - u32::from(self.spacing == Spacing::FractionalOdd);
        let (primitives, vertices) = match self.domain {
            Domain::Triangles => (3 * n * n / 2, (3 * (n + 1) * (n + 1)).div_ceil(4)),
            Domain::Quads => (2 * n * n, (n + 1) * (n + 1)),
            Domain::Isolines => (MAX_LEVEL * n, MAX_LEVEL * (n + 1)),
        };
        Counts { primitives: if self.point_mode { vertices } else { primitives }, vertices }
    }

    /// The tessellator's functions for these modes. They use no global variable.
    pub fn wgsl(self) -> String {
        let constants = format!(
            "const MAX_LEVEL = {MAX_LEVEL};\n\
             const FRACTIONAL_EVEN = {};\n\
             const FRACTIONAL_ODD = {};\n\
             const NEGATIVE_AREA = {};\n",
            self.spacing == Spacing::FractionalEven,
            self.spacing == Spacing::FractionalOdd,
            self.has_negative_area(),
        );
        let stitch = include_str!("stitch.wgsl");
        let domain: &[&str] = match self.domain {
            Domain::Triangles => &[stitch, include_str!("triangles.wgsl")],
            Domain::Quads => &[stitch, include_str!("quads.wgsl")],
            Domain::Isolines => &[include_str!("isolines.wgsl")],
        };
        let output = if self.point_mode {
            include_str!("point_mode.wgsl")
        } else {
            include_str!("primitives.wgsl")
        };
        let common = [&constants, include_str!("spacing.wgsl"), include_str!("patch.wgsl")];
        [&common, domain, &[output]].concat().join("\n")
    }

    /// Whether triangles have a negative signed area in (u, v), by which Vulkan defines winding.
    fn has_negative_area(self) -> bool {
        let is_upper_left = self.origin == DomainOrigin::UpperLeft;
        self.domain != Domain::Isolines
            && (self.winding == Winding::CounterClockwise) == is_upper_left
    }
}
