//! Values that change per draw, in one struct that is a uniform buffer or part of the immediates.

mod layout;

use std::{collections::BTreeMap, fmt::Display, num::NonZeroU32};

use naga::{
    AddressSpace, Expression, Handle, Module, ResourceBinding, Scalar, Span, StructMember, Type,
    TypeInner, VectorSize,
};

pub use layout::{Field, Layout, Parameter, Values};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, Builder, Global, Rules, Value, types},
};

/// Where the parameter struct lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "camelCase"))]
pub enum Placement {
    /// In a uniform buffer.
    Uniform {
        /// Its `@group`.
        group: u32,
        /// Its `@binding`.
        binding: u32,
    },
    /// In the immediates (push constants), after the shader's own.
    Immediates {
        /// Its first byte, a multiple of 4.
        offset: u32,
    },
}

/// What [`declare_parameters`] declares.
#[derive(Clone, Copy, Debug)]
pub struct Config<'a> {
    /// The name of the variable.
    pub name: &'a str,
    /// Its members.
    pub layout: &'a Layout,
    /// Where it lives.
    pub placement: Placement,
}

/// A member of a uniform buffer or of the immediates, for a pass to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeValue {
    /// The variable.
    pub variable: Global,
    /// The index of the member at each level of structs.
    pub path: Vec<u32>,
}

impl RuntimeValue {
    /// A pointer to it.
    pub fn pointer(&self, b: &Builder<'_>) -> Value {
        self.path.iter().fold(b.global(self.variable), |base, &index| b.field(base, index))
    }

    /// Its value.
    pub fn load(&self, b: &Builder<'_>) -> Value {
        b.load(self.pointer(b))
    }

    fn shape<'m>(&self, module: &'m Module) -> Option<&'m TypeInner> {
        let member = |ty: Handle<Type>, &index: &u32| match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => Some(members.get(index as usize)?.ty),
            _ => None,
        };
        let whole = module.global_variables.try_get(self.variable).ok()?.ty;
        Some(&module.types[self.path.iter().try_fold(whole, member)?].inner)
    }

    /// Checks that it is there in `module`, and is a `wanted` scalar. `purpose` is for the error.
    pub(crate) fn require(
        &self,
        module: &Module,
        wanted: &[Scalar],
        purpose: impl Display,
    ) -> Result<()> {
        match self.shape(module) {
            Some(TypeInner::Scalar(scalar)) if wanted.contains(scalar) => Ok(()),
            _ => Err(Error::new(
                ErrorKind::Binding,
                format!("the value given for {purpose} is not in the module, or has another type"),
            )
            .note(
                "handles change when a module is extracted, so declare the parameters after that",
            )),
        }
    }
}

/// Where a module's parameters are.
pub type Declared = BTreeMap<Parameter, RuntimeValue>;

/// Checks that the sizes and offsets in `declared` are `module`'s.
pub(crate) fn require_sizes(module: &Module, declared: &Declared) -> Result<()> {
    declared.iter().try_for_each(|(parameter, value)| match parameter {
        Parameter::ClipPlanes | Parameter::MinDepth | Parameter::MaxDepth => Ok(()),
        // The sizes of a binding array.
        Parameter::BufferSize { .. }
            if matches!(value.shape(module), Some(TypeInner::Array { .. })) =>
        {
            Ok(())
        }
        _ => value.require(module, &[Scalar::U32], format_args!("`{parameter}`")),
    })
}

/// Declares the parameter struct, and tells later passes where each member is.
///
/// ```wgsl
/// var<immediate> tint: vec4f;                               // before
///
/// struct parameters_block { own: vec4f, clip_planes: u32 }  // after, among the immediates
/// var<immediate> tint: parameters_block;                    // and `tint` reads `tint.own`
/// ```
pub fn declare_parameters(module: &mut Module, config: &Config<'_>) -> Result<Declared> {
    let fields = config.layout.fields();
    if fields.is_empty() {
        return Ok(Declared::new());
    }
    let (variable, first) = match config.placement {
        Placement::Uniform { group, binding } => {
            let binding = ResourceBinding { group, binding };
            require_free_binding(module, binding, "the runtime parameters")?;
            let members = members(module, fields, 0);
            let ty = declare_struct(module, config.name, members, config.layout.size());
            (
                types::declare_global(
                    module,
                    config.name,
                    AddressSpace::Uniform,
                    Some(binding),
                    ty,
                ),
                0,
            )
        }
        Placement::Immediates { offset } => append_to_immediates(module, config, offset)?,
    };
    let value = |index| RuntimeValue { variable, path: vec![index] };
    Ok(fields
        .iter()
        .zip(first..)
        .map(|(field, index)| (field.parameter.clone(), value(index)))
        .collect())
}

/// Checks that no variable of `module` has the binding that is `wanted_for` something new.
pub(crate) fn require_free_binding(
    module: &Module,
    binding: ResourceBinding,
    wanted_for: &str,
) -> Result<()> {
    let Some(owner) = module.global_variables.fetch_if(|global| global.binding == Some(binding))
    else {
        return Ok(());
    };
    let ResourceBinding { group, binding } = binding;
    let name = module.global_variables[owner].name.as_deref().unwrap_or("another variable");
    let message = format!(
        "`@group({group}) @binding({binding})`, chosen for {wanted_for}, belongs to `{name}`"
    );
    Err(Error::new(ErrorKind::Binding, message)
        .label(module.global_variables.get_span(owner), "declared here")
        .note("choose another group, or another first binding"))
}

/// Checks that the parameters can start at `offset` of immediates whose own part has `own_size`.
pub(crate) fn check_immediates_offset(offset: u32, own_size: u32) -> Result<()> {
    if offset.is_multiple_of(4) && (own_size..1 << 30).contains(&offset) {
        return Ok(());
    }
    let message = format!("the runtime parameters cannot start at byte {offset} of the immediates");
    Err(Error::new(ErrorKind::Binding, message).note(format!(
        "the offset must be a multiple of 4, after the shader's own {own_size} bytes"
    )))
}

/// Returns the variable, and the index of the first parameter in its struct.
fn append_to_immediates(
    module: &mut Module,
    config: &Config<'_>,
    offset: u32,
) -> Result<(Global, u32)> {
    let fields = config.layout.fields();
    let own = module.global_variables.fetch_if(|global| global.space == AddressSpace::Immediate);
    let own_type = own.map(|global| module.global_variables[global].ty);
    check_immediates_offset(offset, own_type.map_or(0, |ty| types::size_of(module, ty)))?;
    let end = offset + config.layout.size();
    let error = |message: String| Err(Error::new(ErrorKind::Binding, message));
    if fields.iter().any(|field| field.count.is_some()) {
        return error(
            "the sizes of a binding array cannot be immediates; use a uniform buffer".into(),
        );
    }
    if module
        .global_variables
        .iter()
        .filter(|(_, each)| each.space == AddressSpace::Immediate)
        .count()
        > 1
    {
        return error("the module has several immediate variables; extract one entry point".into());
    }

    // Without a first member at offset 0, the writers would have no member to put the padding after.
    let first = own_type
        .or_else(|| (offset > 0).then(|| types::intern(module, TypeInner::Scalar(Scalar::U32))));
    let mut all = Vec::from_iter(first.map(|ty| StructMember {
        name: Some("own".into()),
        ty,
        binding: None,
        offset: 0,
    }));
    let first_parameter = all.len() as u32;
    all.extend(members(module, fields, offset));
    let span = first.map_or(end, |ty| types::alignment_of(module, ty).round_up(end));
    let ty = declare_struct(module, config.name, all, span);

    let Some(variable) = own else {
        return Ok((
            types::declare_global(module, config.name, AddressSpace::Immediate, None, ty),
            first_parameter,
        ));
    };
    module.global_variables[variable].ty = ty;
    replace_variables(module, &[(variable, RuntimeValue { variable, path: vec![0] })]);
    Ok((variable, first_parameter))
}

/// Replaces every use of each variable with a member of a struct.
pub(crate) fn replace_variables(module: &mut Module, replacements: &[(Global, RuntimeValue)]) {
    let mut rules = ReplaceVariables(replacements);
    let is_use = |each: &Expression| ReplaceVariables(replacements).find(each).is_some();
    ir::rewrite_where(
        module,
        |_, function| function.expressions.fetch_if(is_use).is_some(),
        &mut rules,
    );
}

struct ReplaceVariables<'a>(&'a [(Global, RuntimeValue)]);

impl<'a> ReplaceVariables<'a> {
    fn find(&self, expression: &Expression) -> Option<&'a RuntimeValue> {
        let is_it = |(global, _): &&(Global, _)| *expression == Expression::GlobalVariable(*global);
        self.0.iter().find(is_it).map(|(_, member)| member)
    }
}

impl Rules for ReplaceVariables<'_> {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        self.find(&expression).map_or_else(|| b.append(expression), |member| member.pointer(b))
    }
}

fn members(module: &mut Module, fields: &[Field], start: u32) -> Vec<StructMember> {
    let member = |field: &Field| {
        let ty = match (&field.parameter, field.count) {
            (Parameter::MinDepth | Parameter::MaxDepth, _) => {
                types::intern(module, TypeInner::Scalar(Scalar::F32))
            }
            (_, None) => types::intern(module, TypeInner::Scalar(Scalar::U32)),
            (_, Some(count)) => {
                let four =
                    types::intern(module, types::numeric(Scalar::U32, Some(VectorSize::Quad)));
                types::array(module, four, NonZeroU32::new(count.get().div_ceil(4)))
            }
        };
        StructMember {
            name: Some(field.parameter.to_string()),
            ty,
            binding: None,
            offset: start + field.offset,
        }
    };
    fields.iter().map(member).collect()
}

fn declare_struct(
    module: &mut Module,
    variable: &str,
    members: Vec<StructMember>,
    span: u32,
) -> Handle<Type> {
    let ty = Type {
        name: Some(format!("{variable}_block")),
        inner: TypeInner::Struct { members, span },
    };
    module.types.insert(ty, Span::UNDEFINED)
}
