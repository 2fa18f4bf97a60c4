//! Which runtime parameters a pipeline has, and their bytes.

use std::{
    fmt,
    num::{NonZeroU16, NonZeroU32},
};

use naga::ResourceBinding;

use crate::{Error, ErrorKind, Result};

/// A value that the host gives at draw or dispatch time. Each is four bytes, little-endian.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "camelCase"))]
#[non_exhaustive]
pub enum Parameter {
    /// The bytes bound for one of the shader's own buffers that ends in a runtime-sized array.
    BufferSize {
        /// The buffer's `@group`.
        group: u32,
        /// The buffer's `@binding`.
        binding: u32,
    },
    /// The bytes bound for a pulled vertex buffer.
    VertexBufferSize {
        /// Its index among the pipeline's vertex buffers.
        buffer: u32,
    },
    /// The bytes, a multiple of 4, between the start of a pulled buffer's binding and vertex 0.
    VertexBufferOffset {
        /// Its index among the pipeline's vertex buffers.
        buffer: u32,
    },
    /// Bit *i* switches clip plane *i* on.
    ClipPlanes,
    /// The smallest depth that a fragment may write, an `f32`.
    MinDepth,
    /// The largest depth that a fragment may write, an `f32`.
    MaxDepth,
    /// One that a user's pass has [added](crate::Stage::add_parameter).
    Pass {
        /// The name that the pass gave it.
        name: String,
    },
}

impl Parameter {
    /// The size of the buffer at `binding`.
    pub fn size_of(ResourceBinding { group, binding }: ResourceBinding) -> Self {
        Self::BufferSize { group, binding }
    }
}

impl fmt::Display for Parameter {
    /// The name of its member in the shader.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BufferSize { group, binding } => {
                write!(formatter, "buffer_{group}_{binding}_size")
            }
            Self::VertexBufferSize { buffer } => write!(formatter, "vertex_buffer_{buffer}_size"),
            Self::VertexBufferOffset { buffer } => {
                write!(formatter, "vertex_buffer_{buffer}_offset")
            }
            Self::ClipPlanes => formatter.write_str("clip_planes"),
            Self::Pass { name } => formatter.write_str(name),
            Self::MinDepth => formatter.write_str("min_depth"),
            Self::MaxDepth => formatter.write_str("max_depth"),
        }
    }
}

/// One member of the parameter struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub struct Field {
    /// What it holds.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub parameter: Parameter,
    /// Its first byte, from the start of the struct.
    pub offset: u32,
    /// For the sizes of a binding array, how many follow one another.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub count: Option<NonZeroU32>,
}

/// The members of the parameter struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "UncheckedLayout")
)]
pub struct Layout {
    size: u32,
    fields: Vec<Field>,
}

/// Places `fields` one after another, and returns the size of their struct.
///
/// A struct of 4 GiB or more gets `u32::MAX`, which no target accepts.
fn assign_offsets(fields: &mut [Field]) -> u32 {
    let align = |offset: u32, to| offset.checked_next_multiple_of(to).unwrap_or(u32::MAX);
    let (mut end, mut alignment) = (0, 4);
    for field in fields {
        // An array in a uniform buffer has 16-byte elements, here with four sizes in each.
        let own_alignment = if field.count.is_some() { 16 } else { 4 };
        let size = field.count.map_or(4, |count| count.get().div_ceil(4).saturating_mul(16));
        alignment = own_alignment.max(alignment);
        field.offset = align(end, own_alignment);
        end = field.offset.saturating_add(size);
    }
    align(end, alignment)
}

/// A [`Layout`] as it is deserialized.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct UncheckedLayout {
    size: u32,
    fields: Vec<Field>,
}

#[cfg(feature = "serde")]
impl TryFrom<UncheckedLayout> for Layout {
    type Error = &'static str;

    fn try_from(UncheckedLayout { size, fields }: UncheckedLayout) -> Result<Self, Self::Error> {
        let mut placed = fields.clone();
        (assign_offsets(&mut placed) == size && size != u32::MAX && placed == fields)
            .then_some(Self { size, fields })
            .ok_or("the offsets or the size of the runtime parameters do not match their members")
    }
}

impl Layout {
    /// Appends `parameter`, unless it is already a member.
    pub fn add(&mut self, parameter: Parameter) {
        self.add_field(Field { parameter, offset: 0, count: None });
    }

    /// Appends the size of the buffer, or of each of `count` buffers, at `binding`.
    pub fn add_buffer_size(&mut self, binding: ResourceBinding, count: Option<NonZeroU16>) {
        let parameter = Parameter::size_of(binding);
        self.add_field(Field { parameter, offset: 0, count: count.map(NonZeroU32::from) });
    }

    /// Appends the members of `other` that this does not have yet.
    pub fn merge(&mut self, other: &Self) {
        other.fields.iter().for_each(|field| self.add_field(field.clone()));
    }

    fn add_field(&mut self, field: Field) {
        match self.fields.iter_mut().find(|each| each.parameter == field.parameter) {
            // Two stages may declare one binding differently.
            Some(known) => known.count = known.count.max(field.count),
            None => self.fields.push(field),
        }
        self.size = assign_offsets(&mut self.fields);
    }

    /// The members, by offset.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The size of the struct in bytes.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The struct's bytes. `values` must hold every parameter that it has, and may hold more.
    pub fn bytes(&self, values: &Values) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for field in &self.fields {
            let error = |problem: String| {
                Error::new(
                    ErrorKind::Binding,
                    format!("the runtime parameter `{}` {problem}", field.parameter),
                )
            };
            let words =
                values.0.get(&field.parameter).ok_or_else(|| error("has no value".into()))?;
            let count = field.count.map_or(1, NonZeroU32::get) as usize;
            if words.len() != count {
                return Err(error(format!("takes {count} values, not {}", words.len())));
            }
            bytes.resize(field.offset as usize, 0);
            for word in words {
                if matches!(field.parameter, Parameter::VertexBufferOffset { .. }) && word % 4 != 0
                {
                    return Err(error(format!("is {word}, which is no multiple of 4")));
                }
                bytes.extend(word.to_le_bytes());
            }
        }
        bytes.resize(self.size as usize, 0);
        Ok(bytes)
    }
}

/// What the host has bound and set, for [`Layout::bytes`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(std::collections::BTreeMap<Parameter, Vec<u32>>);

impl Values {
    /// Sets the size of the buffer at `binding`.
    #[must_use]
    pub fn buffer_size(self, binding: ResourceBinding, bytes: u32) -> Self {
        self.buffer_array_sizes(binding, &[bytes])
    }

    /// Sets the size of each buffer in the binding array at `binding`.
    #[must_use]
    pub fn buffer_array_sizes(mut self, binding: ResourceBinding, bytes: &[u32]) -> Self {
        self.0.insert(Parameter::size_of(binding), bytes.to_vec());
        self
    }

    /// Sets the size of what is bound for vertex buffer `buffer`.
    #[must_use]
    pub fn vertex_buffer_size(self, buffer: u32, bytes: u32) -> Self {
        self.with(Parameter::VertexBufferSize { buffer }, bytes)
    }

    /// Sets where vertex 0 lies in what is bound for vertex buffer `buffer`.
    #[must_use]
    pub fn vertex_buffer_offset(self, buffer: u32, bytes: u32) -> Self {
        self.with(Parameter::VertexBufferOffset { buffer }, bytes)
    }

    /// Switches on the clip planes whose bits are set.
    #[must_use]
    pub fn clip_planes(self, mask: u32) -> Self {
        self.with(Parameter::ClipPlanes, mask)
    }

    /// Sets the viewport's depth range, in either order.
    #[must_use]
    pub fn depth_range(self, near: f32, far: f32) -> Self {
        self.with(Parameter::MinDepth, near.min(far).to_bits())
            .with(Parameter::MaxDepth, near.max(far).to_bits())
    }

    /// Sets a parameter that a user's pass has [added](crate::Stage::add_parameter): a `u32`, or
    /// the bits of an `i32` or `f32`.
    #[must_use]
    pub fn pass(self, name: impl Into<String>, bits: u32) -> Self {
        self.with(Parameter::Pass { name: name.into() }, bits)
    }

    fn with(mut self, parameter: Parameter, word: u32) -> Self {
        self.0.insert(parameter, vec![word]);
        self
    }
}
