//! Copying the functions of one module into another.

use naga::{AddressSpace, Constant, Function, Handle, Module, Span, StructMember, Type, TypeInner};

use super::{
    Global, Value,
    walk::{self, Reference},
};
use crate::{Error, ErrorKind, Result};

/// Where [`link`] has put the items of a module, by their old indices.
#[derive(Debug, Default)]
pub(crate) struct Linked {
    types: Vec<Handle<Type>>,
    constants: Vec<Handle<Constant>>,
    expressions: Vec<Value>,
    pub(crate) globals: Vec<Global>,
    pub(crate) functions: Vec<Handle<Function>>,
}

/// Adds the functions of `from` to `to`, with all that they use. `from` has no overrides.
///
/// A resource or the immediates become one variable if both modules declare them, which fails
/// unless the two have the same layout. The copies lose their spans, which are of another file.
pub(crate) fn link(to: &mut Module, from: &Module) -> Result<Linked> {
    let mut linked = Linked::default();
    for (handle, ty) in from.types.iter() {
        let copy = linked.copy_type(to, ty);
        let predeclared =
            from.special_types.predeclared_types.iter().find(|(_, ty)| **ty == handle);
        linked.types.push(match predeclared {
            Some((kind, _)) => {
                *to.special_types.predeclared_types.entry(kind.clone()).or_insert(copy)
            }
            None => copy,
        });
    }
    let (ours, theirs) = (&mut to.special_types, &from.special_types);
    let copy_of = |ty: Option<Handle<Type>>| Some(linked.types[ty?.index()]);
    ours.ray_desc = ours.ray_desc.or(copy_of(theirs.ray_desc));
    ours.ray_intersection = ours.ray_intersection.or(copy_of(theirs.ray_intersection));

    // Constants and the expressions at module scope refer to each other, so they are corrected last.
    for (_, constant) in from.constants.iter() {
        linked.constants.push(to.constants.append(constant.clone(), Span::UNDEFINED));
    }
    for (_, expression) in from.global_expressions.iter() {
        let mut expression = expression.clone();
        walk::expression(&mut expression, |reference| match reference {
            Reference::Operand(operand) => *operand = linked.expressions[operand.index()],
            other => linked.apply(other),
        });
        linked.expressions.push(to.global_expressions.append(expression, Span::UNDEFINED));
    }
    for &handle in &linked.constants {
        let constant = &mut to.constants[handle];
        constant.ty = linked.types[constant.ty.index()];
        constant.init = linked.expressions[constant.init.index()];
    }

    for (_, global) in from.global_variables.iter() {
        let copy = linked.copy_global(to, global)?;
        linked.globals.push(copy);
    }
    for (_, function) in from.functions.iter() {
        let copy = linked.copy_function(function);
        linked.functions.push(to.functions.append(copy, Span::UNDEFINED));
    }
    Ok(linked)
}

impl Linked {
    /// A struct with the layout of one that is there becomes that one, whatever its names are.
    fn copy_type(&self, to: &mut Module, ty: &Type) -> Handle<Type> {
        let mut ty = ty.clone();
        match &mut ty.inner {
            TypeInner::Pointer { base, .. }
            | TypeInner::Array { base, .. }
            | TypeInner::BindingArray { base, .. } => *base = self.types[base.index()],
            TypeInner::Struct { members, span } => {
                members.iter_mut().for_each(|member| member.ty = self.types[member.ty.index()]);
                let layout = |member: &StructMember| (member.ty, member.offset);
                let same = to.types.iter().find(|(_, other)| {
                    matches!(&other.inner, TypeInner::Struct { members: others, span: size }
                        if size == span && others.iter().map(layout).eq(members.iter().map(layout)))
                });
                if let Some((same, _)) = same {
                    return same;
                }
            }
            _ => {}
        }
        to.types.insert(ty, Span::UNDEFINED)
    }

    fn copy_global(&self, to: &mut Module, global: &naga::GlobalVariable) -> Result<Global> {
        let mut global = global.clone();
        global.ty = self.types[global.ty.index()];
        global.init = global.init.map(|init| self.expressions[init.index()]);
        let same = to.global_variables.fetch_if(|other| match global.space {
            AddressSpace::Immediate => other.space == AddressSpace::Immediate,
            _ => global.binding.is_some() && other.binding == global.binding,
        });
        let Some(same) = same else {
            return Ok(to.global_variables.append(global, Span::UNDEFINED));
        };
        let other = &mut to.global_variables[same];
        match (&mut other.space, global.space) {
            (AddressSpace::Storage { access }, AddressSpace::Storage { access: more })
                if other.ty == global.ty =>
            {
                *access |= more
            }
            (space, wanted) if *space == wanted && other.ty == global.ty => {}
            _ => {
                let name = global.name.as_deref().unwrap_or("a resource");
                let message = format!("two stages declare `{name}` with different types");
                return Err(Error::new(ErrorKind::Binding, message)
                    .label(to.global_variables.get_span(same), "declared here"));
            }
        }
        Ok(same)
    }

    fn copy_function(&self, function: &Function) -> Function {
        let mut copy = Function { diagnostic_filter_leaf: None, ..function.clone() };
        walk::function(&mut copy, |reference| self.apply(reference));
        for (_, expression, _) in copy.expressions.take().drain() {
            copy.expressions.append(expression, Span::UNDEFINED);
        }
        for (_, variable, _) in copy.local_variables.take().drain() {
            copy.local_variables.append(variable, Span::UNDEFINED);
        }
        clear_spans(&mut copy.body);
        copy
    }

    fn apply(&self, reference: Reference<'_>) {
        match reference {
            Reference::Type(handle) => *handle = self.types[handle.index()],
            Reference::Constant(handle) => *handle = self.constants[handle.index()],
            Reference::Global(handle) => *handle = self.globals[handle.index()],
            Reference::Function(handle) => *handle = self.functions[handle.index()],
            Reference::Operand(_)
            | Reference::Result(_)
            | Reference::Local(_)
            | Reference::Override(_) => {}
        }
    }
}

fn clear_spans(block: &mut naga::Block) {
    for (statement, span) in block.span_iter_mut() {
        span.into_iter().for_each(|span| *span = Span::UNDEFINED);
        walk::blocks_mut(statement).for_each(clear_spans);
    }
}
