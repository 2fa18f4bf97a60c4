//! An entry point's inputs and outputs as flat lists.

use std::num::NonZeroU32;

use naga::{
    ArraySize, Binding, BuiltIn, EntryPoint, Expression, Handle, Interpolation, Module, Sampling,
    ScalarKind, ShaderStage, Span, Statement, Type, TypeInner,
};

use super::{Leaf, LeafType, Port};
use crate::{
    Error, ErrorKind, Place, Result,
    ir::walk,
    limits::{MAX_INTERFACE_LEAVES, MAX_LOCATIONS, MAX_TYPE_DEPTH},
};

/// An entry point's inputs and outputs as flat lists, in the order of declaration.
///
/// An array, matrix or struct at a location is one leaf per scalar or vector in it, at consecutive
/// locations as in Vulkan, and each leaf inherits its qualifiers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interface {
    /// The leaves of the parameters.
    pub inputs: Vec<Leaf>,
    /// The leaves of the result.
    pub outputs: Vec<Leaf>,
    /// Whether naga's validator would refuse how a leaf is declared.
    pub(crate) needs_legalizing: bool,
}

impl Interface {
    /// The interface of `entry_point`, which is one of `module`'s.
    ///
    /// Fails if two leaves overlap, if there are too many, or if one is not a scalar or vector.
    pub fn of(module: &Module, entry_point: &EntryPoint) -> Result<Self> {
        let function = &entry_point.function;

        let mut inputs = Flattener::new(module, entry_point.stage == ShaderStage::Fragment);
        for (index, argument) in function.arguments.iter().enumerate() {
            let own = Expression::FunctionArgument(index as u32);
            let value = function.expressions.fetch_if(|expression| *expression == own);
            let span = value.map_or(Span::UNDEFINED, |value| function.expressions.get_span(value));
            let name = argument.name.as_deref().unwrap_or("input");
            inputs.declaration(name, span, argument.ty, argument.binding.as_ref(), 0)?;
        }

        let mut outputs = Flattener::new(module, entry_point.stage == ShaderStage::Vertex);
        if let Some(result) = &function.result {
            // The members of a struct have the struct's span.
            let code = if result.binding.is_some() { &function.body[..] } else { &[] };
            let returned = walk::statements(code).find_map(|statement| match statement {
                Statement::Return { value } => *value,
                _ => None,
            });
            let span =
                returned.map_or(Span::UNDEFINED, |value| function.expressions.get_span(value));
            let name = match result.binding {
                Some(Binding::BuiltIn(builtin)) => super::builtins::name(builtin),
                _ => "color",
            };
            outputs.declaration(name, span, result.ty, result.binding.as_ref(), 0)?;
        }

        let needs_legalizing = !(inputs.is_verbatim && outputs.is_verbatim);
        Ok(Self { inputs: inputs.leaves, outputs: outputs.leaves, needs_legalizing })
    }

    /// Like [`of`](Self::of), but empty for a stage whose interface passes cannot edit.
    pub(crate) fn of_stage(module: &Module, entry_point: &EntryPoint) -> Result<Self> {
        if super::has_interface(entry_point.stage) {
            Self::of(module, entry_point)
        } else {
            Ok(Self::default())
        }
    }

    /// The input at `port`.
    pub fn input(&self, port: impl Into<Port>) -> Option<&Leaf> {
        let port = port.into();
        self.inputs.iter().find(|leaf| leaf.port() == port)
    }

    /// The output at `port`.
    pub fn output(&self, port: impl Into<Port>) -> Option<&Leaf> {
        let port = port.into();
        self.outputs.iter().find(|leaf| leaf.port() == port)
    }

    /// Whether this fragment stage runs once per sample instead of once per pixel.
    pub fn runs_per_sample(&self) -> bool {
        self.inputs.iter().any(|leaf| {
            matches!(
                leaf.binding,
                Binding::BuiltIn(BuiltIn::SampleIndex)
                    | Binding::Location { sampling: Some(Sampling::Sample), .. }
            )
        })
    }
}

/// The next free location inside a declaration, with the qualifiers that its leaves inherit.
#[derive(Clone, Copy, PartialEq)]
struct Cursor {
    location: u32,
    interpolation: Option<Interpolation>,
    sampling: Option<Sampling>,
    blend_src: Option<u32>,
    per_primitive: bool,
    /// The length of the per-vertex array that the declaration is wrapped in.
    vertices: Option<NonZeroU32>,
}

struct Flattener<'a> {
    module: &'a Module,
    /// Whether these leaves pass between the vertex and the fragment stage.
    interpolated: bool,
    leaves: Vec<Leaf>,
    is_verbatim: bool,
}

impl<'a> Flattener<'a> {
    fn new(module: &'a Module, interpolated: bool) -> Self {
        Self { module, interpolated, leaves: Vec::new(), is_verbatim: true }
    }

    /// A parameter, a result, or a member of a struct that has no binding of its own.
    fn declaration(
        &mut self,
        name: &str,
        span: Span,
        ty: Handle<Type>,
        binding: Option<&Binding>,
        depth: usize,
    ) -> Result<()> {
        let mut inner = &self.module.types[ty].inner;
        match (binding, inner) {
            (Some(&Binding::BuiltIn(builtin)), _) => {
                let ty =
                    LeafType::of(self.module, inner).ok_or_else(|| not_passable(name, span))?;
                self.push(Leaf {
                    name: name.to_owned(),
                    ty,
                    binding: Binding::BuiltIn(builtin),
                    span,
                })
            }
            (
                Some(&Binding::Location {
                    location,
                    interpolation,
                    sampling,
                    blend_src,
                    per_primitive,
                }),
                _,
            ) => {
                let mut vertices = None;
                if interpolation == Some(Interpolation::PerVertex)
                    && let TypeInner::Array { base, size: ArraySize::Constant(count), .. } = *inner
                {
                    (inner, vertices) = (&self.module.types[base].inner, Some(count));
                }
                let mut cursor = Cursor {
                    location,
                    interpolation,
                    sampling,
                    blend_src,
                    per_primitive,
                    vertices,
                };
                self.located(name.to_owned(), span, inner, &mut cursor, 0)
            }
            (None, TypeInner::Struct { members, .. })
                if depth < MAX_TYPE_DEPTH && !members.is_empty() =>
            {
                self.is_verbatim &= depth == 0;
                self.leaves.reserve(members.len());
                let span = self.module.types.get_span(ty);
                members.iter().try_for_each(|member| {
                    let name = member.name.as_deref().unwrap_or("member");
                    self.declaration(name, span, member.ty, member.binding.as_ref(), depth + 1)
                })
            }
            (None, _) => Err(interface_error(format!("`{name}` has no `@location` or `@builtin`"))
                .label(place(name, span), "declared here")
                .note("each input and output of an entry point needs one")),
        }
    }

    /// A value at a location, `depth` steps inside the declaration that names the location.
    fn located(
        &mut self,
        name: String,
        span: Span,
        inner: &TypeInner,
        cursor: &mut Cursor,
        depth: usize,
    ) -> Result<()> {
        self.is_verbatim &= depth == 0;
        if depth > MAX_TYPE_DEPTH {
            let message = format!("an input or output nests more than {MAX_TYPE_DEPTH} types deep");
            return Err(Error::new(ErrorKind::Limit, message).label(span, "declared here"));
        }
        let types = &self.module.types;
        let mut repeat = |count: u32, element: &TypeInner| {
            (0..count).try_for_each(|index| {
                self.located(format!("{name}_{index}"), span, element, cursor, depth + 1)
            })
        };
        match *inner {
            TypeInner::Matrix { columns, rows, scalar } => {
                repeat(columns.into(), &TypeInner::Vector { size: rows, scalar })
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                repeat(length.get(), &types[base].inner)
            }
            TypeInner::Struct { ref members, .. } if !members.is_empty() => {
                members.iter().try_for_each(|member| {
                    let mut own = *cursor;
                    if let Some(Binding::Location { interpolation, sampling, .. }) = member.binding
                    {
                        own.interpolation = cursor.interpolation.or(interpolation);
                        own.sampling = cursor.interpolation.map_or(sampling, |_| cursor.sampling);
                    }
                    let name = format!("{name}_{}", member.name.as_deref().unwrap_or("member"));
                    self.located(name, span, &types[member.ty].inner, &mut own, depth + 1)?;
                    cursor.location = own.location;
                    Ok(())
                })
            }
            _ => {
                let (size, scalar) = inner
                    .vector_size_and_scalar()
                    .filter(|(_, scalar)| scalar.kind != ScalarKind::Bool)
                    .ok_or_else(|| not_passable(&name, span))?;
                let ty = LeafType { scalar, size, length: cursor.vertices };
                let binding = self.binding_at(*cursor, ty, depth);
                let leaf = Leaf { name, ty, binding, span };
                let is_extra =
                    matches!(leaf.port(), Port::Extra(own) if depth == 0 && own.ty() == ty);
                if cursor.location >= MAX_LOCATIONS && !is_extra {
                    let (location, last) = (cursor.location, MAX_LOCATIONS - 1);
                    let message =
                        format!("`@location({location})` is past the last location, {last}");
                    return Err(
                        Error::new(ErrorKind::Limit, message).label(leaf.place(), "declared here")
                    );
                }
                cursor.location = leaf.locations().end;
                self.push(leaf)
            }
        }
    }

    fn binding_at(&mut self, cursor: Cursor, ty: LeafType, depth: usize) -> Binding {
        let Cursor { location, blend_src, per_primitive, .. } = cursor;
        let is_float = ty.scalar.kind == ScalarKind::Float;
        let (interpolation, sampling) = match cursor.interpolation {
            _ if !self.interpolated || per_primitive => (cursor.interpolation, cursor.sampling),
            None if is_float => (Some(Interpolation::Perspective), cursor.sampling),
            None => (Some(Interpolation::Flat), None),
            // A struct's interpolation qualifier applies only to its floats.
            Some(Interpolation::Perspective | Interpolation::Linear) if !is_float && depth > 0 => {
                (Some(Interpolation::Flat), None)
            }
            declared => (declared, cursor.sampling),
        };
        self.is_verbatim &= interpolation == cursor.interpolation;
        Binding::Location { location, interpolation, sampling, blend_src, per_primitive }
    }

    fn push(&mut self, leaf: Leaf) -> Result<()> {
        if self.leaves.len() == MAX_INTERFACE_LEAVES {
            let message =
                format!("an entry point has more than {MAX_INTERFACE_LEAVES} inputs or outputs");
            return Err(Error::new(ErrorKind::Limit, message)
                .label(leaf.place(), "declared here")
                .note("each scalar or vector in an array, matrix or struct counts as one"));
        }
        if let Some(earlier) = self.leaves.iter().find(|earlier| overlap(earlier, &leaf)) {
            let message =
                format!("`{}` and `{}` overlap at `{}`", earlier.name, leaf.name, leaf.port());
            return Err(interface_error(message)
                .label(leaf.place(), format!("`{}`", leaf.name))
                .label(earlier.place(), format!("`{}`", earlier.name))
                .note(
                    "an array, matrix or struct takes one location for each scalar or vector in it",
                ));
        }
        self.leaves.push(leaf);
        Ok(())
    }
}

fn overlap(a: &Leaf, b: &Leaf) -> bool {
    match (a.port(), b.port()) {
        (Port::Location { blend_src: None, .. }, Port::Location { blend_src: None, .. }) => {
            a.locations().any(|location| b.locations().contains(&location))
        }
        (first, second) => first == second,
    }
}

fn place(name: &str, span: Span) -> Place {
    Place::member(span, Some(name.to_owned()))
}

fn interface_error(message: String) -> Error {
    Error::new(ErrorKind::Interface, message)
}

fn not_passable(name: &str, span: Span) -> Error {
    interface_error(format!("the type of `{name}` cannot pass into or out of a stage"))
        .label(place(name, span), "declared here")
        .note("only numbers can, alone or in vectors, matrices, fixed-size arrays and structs")
}
