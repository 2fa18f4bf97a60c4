//! How a value of the shader's own type is stored in a buffer's new type.

use std::rc::Rc;

use crate::{
    Result,
    front::spirv::{
        binary::Id,
        errors::{malformed, too_large},
    },
};

pub(super) const MAX_FIELDS: usize = 4096;

/// How a value is stored.
pub(super) struct Layout {
    /// The type that the shader's code knows it by.
    pub ty: Id,
    pub form: Form,
    /// The members that it adds to the struct around it. All but [`Form::Flattened`] add one.
    pub fields: Vec<Field>,
    pub size: u32,
    pub alignment: u32,
}

pub(super) enum Form {
    /// As it is.
    Plain,
    /// As its transpose.
    Transposed(Rc<Layout>),
    /// As an array, whose elements may each be the members of a padded struct.
    Array { element: Rc<Layout>, padded: bool },
    /// As a struct.
    Struct(Vec<Part>),
    /// As members of the struct around it.
    Flattened(Vec<Part>),
}

/// A component, column, element or member.
pub(super) struct Part {
    pub first_field: u32,
    pub layout: Rc<Layout>,
}

#[derive(Clone)]
pub(super) struct Field {
    pub name: String,
    pub ty: Id,
    pub offset: u32,
}

impl Layout {
    pub fn single(ty: Id, stored: Id, form: Form, size: u32, alignment: u32) -> Self {
        Self {
            ty,
            form,
            fields: vec![Field { name: String::new(), ty: stored, offset: 0 }],
            size,
            alignment,
        }
    }

    pub fn stored_type(&self) -> Result<Id> {
        let field = self.fields.first().filter(|_| !self.is_flattened());
        field.map(|field| field.ty).ok_or_else(|| malformed("a buffer is not a block"))
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.form, Form::Plain)
    }

    pub fn is_flattened(&self) -> bool {
        match &self.form {
            Form::Transposed(rows) => rows.is_flattened(),
            form => matches!(form, Form::Flattened(_)),
        }
    }

    /// The stride that WGSL gives an array of this.
    pub fn stride(&self) -> u32 {
        self.size.next_multiple_of(self.alignment)
    }
}

/// The layout whose fields are those of `parts` (name, offset, layout), by ascending offset.
pub(super) fn flattened(ty: Id, parts: Vec<(String, u32, Rc<Layout>)>) -> Result<Layout> {
    let mut by_offset: Vec<_> = parts.into_iter().enumerate().collect();
    by_offset.sort_by_key(|&(_, (_, offset, _))| offset);

    let (mut fields, mut placed, mut size, mut alignment) = (Vec::new(), Vec::new(), 0_u32, 1);
    for (index, (name, offset, layout)) in by_offset {
        if fields.len() + layout.fields.len() > MAX_FIELDS {
            return Err(too_large("members in one struct of a buffer", MAX_FIELDS));
        }
        let first_field = fields.len() as u32;
        fields.extend(layout.fields.iter().map(|field| Field {
            name: if field.name.is_empty() {
                name.clone()
            } else {
                format!("{name}_{}", field.name)
            },
            ty: field.ty,
            offset: offset + field.offset,
        }));
        (size, alignment) = (size.max(offset + layout.size), alignment.max(layout.alignment));
        placed.push((index, Part { first_field, layout }));
    }
    placed.sort_by_key(|&(index, _)| index);
    let form = Form::Flattened(placed.into_iter().map(|(_, part)| part).collect());
    Ok(Layout { ty, form, fields, size, alignment })
}
