//! Fills the gaps in a buffer's layout with padding members, which stores then skip.
//!
//! naga's WGSL writer drops `@align` and `@size`, and neither it nor the MSL writer writes an
//! array's stride. Without padding members, the other members would silently move.
//!
//! ```wgsl
//! struct Block { first: f32, @align(8) second: f32 }      // before
//! struct Block { first: f32, padding: u32, second: f32 }  // after
//! ```

use std::{num::NonZeroU32, ops::Range};

use naga::{
    ArraySize, FastHashMap, Handle, Module, Scalar, Span, StructMember, Type, TypeInner, VectorSize,
};

use crate::{
    Error, ErrorKind, Place, Result,
    back::buffer_types::{self, BufferTypes, PartMap},
    ir::{Global, types},
};

/// A long gap is filled with structs of this size, and of four times that, and so on. Neither
/// uniform buffers nor immediates could hold an `array<u32>`.
const SMALLEST_BLOCK: u32 = 16;

/// Which gaps of a buffer get padding members.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Gaps {
    /// Those that WGSL's default layout would not have.
    Explicit,
    /// Every byte that holds no value, down to the fourth component of a `vec3`. For storage buffers.
    All,
}

/// Fills the gaps that `choose` gives for each buffer. Returns whether any buffer changed.
pub(crate) fn pad_buffers(
    module: &mut Module,
    choose: impl Fn(Global) -> Option<Gaps>,
) -> Result<bool> {
    let mut padder = Padder {
        module,
        gaps: Gaps::Explicit,
        new_types: BufferTypes::default(),
        done: FastHashMap::default(),
    };
    let mut changed = false;
    for (buffer, ty) in buffer_types::buffers(padder.module).collect::<Vec<_>>() {
        let Some(gaps) = choose(buffer) else { continue };
        padder.gaps = gaps;
        let padded = padder.buffer(ty)?;
        if padded != ty {
            padder.new_types.retype(buffer, padded);
            changed = true;
        }
    }
    padder.new_types.apply(padder.module)?;
    Ok(changed)
}

struct Padder<'a> {
    module: &'a mut Module,
    gaps: Gaps,
    new_types: BufferTypes,
    done: FastHashMap<(Handle<Type>, u32, Gaps), Handle<Type>>,
}

impl Padder<'_> {
    fn buffer(&mut self, ty: Handle<Type>) -> Result<Handle<Type>> {
        match self.module.types[ty].inner {
            // The binding may end after the third component, so there is no room for a padding member.
            TypeInner::Vector { size: VectorSize::Tri, scalar } if self.gaps == Gaps::All => {
                let inner = self.three_scalars(scalar);
                Ok(self.new_types.add(self.module, ty, inner, PartMap::Same))
            }
            _ => self.padded(ty, types::size_of(self.module, ty)),
        }
    }

    /// `ty` or its padded replacement. A struct grows to fill `room`, as far as its alignment
    /// allows: in a uniform buffer nothing, not even padding, may follow close behind one.
    fn padded(&mut self, ty: Handle<Type>, room: u32) -> Result<Handle<Type>> {
        if let Some(&padded) = self.done.get(&(ty, room, self.gaps)) {
            return Ok(padded);
        }
        let (inner, parts) = match self.module.types[ty].inner.clone() {
            TypeInner::Struct { members, .. } => self.structure(ty, members, room)?,
            TypeInner::Array { base, size, stride } => self.array(ty, base, size, stride)?,
            TypeInner::BindingArray { base, size } => {
                let base = self.padded(base, types::size_of(self.module, base))?;
                (TypeInner::BindingArray { base, size }, PartMap::Same)
            }
            _ if self.gaps == Gaps::Explicit => return Ok(ty),
            TypeInner::Matrix { columns, rows: size @ VectorSize::Tri, scalar } => {
                let column = types::intern(self.module, TypeInner::Vector { size, scalar });
                self.array(ty, column, array_size(columns), 4 * u32::from(scalar.width))?
            }
            // naga packs a narrower `vec3` when a member follows it directly.
            TypeInner::Vector { size: VectorSize::Tri, scalar } if scalar.width == 8 => {
                (self.three_scalars(scalar), PartMap::Same)
            }
            _ => return Ok(ty),
        };
        let padded = match inner == self.module.types[ty].inner {
            true => ty,
            false => self.new_types.add(self.module, ty, inner, parts),
        };
        self.done.insert((ty, room, self.gaps), padded);
        Ok(padded)
    }

    fn three_scalars(&mut self, scalar: Scalar) -> TypeInner {
        let base = types::intern(self.module, TypeInner::Scalar(scalar));
        TypeInner::Array { base, size: array_size(VectorSize::Tri), stride: scalar.width.into() }
    }

    /// Whether `gap` gets padding members, if what follows it has that `alignment`.
    fn needs_filling(&self, gap: Range<u32>, alignment: u32) -> bool {
        match self.gaps {
            Gaps::Explicit => gap.start.next_multiple_of(alignment) != gap.end,
            Gaps::All => gap.start != gap.end,
        }
    }

    fn array(
        &mut self,
        array: Handle<Type>,
        element: Handle<Type>,
        size: ArraySize,
        stride: u32,
    ) -> Result<(TypeInner, PartMap)> {
        let base = self.padded(element, stride)?;
        let (alignment, end) = self.layout(base);
        if !self.needs_filling(end..stride, alignment) {
            return Ok((TypeInner::Array { base, size, stride }, PartMap::Same));
        }
        if stride < end || !stride.is_multiple_of(alignment) {
            return Err(too_tight("an array's elements", self.module.types.get_span(array).into()));
        }
        let mut members = vec![member("value", base, 0)];
        self.fill(&mut members, end..stride, base);
        let inner = TypeInner::Struct { members, span: stride };
        let ty = Type { name: Some("PaddedElement".to_owned()), inner };
        let base = self.module.types.insert(ty, Span::UNDEFINED);
        Ok((TypeInner::Array { base, size, stride }, PartMap::WrappedElements))
    }

    fn structure(
        &mut self,
        ty: Handle<Type>,
        originals: Vec<StructMember>,
        room: u32,
    ) -> Result<(TypeInner, PartMap)> {
        let (alignment, own_size) = self.layout(ty);
        let size = (room - room % alignment).max(own_size.next_multiple_of(alignment));
        let is_runtime_sized = types::runtime_array(self.module, ty).is_some();
        let (mut members, mut indices, mut end) = (Vec::new(), Vec::new(), 0_u32);

        for (index, original) in originals.iter().enumerate() {
            let (offset, (own_alignment, own_size)) = (original.offset, self.layout(original.ty));
            if offset < end || !offset.is_multiple_of(own_alignment) {
                let place = Place::member(self.module.types.get_span(ty), original.name.clone());
                return Err(too_tight("a struct's members", place));
            }
            if self.needs_filling(end..offset, own_alignment) {
                self.fill(&mut members, end..offset, ty);
            }
            let (next, next_alignment) = match originals.get(index + 1) {
                Some(next) => (next.offset, self.layout(next.ty).0),
                None => (size, alignment),
            };
            let is_followed_by_gap = (offset + own_size).next_multiple_of(next_alignment) < next;
            let room = if is_followed_by_gap { next - offset } else { own_size };
            let padded = self.padded(original.ty, room)?;
            indices.push(members.len() as u32);
            members.push(StructMember { ty: padded, ..original.clone() });
            end = offset + types::size_of(self.module, padded);
        }
        if !is_runtime_sized && self.needs_filling(end..size, alignment) {
            self.fill(&mut members, end..size, ty);
        }
        Ok((TypeInner::Struct { members, span: size }, PartMap::Members(indices)))
    }

    /// Alignment and size.
    fn layout(&self, ty: Handle<Type>) -> (u32, u32) {
        (types::alignment_of(self.module, ty) * 1, types::size_of(self.module, ty))
    }

    /// Appends members that cover `gap`, none of them aligned more strictly than `host`.
    fn fill(&mut self, members: &mut Vec<StructMember>, gap: Range<u32>, host: Handle<Type>) {
        let mut at = gap.start;
        while at < gap.end {
            let left = gap.end - at;
            let is_narrow = self.layout(host).0 < 4 || !at.is_multiple_of(4) || left < 4;
            let scalar = if is_narrow { self.narrow_scalar(host) } else { Scalar::U32 };
            let mut ty = types::intern(self.module, TypeInner::Scalar(scalar));
            let mut size = SMALLEST_BLOCK;
            while size <= left && at.is_multiple_of(SMALLEST_BLOCK) {
                ty = self.block(ty, size);
                size = size.saturating_mul(4);
            }
            members.push(member("padding", ty, at));
            at += types::size_of(self.module, ty);
        }
    }

    /// A 16-bit scalar that needs no other `enable` than `host` does.
    fn narrow_scalar(&self, host: Handle<Type>) -> Scalar {
        let inside = self.module.types.iter().zip(types::contained(self.module, [host]));
        let mut scalars =
            inside.filter_map(|((_, ty), inside)| ty.inner.scalar().filter(|_| inside));
        scalars.find(|scalar| scalar.width == 2).unwrap_or(Scalar::F16)
    }

    /// A struct of `size` bytes, all of them in members of the type `part`.
    fn block(&mut self, part: Handle<Type>, size: u32) -> Handle<Type> {
        let names = ('a'..).take((size / types::size_of(self.module, part)) as usize);
        let members = names.map(|name| (name.to_string(), part, None));
        types::structure(self.module, format!("Padding{size}Bytes"), members, Span::UNDEFINED)
    }
}

fn array_size(length: VectorSize) -> ArraySize {
    ArraySize::Constant(NonZeroU32::new(length as u32).unwrap_or(NonZeroU32::MIN))
}

fn member(name: &str, ty: Handle<Type>, offset: u32) -> StructMember {
    StructMember { name: Some(name.to_owned()), ty, binding: None, offset }
}

fn too_tight(what: &str, place: Place) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{what} lie closer together than WGSL can put them"))
        .label(place, "in a buffer")
        .note("lay the buffer out by the rules of std140 or std430")
}
