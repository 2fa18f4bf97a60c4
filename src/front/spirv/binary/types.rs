//! Inspects and creates types and constants.

use rspirv::spirv::{Dim, Op, StorageClass, Word};

use super::{Binary, Id, NO_ID};
use crate::{
    Result,
    front::spirv::errors::{malformed, too_large, unsupported, unsupported_instruction},
};

/// The longest array that may be split into its elements.
const MAX_PARTS: u32 = 16_384;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::front::spirv) enum Type {
    Void,
    Numeric(Numeric),
    Matrix { column: Id, columns: u32 },
    Array { element: Id, length: Option<u32> },
    Struct(Vec<Id>),
    Pointer { class: StorageClass, pointee: Id },
    Image(Image),
    Sampler,
    SampledImage(Id),
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::front::spirv) struct Numeric {
    pub kind: Kind,
    pub bits: u32,
    /// One for a scalar.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::front::spirv) enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::front::spirv) struct Image {
    pub texel: Id,
    pub dim: Dim,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    pub storage: bool,
    pub format: Word,
}

impl Numeric {
    pub const BOOL: Self = Self { kind: Kind::Bool, bits: 32, count: 1 };
    pub const INT: Self = Self { kind: Kind::Signed, bits: 32, count: 1 };
    pub const UINT: Self = Self { kind: Kind::Unsigned, bits: 32, count: 1 };
    pub const FLOAT: Self = Self { kind: Kind::Float, bits: 32, count: 1 };

    pub fn with_count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }
}

impl Image {
    /// How many coordinates pick a texel of one layer.
    pub fn coordinates(self) -> u32 {
        match self.dim {
            Dim::Dim1D => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }
}

impl Binary {
    pub fn ty(&self, id: Id) -> Result<Type> {
        let invalid = || malformed(format!("%{id} is not a valid type"));
        Ok(match self.definition(id)?.parts() {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Numeric(Numeric::BOOL),
            (Op::TypeInt, &[bits @ (16 | 32 | 64), signed]) => {
                let kind = if signed == 0 { Kind::Unsigned } else { Kind::Signed };
                Type::Numeric(Numeric { kind, bits, count: 1 })
            }
            (Op::TypeInt, [8, _]) => return Err(unsupported("an 8-bit integer")),
            (Op::TypeFloat, [_, _]) => {
                return Err(unsupported("a float format other than IEEE 754"));
            }
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => {
                Type::Numeric(Numeric { kind: Kind::Float, bits, count: 1 })
            }
            (Op::TypeVector, &[component, count @ 2..=4]) => {
                let scalar = Some(self.numeric(component)?).filter(|scalar| scalar.count == 1);
                Type::Numeric(scalar.ok_or_else(invalid)?.with_count(count))
            }
            (Op::TypeMatrix, &[column, columns @ 2..=4]) if self.numeric(column)?.count > 1 => {
                Type::Matrix { column, columns }
            }
            (Op::TypeArray, &[element, length]) => {
                let length = self.constant_value(length).filter(|&length| length > 0);
                Type::Array { element, length: Some(length.ok_or_else(invalid)?) }
            }
            (Op::TypeRuntimeArray, &[element]) => Type::Array { element, length: None },
            (Op::TypeStruct, members) => Type::Struct(members.to_vec()),
            (Op::TypePointer, &[class, pointee]) => {
                Type::Pointer { class: StorageClass::from_u32(class).ok_or_else(invalid)?, pointee }
            }
            (Op::TypeImage, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
                Type::Image(Image {
                    texel,
                    dim: Dim::from_u32(dim).ok_or_else(invalid)?,
                    depth: depth == 1,
                    arrayed: arrayed != 0,
                    multisampled: multisampled != 0,
                    storage: sampled == 2,
                    format,
                })
            }
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeSampledImage, &[image]) => Type::SampledImage(image),
            (Op::TypeVector, [_, 5..=Word::MAX]) => {
                return Err(unsupported("a vector of more than four components"));
            }
            (op, _) if op.is_type() && op > Op::TypeFunction => {
                return Err(unsupported_instruction(op));
            }
            _ => return Err(invalid()),
        })
    }

    pub fn type_of(&self, value: Id) -> Result<Id> {
        let ty = Some(self.definition(value)?.ty).filter(|&ty| ty != NO_ID);
        ty.ok_or_else(|| malformed(format!("%{value} is not a value")))
    }

    pub fn numeric(&self, ty: Id) -> Result<Numeric> {
        match self.ty(ty)? {
            Type::Numeric(numeric) => Ok(numeric),
            _ => Err(malformed(format!("%{ty} is not a scalar or vector type"))),
        }
    }

    pub fn numeric_of(&self, value: Id) -> Result<Numeric> {
        self.numeric(self.type_of(value)?)
    }

    /// The storage class of the value `pointer`, and the type that it points to.
    pub fn pointer(&self, pointer: Id) -> Result<(StorageClass, Id)> {
        match self.ty(self.type_of(pointer)?)? {
            Type::Pointer { class, pointee } => Ok((class, pointee)),
            _ => Err(malformed(format!("%{pointer} is not a pointer"))),
        }
    }

    pub fn pointee(&self, pointer: Id) -> Result<Id> {
        Ok(self.pointer(pointer)?.1)
    }

    /// `ty` without the arrays around it.
    pub fn innermost(&self, ty: Id) -> Result<Id> {
        match self.ty(ty)? {
            Type::Array { element, .. } => self.innermost(element),
            _ => Ok(ty),
        }
    }

    /// Whether `ty` is a texture, a sampler, both in one, or an array of such.
    pub fn is_handle(&self, ty: Id) -> Result<bool> {
        let ty = self.ty(self.innermost(ty)?)?;
        Ok(matches!(ty, Type::Image(_) | Type::Sampler | Type::SampledImage(_)))
    }

    /// The type of a composite's part number `index`, which is `None` if only known at run time.
    pub fn part_type(&mut self, ty: Id, index: Option<u32>) -> Result<Id> {
        let part = match self.ty(ty)? {
            Type::Numeric(vector) if vector.count > 1 => {
                Some(self.numeric_type(vector.with_count(1)))
            }
            Type::Matrix { column: element, .. } | Type::Array { element, .. } => Some(element),
            Type::Struct(members) => index.and_then(|index| members.get(index as usize).copied()),
            _ => None,
        };
        part.ok_or_else(|| malformed(format!("an index is out of range for the type %{ty}")))
    }

    /// How many components, columns, elements or members a composite has.
    pub fn part_count(&self, ty: Id) -> Result<u32> {
        self.check_size()?;
        match self.ty(ty)? {
            Type::Numeric(Numeric { count, .. }) | Type::Matrix { columns: count, .. } => Ok(count),
            Type::Array { length: Some(length @ ..=MAX_PARTS), .. } => Ok(length),
            Type::Array { length: Some(_), .. } => {
                Err(too_large("elements in an array that is used whole", MAX_PARTS as usize))
            }
            Type::Struct(members) => Ok(members.len() as u32),
            _ => Err(malformed(format!("%{ty} is not a composite type of fixed size"))),
        }
    }

    pub fn numeric_type(&mut self, numeric: Numeric) -> Id {
        let scalar = match numeric.kind {
            Kind::Bool => self.intern(Op::TypeBool, NO_ID, &[]),
            Kind::Signed => self.intern(Op::TypeInt, NO_ID, &[numeric.bits, 1]),
            Kind::Unsigned => self.intern(Op::TypeInt, NO_ID, &[numeric.bits, 0]),
            Kind::Float => self.intern(Op::TypeFloat, NO_ID, &[numeric.bits]),
        };
        match numeric.count {
            1 => scalar,
            count => self.intern(Op::TypeVector, NO_ID, &[scalar, count]),
        }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, NO_ID, &[class as Word, pointee])
    }

    /// A new array type, which has no stride yet.
    pub fn array_type(&mut self, element: Id, length: Option<u32>) -> Id {
        match length {
            Some(length) => {
                let length = self.uint(length);
                self.declare(Op::TypeArray, NO_ID, &[element, length])
            }
            None => self.declare(Op::TypeRuntimeArray, NO_ID, &[element]),
        }
    }

    pub fn image_type(&mut self, image: Image) -> Id {
        let Image { texel, dim, depth, arrayed, multisampled, storage, format } = image;
        let [depth, arrayed, multisampled] = [depth, arrayed, multisampled].map(Word::from);
        let sampled = if storage { 2 } else { 1 };
        let operands = [texel, dim as Word, depth, arrayed, multisampled, sampled, format];
        self.intern(Op::TypeImage, NO_ID, &operands)
    }

    /// A constant of a 32-bit type, with `bits` in every component.
    pub fn splat(&mut self, numeric: Numeric, bits: Word) -> Id {
        let scalar_type = self.numeric_type(numeric.with_count(1));
        let scalar = self.intern(Op::Constant, scalar_type, &[bits]);
        if numeric.count == 1 {
            return scalar;
        }
        let ty = self.numeric_type(numeric);
        self.intern(Op::ConstantComposite, ty, &vec![scalar; numeric.count as usize])
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.splat(Numeric::UINT, value)
    }

    pub fn float(&mut self, value: f32) -> Id {
        self.splat(Numeric::FLOAT, value.to_bits())
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        let ty = self.numeric_type(Numeric::BOOL);
        self.intern(if value { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[])
    }

    pub fn zero(&mut self, ty: Id) -> Id {
        self.intern(Op::ConstantNull, ty, &[])
    }

    /// The bits of a scalar constant that no pipeline can change, if they fit one word.
    pub fn constant_value(&self, id: Id) -> Option<Word> {
        match self.definitions.get(&id)?.parts() {
            (Op::Constant, &[bits] | &[bits, 0]) => Some(bits),
            (Op::ConstantNull, _) => Some(0),
            _ => None,
        }
    }
}
