//! Iterators over a module's functions, and simple queries on their expressions.

use naga::{
    ArraySize, Expression, Function, Handle, Literal, Module, ShaderStage, Type, TypeInner,
    valid::{FunctionInfo, ModuleInfo},
};

use super::{Global, Value};
use crate::{Error, ErrorKind, Result};

/// A function of a module. naga stores entry points separately from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionId {
    /// A member of `Module::functions`.
    Ordinary(Handle<Function>),
    /// An index into `Module::entry_points`.
    EntryPoint(usize),
}

impl FunctionId {
    /// The function, which must be one of `module`'s.
    pub fn get(self, module: &Module) -> &Function {
        match self {
            Self::Ordinary(handle) => &module.functions[handle],
            Self::EntryPoint(index) => &module.entry_points[index].function,
        }
    }

    /// What the validator found out about the function.
    pub fn info(self, info: &ModuleInfo) -> &FunctionInfo {
        match self {
            Self::Ordinary(handle) => &info[handle],
            Self::EntryPoint(index) => info.get_entry_point(index),
        }
    }

    /// Like [`get`](Self::get), for changing it.
    pub fn get_mut(self, module: &mut Module) -> &mut Function {
        match self {
            Self::Ordinary(handle) => &mut module.functions[handle],
            Self::EntryPoint(index) => &mut module.entry_points[index].function,
        }
    }
}

/// Every function of `module`, each after the ones it calls.
pub fn functions(module: &Module) -> impl DoubleEndedIterator<Item = (FunctionId, &Function)> {
    let ordinary = module.functions.iter();
    let entry_points = module.entry_points.iter().enumerate();
    ordinary
        .map(|(handle, function)| (FunctionId::Ordinary(handle), function))
        .chain(entry_points.map(|(index, entry)| (FunctionId::EntryPoint(index), &entry.function)))
}

/// Like [`functions`], for changing them.
pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let ordinary = module.functions.iter_mut().map(|(_, function)| function);
    ordinary.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// Every expression in the functions of `module`.
pub fn expressions(module: &Module) -> impl Iterator<Item = &Expression> {
    functions(module).flat_map(|(_, function)| function.expressions.iter().map(|(_, each)| each))
}

/// The index of the module's one entry point of `stage`, for a pass that works on such a stage.
pub fn only_entry_point(module: &Module, stage: ShaderStage) -> Result<usize> {
    let entry_points = module.entry_points.iter().enumerate();
    let mut matching = entry_points.filter(|(_, entry)| entry.stage == stage);
    let stage = stage_name(stage);
    let error = |message: String| Error::new(ErrorKind::EntryPoint, message);
    match (matching.next(), matching.next()) {
        (Some((index, _)), None) => Ok(index),
        (None, _) => Err(error(format!("the module has no {stage} entry point"))),
        (Some(_), Some(_)) => Err(error(format!("the module has several {stage} entry points"))
            .note("`ir::extract` copies one of them into a module of its own")),
    }
}

/// What `value` is a member, component, column or element of, if it is an access.
pub fn access_base(function: &Function, value: Value) -> Option<Value> {
    match function.expressions[value] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
        _ => None,
    }
}

/// The binding array and the index, if `expression` is an `Access` into one.
pub fn binding_array_access(
    module: &Module,
    function: &Function,
    expression: &Expression,
) -> Option<(Global, Value)> {
    let Expression::Access { base, index } = *expression else { return None };
    let Expression::GlobalVariable(array) = function.expressions[base] else { return None };
    let ty = &module.types[module.global_variables[array].ty].inner;
    matches!(ty, TypeInner::BindingArray { .. }).then_some((array, index))
}

/// Where the chain of accesses that ends in `value` starts: `a` for `a.b[i]`, and for `a` itself.
pub fn access_root(function: &Function, mut value: Value) -> Value {
    while let Some(base) = access_base(function, value) {
        value = base;
    }
    value
}

/// The global variable that `pointer` points into, if it is one.
pub fn root_global(function: &Function, pointer: Value) -> Option<Global> {
    match function.expressions[access_root(function, pointer)] {
        Expression::GlobalVariable(global) => Some(global),
        _ => None,
    }
}

/// The type that `pointer` points at, if it leads into a global variable, but not into a vector or a
/// matrix. Unlike a [`TypeCache`](super::TypeCache), this allocates nothing.
pub fn global_part(module: &Module, function: &Function, pointer: Value) -> Option<Handle<Type>> {
    let (base, index) = match function.expressions[pointer] {
        Expression::GlobalVariable(global) => return Some(module.global_variables[global].ty),
        Expression::AccessIndex { base, index } => (base, index as usize),
        Expression::Access { base, .. } => (base, 0),
        _ => return None,
    };
    match module.types[global_part(module, function, base)?].inner {
        TypeInner::Struct { ref members, .. } => Some(members.get(index)?.ty),
        TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => Some(base),
        _ => None,
    }
}

/// Whether `pointer` points at a runtime-sized array.
pub fn is_runtime_array(module: &Module, function: &Function, pointer: Value) -> bool {
    global_part(module, function, pointer).is_some_and(|ty| {
        matches!(module.types[ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. })
    })
}

/// What diagnostics call a stage: `vertex`, `fragment` and so on.
pub fn stage_name(stage: ShaderStage) -> &'static str {
    match stage {
        ShaderStage::Vertex => "vertex",
        ShaderStage::Fragment => "fragment",
        ShaderStage::Compute => "compute",
        ShaderStage::Task => "task",
        ShaderStage::Mesh => "mesh",
        ShaderStage::RayGeneration => "ray generation",
        ShaderStage::Miss => "miss",
        ShaderStage::AnyHit => "any-hit",
        ShaderStage::ClosestHit => "closest-hit",
    }
}

/// The value of a scalar integer that is a literal, a zero value or a named constant.
pub fn constant_integer(module: &Module, function: &Function, value: Value) -> Option<i64> {
    match constant_scalar(module, function, value)? {
        Literal::U16(value) => Some(value.into()),
        Literal::I16(value) => Some(value.into()),
        Literal::U32(value) => Some(value.into()),
        Literal::I32(value) => Some(value.into()),
        Literal::U64(value) => Some(i64::try_from(value).unwrap_or(i64::MAX)),
        Literal::I64(value) => Some(value),
        _ => None,
    }
}

/// The value of a scalar that is a literal, a zero value or a named constant.
pub fn constant_scalar(module: &Module, function: &Function, value: Value) -> Option<Literal> {
    let mut expression = &function.expressions[value];
    loop {
        match *expression {
            Expression::Constant(constant) => {
                expression = &module.global_expressions[module.constants[constant].init];
            }
            Expression::Literal(literal) => return Some(literal),
            Expression::ZeroValue(ty) => match module.types[ty].inner {
                TypeInner::Scalar(scalar) => return Literal::zero(scalar),
                _ => return None,
            },
            _ => return None,
        }
    }
}
