//! Loads, stores and atomics on buffers whose stored type is not the one that the code uses.

use std::{collections::HashMap, rc::Rc};

use rspirv::spirv::Op;

use super::layout::{Form, Layout};
use crate::{
    Result,
    front::spirv::{
        binary::{Code, Edit, Id, Instruction},
        errors::malformed,
    },
};

pub(super) fn fix(
    code: &mut Code,
    instruction: &Instruction,
    layouts: &HashMap<Id, Rc<Layout>>,
) -> Result<Edit> {
    // It follows the old type, and each of its users is given a new one.
    if matches!(instruction.parts(), (Op::AccessChain, [root, ..]) if layouts.contains_key(root)) {
        return Ok(Edit::Remove);
    }
    if !(matches!(instruction.op, Op::Load | Op::Store | Op::ArrayLength)
        || instruction.is_atomic())
    {
        return Ok(Edit::Keep);
    }
    let place = code.place(instruction.operand(0)?)?;
    let Some(layout) = layouts.get(&place.root) else { return Ok(Edit::Keep) };
    let buffer = Cursor { layout, root: place.root, indices: Vec::new(), field: None };

    let operands = match instruction.parts() {
        (Op::Load, _) => return buffer.load(code, &place.indices).map(Edit::Becomes),
        (Op::Store, &[_, value]) => {
            return buffer.store(code, &place.indices, value).map(|()| Edit::Remove);
        }
        (Op::ArrayLength, &[_, member]) => {
            let indices = [place.indices, vec![code.uint(member)]].concat();
            let mut path = buffer.path_to(code, &indices)?;
            let field = path.pop().and_then(|field| code.constant_value(field)).unwrap_or(member);
            vec![code.access(place.root, &path)?, field]
        }
        (_, operands) => {
            let path = buffer.path_to(code, &place.indices)?;
            let pointer = code.access(place.root, &path)?;
            [pointer].into_iter().chain(operands.iter().copied().skip(1)).collect()
        }
    };
    code.push(Instruction { operands, ..instruction.clone() });
    Ok(Edit::Remove)
}

/// A value in a buffer.
#[derive(Clone)]
struct Cursor<'a> {
    layout: &'a Layout,
    root: Id,
    /// The indices of the value, or of the struct that it is in.
    indices: Vec<Id>,
    /// Its first field in that struct.
    field: Option<u32>,
}

impl<'a> Cursor<'a> {
    fn path(&self, code: &mut Code, rest: &[Id]) -> Vec<Id> {
        let field = self.field.map(|field| code.uint(field));
        self.indices.iter().copied().chain(field).chain(rest.iter().copied()).collect()
    }

    /// The part at `index`, unless that is only known at run time and the parts are fields.
    fn part(&self, code: &mut Code, index: Id) -> Option<Self> {
        let fixed = code.constant_value(index).map(|index| index as usize);
        let (layout, indices, field) = match &self.layout.form {
            Form::Plain | Form::Transposed(_) => return None,
            Form::Array { element, padded } => {
                (element, self.path(code, &[index]), padded.then_some(0))
            }
            Form::Struct(parts) => {
                let part = parts.get(fixed?)?;
                (&part.layout, self.path(code, &[]), Some(part.first_field))
            }
            Form::Flattened(parts) => {
                let part = parts.get(fixed?)?;
                (&part.layout, self.indices.clone(), Some(self.field? + part.first_field))
            }
        };
        Some(Self { layout, root: self.root, indices, field })
    }

    fn laid_out_as(&self, layout: &'a Layout) -> Self {
        Self { layout, ..self.clone() }
    }

    /// The stored indices of a value that has a pointer of its own.
    fn path_to(&self, code: &mut Code, indices: &[Id]) -> Result<Vec<Id>> {
        match (&self.layout.form, indices) {
            (Form::Plain, _) | (_, []) => Ok(self.path(code, indices)),
            (Form::Transposed(rows), &[column, row]) => {
                self.laid_out_as(rows).path_to(code, &[row, column])
            }
            (_, &[index, ref rest @ ..]) => {
                self.part(code, index).ok_or_else(no_such_part)?.path_to(code, rest)
            }
        }
    }

    fn load(&self, code: &mut Code, indices: &[Id]) -> Result<Id> {
        let ty = self.layout.ty;
        match (&self.layout.form, indices) {
            (Form::Plain, _) => {
                let path = self.path(code, indices);
                code.load(self.root, &path)
            }
            (Form::Transposed(rows), []) => {
                let transposed = self.laid_out_as(rows).load(code, &[])?;
                Ok(code.op(Op::Transpose, ty, &[transposed]))
            }
            (Form::Transposed(rows), &[column, row]) => {
                self.laid_out_as(rows).load(code, &[row, column])
            }
            (Form::Transposed(_), &[_]) | (_, []) => {
                let ty = if indices.is_empty() { ty } else { code.part_type(ty, None)? };
                code.construct(ty, |code, index, _| {
                    let indices = [indices, &[code.uint(index)]].concat();
                    self.load(code, &indices)
                })
            }
            (_, &[index, ref rest @ ..]) => match self.part(code, index) {
                Some(part) => part.load(code, rest),
                None => {
                    let (whole, copy) = (self.load(code, &[])?, code.variable(ty));
                    code.store(copy, &[], whole)?;
                    code.load(copy, indices)
                }
            },
        }
    }

    fn store(&self, code: &mut Code, indices: &[Id], value: Id) -> Result<()> {
        match (&self.layout.form, indices) {
            (Form::Plain, _) => {
                let path = self.path(code, indices);
                code.store(self.root, &path, value)
            }
            (Form::Transposed(rows), []) => {
                let transposed = code.op(Op::Transpose, rows.ty, &[value]);
                self.laid_out_as(rows).store(code, &[], transposed)
            }
            (Form::Transposed(rows), &[column, row]) => {
                self.laid_out_as(rows).store(code, &[row, column], value)
            }
            (Form::Transposed(_), &[_]) | (_, []) => (0..code.part_count(code.type_of(value)?)?)
                .try_for_each(|index| {
                    let part = code.extract(value, index)?;
                    let indices = [indices, &[code.uint(index)]].concat();
                    self.store(code, &indices, part)
                }),
            (_, &[index, ref rest @ ..]) => {
                self.part(code, index).ok_or_else(no_such_part)?.store(code, rest, value)
            }
        }
    }
}

fn no_such_part() -> crate::Error {
    malformed("a write to a buffer does not match the buffer's type")
}
