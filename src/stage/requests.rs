//! Buffers and runtime parameters that a user's pass adds to a stage.
//!
//! Where they are bound depends on the whole pipeline. Until that is known, each is a variable at a
//! placeholder binding.

use naga::{AddressSpace, Handle, Module, ResourceBinding, Scalar, StorageAccess, Type, TypeInner};

use super::Stage;
use crate::{
    Error, ErrorKind,
    ir::{Builder, Global, Value, types},
};

/// No pipeline layout has this many groups.
const PLACEHOLDER_GROUP: u32 = u32::MAX - 1;

/// Something that a pass has asked the host to provide.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) name: String,
    pub(crate) kind: RequestKind,
    pub(crate) placeholder: ResourceBinding,
}

impl Request {
    pub(crate) fn is_placeholder(binding: ResourceBinding) -> bool {
        binding.group == PLACEHOLDER_GROUP
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RequestKind {
    Buffer,
    Parameter,
}

/// A runtime parameter from [`Stage::add_parameter`].
#[derive(Clone, Copy, Debug)]
pub struct PassParameter(Global);

impl PassParameter {
    /// Its four bytes as an `f32`, `i32` or `u32`.
    pub fn load(self, b: &Builder<'_>, scalar: Scalar) -> Value {
        let bits = b.load(b.global(self.0));
        if scalar == Scalar::U32 { bits } else { b.bitcast(bits, TypeInner::Scalar(scalar)) }
    }
}

impl Stage {
    /// Declares a storage buffer of the type that `ty` makes.
    ///
    /// Its binding follows that of the pipeline's runtime parameters, and the reflection lists it
    /// under `name` with [`Role::Pass`](crate::reflection::Role::Pass). Passes and stages that give
    /// the same name share one buffer. Within a stage, they must give the same type.
    pub fn add_buffer(
        &mut self,
        name: &str,
        access: StorageAccess,
        ty: impl FnOnce(&mut Module) -> Handle<Type>,
    ) -> Global {
        // A buffer is either read-only or read-write.
        let writes = access.intersects(StorageAccess::STORE | StorageAccess::ATOMIC);
        let access =
            if writes { StorageAccess::LOAD | StorageAccess::STORE } else { StorageAccess::LOAD };
        let ty = ty(&mut self.module);
        let buffer = self.request(name, RequestKind::Buffer, AddressSpace::Storage { access }, ty);
        let variable = &mut self.module.global_variables[buffer];
        if let AddressSpace::Storage { access: so_far } = &mut variable.space {
            *so_far |= access;
        }
        if variable.ty != ty {
            let message = format!("the buffer `{name}` was added before, with another type");
            let error = Error::new(ErrorKind::Pass, message).note("give each buffer its own name");
            self.mistake.get_or_insert(error);
        }
        buffer
    }

    /// Adds four bytes to the pipeline's runtime parameters.
    ///
    /// The host gives them with [`Values::pass`](crate::passes::parameters::Values::pass). Passes
    /// and stages that give the same name share one parameter.
    pub fn add_parameter(&mut self, name: &str) -> PassParameter {
        let word = types::intern(&mut self.module, TypeInner::Scalar(Scalar::U32));
        PassParameter(self.request(name, RequestKind::Parameter, AddressSpace::Uniform, word))
    }

    fn request(
        &mut self,
        name: &str,
        kind: RequestKind,
        space: AddressSpace,
        ty: Handle<Type>,
    ) -> Global {
        let earlier = self.requests().find(|(each, _)| each.name == name && each.kind == kind);
        if let Some((_, global)) = earlier {
            return global;
        }
        let binding = self.requests.len() as u32;
        let placeholder = ResourceBinding { group: PLACEHOLDER_GROUP, binding };
        self.requests.push(Request { name: name.to_owned(), kind, placeholder });
        types::declare_global(&mut self.module, name, space, Some(placeholder), ty)
    }

    /// The requests that still have their placeholder, each with its variable.
    pub(crate) fn requests(&self) -> impl Iterator<Item = (&Request, Global)> {
        self.requests.iter().filter_map(|request| {
            let globals = &self.module.global_variables;
            Some((request, globals.fetch_if(|each| each.binding == Some(request.placeholder))?))
        })
    }
}
