//! Enables and disables clip planes by a mask.

use naga::{AddressSpace, Handle, Module, Scalar, Type, TypeInner};

use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Value},
    passes::parameters::RuntimeValue,
};

/// Which clip planes are on: bit *i* of a mask stands for plane *i*. A plane that is off gives 1.0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Planes {
    /// All of them.
    #[default]
    All,
    /// Those of this mask.
    Constant(u32),
    /// Those of the mask in this `u32` or `i32`.
    Runtime(RuntimeValue),
    /// Those of the mask in the shader's own uniforms or immediates that is called `member`,
    /// or `variable.member`.
    Member(String),
}

/// Whether the mask of [`Planes`] was applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mask {
    /// There was none, or no plane to apply it to.
    #[default]
    Unused,
    /// It switches the planes.
    Applied,
    /// The module has no member of that name, so all planes are on.
    NotFound,
}

impl Planes {
    /// The same planes, with a member looked up. `None` if there is no such member.
    pub(super) fn locate(&self, module: &Module) -> Result<Option<Self>> {
        match self {
            Self::Member(name) => Ok(find_member(module, name)?.map(Self::Runtime)),
            Self::Runtime(mask) => {
                mask.require(module, &[Scalar::U32, Scalar::I32], "the mask of clip planes")?;
                Ok(Some(self.clone()))
            }
            other => Ok(Some(other.clone())),
        }
    }

    /// Replaces each distance whose plane is off.
    pub(super) fn apply(&self, b: &Builder<'_>, distances: &mut [Value]) {
        let planes = (0..u32::BITS).map(|plane| 1_u32 << plane).zip(distances);
        match self {
            Self::All | Self::Member(_) => {}
            Self::Constant(mask) => {
                planes
                    .filter(|(bit, _)| mask & bit == 0)
                    .for_each(|(_, distance)| *distance = b.value(1.0));
            }
            Self::Runtime(mask) => {
                let mask = b.to_u32(mask.load(b));
                for (bit, distance) in planes {
                    *distance = b.select(b.not_equal(b.and(mask, bit), 0_u32), *distance, 1.0);
                }
            }
        }
    }
}

/// The integer called `name` among the uniforms and immediates of `module`.
pub(crate) fn find_member(module: &Module, name: &str) -> Result<Option<RuntimeValue>> {
    let steps: Vec<_> = name.split('.').collect();
    let mut found = module.global_variables.iter().filter_map(|(variable, global)| {
        if !matches!(global.space, AddressSpace::Uniform | AddressSpace::Immediate) {
            return None;
        }
        let after_own_name = steps.strip_prefix(global.name.as_deref().as_slice());
        let (path, ty) = after_own_name
            .and_then(|rest| follow(module, global.ty, rest))
            .or_else(|| follow(module, global.ty, &steps))?;
        Some((RuntimeValue { variable, path }, ty))
    });

    let Some((value, ty)) = found.next() else { return Ok(None) };
    let error = |problem| {
        Error::new(
            ErrorKind::PipelineState,
            format!("`{name}`, the mask of clip planes, {problem}"),
        )
        .label(module.global_variables.get_span(value.variable), "in this variable")
    };
    if let Some((other, _)) = found.next() {
        return Err(error("is ambiguous")
            .label(module.global_variables.get_span(other.variable), "and in this one")
            .note("write it as `variable.member`"));
    }
    match module.types[ty].inner {
        TypeInner::Scalar(Scalar::U32 | Scalar::I32) => Ok(Some(value)),
        _ => Err(error("is neither a `u32` nor an `i32`")),
    }
}

fn follow(
    module: &Module,
    mut ty: Handle<Type>,
    names: &[&str],
) -> Option<(Vec<u32>, Handle<Type>)> {
    let mut path = Vec::new();
    for &name in names {
        let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return None };
        let (index, member) =
            (0..).zip(members).find(|(_, member)| member.name.as_deref() == Some(name))?;
        path.push(index);
        ty = member.ty;
    }
    Some((path, ty))
}
