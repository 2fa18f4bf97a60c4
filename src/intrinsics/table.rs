//! Every intrinsic, with its parameters and its effects.

/// An operation that naga's IR lacks.
///
/// Parameters in brackets are there only if the texture is an array (`layer`), or is no cube
/// (`offset`, a constant).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Intrinsic {
    /// `(texture)`: later reads by this invocation see its earlier writes.
    TextureFence,
    /// `(x) -> tanh(x)`, whatever the compiler's math mode.
    PreciseTanh,
    /// `(y, x) -> atan2(y, x)`, whatever the compiler's math mode.
    PreciseAtan2,
    /// `() -> 0u`, which the target's compiler cannot fold.
    VolatileZero,
    /// `() -> bool`: whether the fragment only runs for its neighbours' derivatives.
    IsHelperInvocation,
    /// `(texture, coordinate, [layer], value) -> previous`. The coordinate and the layer are signed.
    /// The caller checks the bounds.
    ImageAtomic(ImageAtomic),
    /// `(texture, sampler, coordinate) -> vec2f`: the level that would be read, and the level of
    /// detail before it is clamped.
    QueryLevel,
    /// `(texture, sampler, coordinate, [layer], reference?, level.., lowest level?, [offset])`
    Sample(Sample),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageAtomic {
    Add,
    And,
    Or,
    Xor,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    Exchange,
    /// Has one more parameter, the value that is expected.
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sample {
    /// Takes a depth reference.
    pub(crate) compares: bool,
    pub(crate) level: Level,
}

/// How a sample's level of detail is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Level {
    Exact,
    Bias,
    Gradients,
    /// With a lowest level.
    ClampedBias,
    /// With a lowest level.
    ClampedGradients,
}

impl Level {
    pub(crate) fn is_clamped(self) -> bool {
        matches!(self, Self::ClampedBias | Self::ClampedGradients)
    }

    pub(crate) fn has_gradients(self) -> bool {
        matches!(self, Self::Gradients | Self::ClampedGradients)
    }

    pub(crate) fn is_implicit(self) -> bool {
        matches!(self, Self::Bias | Self::ClampedBias)
    }
}

/// What a pass must assume of a call, besides that its result is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effects {
    None,
    /// Needs the neighbouring fragments to be running.
    TakesDerivatives,
    /// Writes nothing, but must stay where it is.
    OrdersMemory,
    /// Writes memory outside the invocation, which a discarded fragment must not.
    Writes,
}

pub(super) struct Row {
    /// An identifier that does not end in a digit.
    pub(super) name: &'static str,
    /// What an error calls it.
    pub(super) feature: &'static str,
    pub(super) effects: Effects,
    /// Whether the placeholder's body will do for a target that has no other.
    pub(super) is_in_ir: bool,
    /// The first version of MSL that has it on every platform.
    pub(super) msl_version: (u8, u8),
}

impl Intrinsic {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        use {ImageAtomic::*, Level::*};
        let for_metal = [Self::TextureFence, Self::PreciseTanh, Self::PreciseAtan2];
        let plain = for_metal.into_iter().chain([
            Self::VolatileZero,
            Self::IsHelperInvocation,
            Self::QueryLevel,
        ]);
        let bitwise = [Add, And, Or, Xor, Exchange, CompareExchange];
        let atomics = bitwise.into_iter().chain([SignedMin, SignedMax, UnsignedMin, UnsignedMax]);
        let samples = [Exact, Bias, Gradients, ClampedBias, ClampedGradients]
            .into_iter()
            .flat_map(|level| [false, true].map(|compares| Sample { compares, level }));
        plain.chain(atomics.map(Self::ImageAtomic)).chain(samples.map(Self::Sample))
    }

    pub(super) fn row(self) -> Row {
        let row = |name, feature, effects, msl_version| Row {
            name,
            feature,
            effects,
            is_in_ir: false,
            msl_version,
        };
        let in_ir = |name, effects| Row { is_in_ir: true, ..row(name, name, effects, (2, 0)) };
        match self {
            Self::TextureFence => in_ir("texture_fence", Effects::OrdersMemory),
            Self::PreciseTanh => in_ir("precise_tanh", Effects::None),
            Self::PreciseAtan2 => in_ir("precise_angle", Effects::None),
            Self::VolatileZero => in_ir("volatile_zero", Effects::None),
            Self::IsHelperInvocation => {
                row("is_helper", "a test for a helper invocation", Effects::None, (2, 3))
            }
            Self::QueryLevel => {
                let feature = "a query of the level of detail";
                row("query_level", feature, Effects::TakesDerivatives, (2, 2))
            }
            Self::ImageAtomic(atomic) => {
                let name = match atomic {
                    ImageAtomic::Add => "image_atomic_add",
                    ImageAtomic::And => "image_atomic_and",
                    ImageAtomic::Or => "image_atomic_or",
                    ImageAtomic::Xor => "image_atomic_xor",
                    ImageAtomic::SignedMin => "image_atomic_signed_min",
                    ImageAtomic::SignedMax => "image_atomic_signed_max",
                    ImageAtomic::UnsignedMin => "image_atomic_unsigned_min",
                    ImageAtomic::UnsignedMax => "image_atomic_unsigned_max",
                    ImageAtomic::Exchange => "image_atomic_exchange",
                    ImageAtomic::CompareExchange => "image_atomic_compare_exchange",
                };
                let feature = "an atomic operation on an image that exchanges, mixes signs or has its result used";
                row(name, feature, Effects::Writes, (3, 1))
            }
            Self::Sample(Sample { compares, level }) => {
                let name = match (compares, level) {
                    (false, Level::Exact) => "sample_level",
                    (false, Level::Bias) => "sample_bias",
                    (false, Level::Gradients) => "sample_gradients",
                    (false, Level::ClampedBias) => "sample_bias_clamped",
                    (false, Level::ClampedGradients) => "sample_gradients_clamped",
                    (true, Level::Exact) => "compare_level",
                    (true, Level::Bias) => "compare_bias",
                    (true, Level::Gradients) => "compare_gradients",
                    (true, Level::ClampedBias) => "compare_bias_clamped",
                    (true, Level::ClampedGradients) => "compare_gradients_clamped",
                };
                let feature = match (level.is_clamped(), compares) {
                    (true, _) => "a clamp on the level of detail (`MinLod`)",
                    (_, true) => {
                        "a depth comparison with a bias, gradients or a level other than 0"
                    }
                    (_, false) => "sampling a depth texture between its levels",
                };
                let effects =
                    if level.is_implicit() { Effects::TakesDerivatives } else { Effects::None };
                row(name, feature, effects, if compares { (2, 3) } else { (2, 2) })
            }
        }
    }
}
