//! One input or output of a stage.

use std::{fmt, num::NonZeroU32};

use naga::{
    ArraySize, Binding, BuiltIn, Handle, Interpolation, Module, Sampling, Scalar, ScalarKind, Span,
    Type, TypeInner, VectorSize,
};

use super::{ExtraBuiltIn, builtins};
use crate::{Place, ir::types};

/// An input or output that has a location or is a builtin, and cannot be split further.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// The declared name, followed by the index or member name of each step into a composite.
    pub name: String,
    /// What it holds.
    pub ty: LeafType,
    /// Its location and qualifiers, or its builtin.
    pub binding: Binding,
    /// The parameter, or the struct, that declares it.
    pub span: Span,
}

impl Leaf {
    /// A builtin, with its usual name and type.
    pub fn builtin(builtin: BuiltIn) -> Self {
        Self {
            name: builtins::name(builtin).to_owned(),
            ty: builtins::ty(builtin),
            binding: Binding::BuiltIn(builtin),
            span: Span::UNDEFINED,
        }
    }

    /// A builtin that naga's IR does not have.
    pub fn extra(builtin: ExtraBuiltIn) -> Self {
        let (name, ty, binding) = (builtin.to_string(), builtin.ty(), builtin.binding());
        Self { name, ty, binding, span: Span::UNDEFINED }
    }

    /// An input or output at `location`. As a varying it is perspective-correct, with this `sampling`,
    /// or flat if it holds integers.
    pub fn varying(name: String, ty: LeafType, location: u32, sampling: Sampling) -> Self {
        let (interpolation, sampling) = match ty.scalar.kind {
            ScalarKind::Float => (Interpolation::Perspective, Some(sampling)),
            _ => (Interpolation::Flat, None),
        };
        let binding = Binding::Location {
            location,
            interpolation: Some(interpolation),
            sampling,
            blend_src: None,
            per_primitive: false,
        };
        Self { name, ty, binding, span: Span::UNDEFINED }
    }

    /// What identifies it among the stage's inputs, or among its outputs.
    pub fn port(&self) -> Port {
        Port::of(&self.binding)
    }

    /// Its location, unless it is a builtin.
    pub fn location(&self) -> Option<u32> {
        self.port().as_location()
    }

    /// The locations that it takes: none for a builtin, two for a vector of over 16 bytes.
    pub fn locations(&self) -> std::ops::Range<u32> {
        let count = (self.ty.components() * u32::from(self.ty.scalar.width)).div_ceil(16);
        self.location().map_or(0..0, |first| first..first.saturating_add(count))
    }

    /// Where a diagnostic should point.
    pub fn place(&self) -> Place {
        Place::member(self.span, Some(self.name.clone()))
    }
}

/// Where a [`Leaf`] connects. Interfaces are sorted by this: locations first, then builtins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Port {
    /// `@location(location)`
    Location {
        /// The number.
        location: u32,
        /// Which of two blend sources a fragment output is.
        blend_src: Option<u32>,
    },
    /// `@builtin(...)`, without `@invariant`.
    BuiltIn(BuiltIn),
    /// A builtin that naga's IR does not have.
    Extra(ExtraBuiltIn),
}

impl Port {
    pub(crate) fn as_location(self) -> Option<u32> {
        match self {
            Self::Location { location, .. } => Some(location),
            Self::BuiltIn(_) | Self::Extra(_) => None,
        }
    }

    /// `@location(location)`
    pub const fn location(location: u32) -> Self {
        Self::Location { location, blend_src: None }
    }

    /// The port that `binding` declares.
    pub fn of(binding: &Binding) -> Self {
        match *binding {
            Binding::Location { location, blend_src, .. } => ExtraBuiltIn::at(location)
                .map_or(Self::Location { location, blend_src }, Self::Extra),
            Binding::BuiltIn(builtin) => builtin.into(),
        }
    }
}

impl From<ExtraBuiltIn> for Port {
    fn from(builtin: ExtraBuiltIn) -> Self {
        Self::Extra(builtin)
    }
}

impl From<BuiltIn> for Port {
    fn from(builtin: BuiltIn) -> Self {
        Self::BuiltIn(match builtin {
            BuiltIn::Position { .. } => BuiltIn::Position { invariant: false },
            other => other,
        })
    }
}

impl fmt::Display for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Location { location, blend_src: None } => {
                write!(formatter, "@location({location})")
            }
            Self::Location { location, blend_src: Some(source) } => {
                write!(formatter, "@location({location}) @blend_src({source})")
            }
            Self::BuiltIn(builtin) => write!(formatter, "@builtin({})", builtins::name(builtin)),
            Self::Extra(builtin) => write!(formatter, "@builtin({builtin})"),
        }
    }
}

/// The type of a [`Leaf`]. It needs no module, so the leaves of two shaders compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LeafType {
    /// The type of a component.
    pub scalar: Scalar,
    /// The number of components, for a vector.
    pub size: Option<VectorSize>,
    /// The length, for the arrays that stay whole: clip and cull distances, and per-vertex inputs.
    pub length: Option<NonZeroU32>,
}

impl LeafType {
    /// A single `scalar`.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self { scalar, size: None, length: None }
    }

    /// A vector of `scalar`s.
    pub const fn vector(scalar: Scalar, size: VectorSize) -> Self {
        Self { scalar, size: Some(size), length: None }
    }

    /// The number of components of the scalar or vector.
    pub fn components(self) -> u32 {
        self.size.map_or(1, u32::from)
    }

    /// The type in `module`.
    pub fn intern(self, module: &mut Module) -> Handle<Type> {
        let element = types::intern(module, types::numeric(self.scalar, self.size));
        self.length.map_or(element, |length| types::array(module, element, Some(length)))
    }

    /// `inner`, if it is a scalar, a vector or a fixed-size array of those.
    pub(super) fn of(module: &Module, inner: &TypeInner) -> Option<Self> {
        let (element, length) = match *inner {
            TypeInner::Array { base, size: ArraySize::Constant(length), stride }
                if stride
                    == types::alignment_of(module, base).round_up(types::size_of(module, base)) =>
            {
                (&module.types[base].inner, Some(length))
            }
            _ => (inner, None),
        };
        let (size, scalar) = element.vector_size_and_scalar()?;
        Some(Self { scalar, size, length })
    }
}

impl fmt::Display for LeafType {
    /// As WGSL spells it.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = u32::from(self.scalar.width) * 8;
        match (self.length, self.size, self.scalar.kind) {
            (Some(length), ..) => {
                write!(formatter, "array<{}, {length}>", Self { length: None, ..*self })
            }
            (_, Some(size), _) => {
                write!(formatter, "vec{}<{}>", size as u8, Self::scalar(self.scalar))
            }
            (.., ScalarKind::Bool) => formatter.write_str("bool"),
            (.., ScalarKind::Uint) => write!(formatter, "u{bits}"),
            (.., ScalarKind::Sint | ScalarKind::AbstractInt) => write!(formatter, "i{bits}"),
            (.., ScalarKind::Float | ScalarKind::AbstractFloat) => write!(formatter, "f{bits}"),
        }
    }
}
