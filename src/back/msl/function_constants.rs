//! Turns the overrides that have stayed open into function constants.
//!
//! This runs after all analyses, which know nothing about an override's value.

use naga::{
    BinaryOperator, Block, Expression, Function, Module, Override, Scalar, ScalarKind, Span,
    Statement, TypeInner,
};

use super::{entry_point::Initializer, scalar_name};
use crate::{
    Error, ErrorKind, Result,
    ir::{
        self, Builder, Global, Rules, Value, types,
        walk::{self, Reference},
    },
    reflection::FunctionConstant,
};

/// Replaces each override by a private variable, and adds what the entry point must put there to
/// `initializers`.
///
/// ```wgsl
/// override scale = 2.0 * size;                       // before
///
/// var<private> scale: f32;                           // after
/// var<private> scale_is_set: bool;
/// scale = select(2.0 * size, scale, scale_is_set);   // first in the entry point
/// ```
pub(super) fn lower(
    module: &mut Module,
    initializers: &mut Vec<(Global, Initializer)>,
) -> Result<Vec<FunctionConstant>> {
    let (mut constants, mut variables) = (Vec::new(), Vec::new());
    for (_, Override { name, id, ty, init }, span) in module.overrides.clone().drain() {
        let (Some(id), Some(scalar)) = (id, module.types[ty].inner.scalar()) else {
            return Err(Error::new(ErrorKind::Override, "no id is left for a function constant")
                .label(span, "give this override a value"));
        };
        let stem = name.as_deref().unwrap_or("setting");
        let value = types::declare_private(module, stem, ty);
        initializers.push((value, Initializer::FunctionConstant(id)));
        let default = init.map(|default| {
            let boolean = types::intern(module, TypeInner::Scalar(Scalar::BOOL));
            let is_set = types::declare_private(module, format!("{stem}_is_set"), boolean);
            initializers.push((is_set, Initializer::IsDefined(id)));
            (default, is_set)
        });
        variables.push(Variable { value, default });
        let ty = scalar_name(scalar).to_owned();
        constants.push(FunctionConstant { name, id, ty, required: init.is_none() });
    }
    if variables.is_empty() {
        return Ok(constants);
    }

    ir::functions_mut(module).for_each(store_initial_values);
    let uses_override = |_: &Module, function: &Function| {
        function.expressions.fetch_if(|each| is_override(each, &[])).is_some()
    };
    ir::rewrite_where(module, uses_override, &mut Loads(&variables));
    prepend_module_scope_values(module, &variables);
    constants.sort_by_key(|constant| constant.id);
    Ok(constants)
}

/// What stands for an override.
struct Variable {
    value: Global,
    /// Its default at module scope, and the variable that tells if the host has set another value.
    default: Option<(Value, Global)>,
}

fn is_override(expression: &Expression, _: &[bool]) -> bool {
    matches!(expression, Expression::Override(_))
}

/// Has each local variable that starts with a value from an override assigned that instead.
fn store_initial_values(function: &mut Function) {
    let is_open = walk::derived(&function.expressions, is_override);
    let mut stores = Block::new();
    for (local, variable) in function.local_variables.iter_mut() {
        if let Some(value) = variable.init.take_if(|init| is_open[init.index()]) {
            let pointer =
                function.expressions.append(Expression::LocalVariable(local), Span::UNDEFINED);
            stores.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
    }
    function.body.splice(0..0, stores);
}

struct Loads<'a>(&'a [Variable]);

impl Rules for Loads<'_> {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        match expression {
            Expression::Override(handle) => b.load(b.global(self.0[handle.index()].value)),
            other => b.append(other),
        }
    }
}

/// Starts the entry point with the defaults, and with the initializers that depend on overrides.
fn prepend_module_scope_values(module: &mut Module, variables: &[Variable]) {
    let originals = module.global_expressions.clone();
    let is_open = walk::derived(&originals, is_override);
    let initialized: Vec<_> = (module.global_variables.iter_mut())
        .filter_map(|(global, each)| {
            Some((global, each.init.take_if(|init| is_open[init.index()])?))
        })
        .collect();

    let mut is_needed = vec![false; originals.len()];
    let defaults = variables.iter().filter_map(|each| Some(each.default?.0));
    for root in defaults.chain(initialized.iter().map(|&(_, init)| init)) {
        is_needed[root.index()] = true;
    }
    for (value, expression) in originals.iter().rev() {
        if is_needed[value.index()] {
            walk::operands(expression, |operand| is_needed[operand.index()] = true);
        }
    }

    let mut function = std::mem::take(&mut module.entry_points[0].function);
    let code = std::mem::take(&mut function.body);
    let b = Builder::new(module, function);
    let mut copies: Vec<Value> = originals.iter().map(|(value, _)| value).collect();
    let value_of = |variable: &Variable, copies: &[Value]| {
        let load = |global| b.load(b.global(global));
        match variable.default {
            Some((default, is_set)) => {
                b.select(load(is_set), load(variable.value), copies[default.index()])
            }
            None => load(variable.value),
        }
    };
    // A default comes before the uses of its override.
    for (value, expression) in originals.iter().filter(|(value, _)| is_needed[value.index()]) {
        copies[value.index()] = match *expression {
            Expression::Override(handle) => value_of(&variables[handle.index()], &copies),
            _ => copy(&b, expression.clone(), &copies),
        };
    }
    for variable in variables.iter().filter(|each| each.default.is_some()) {
        b.store(b.global(variable.value), value_of(variable, &copies));
    }
    for (global, init) in initialized {
        b.store(b.global(global), copies[init.index()]);
    }
    let mut function = b.finish();
    function.body.extend_block(code);
    module.entry_points[0].function = function;
}

/// Copies an expression from module scope. An integer divisor of zero becomes one, as at run time.
fn copy(b: &Builder<'_>, mut expression: Expression, copies: &[Value]) -> Value {
    walk::expression(&mut expression, |reference| {
        if let Reference::Operand(operand) = reference {
            *operand = copies[operand.index()];
        }
    });
    if let Expression::Binary { op: BinaryOperator::Divide | BinaryOperator::Modulo, right, .. } =
        &mut expression
        && let Some(shape) = b.shape_of(*right)
        && let Some(scalar) = shape.scalar().filter(|scalar| scalar.kind != ScalarKind::Float)
    {
        let is_zero = b.equal(*right, b.zero(b.ty(shape)));
        *right = b.add(*right, b.convert(is_zero, scalar));
    }
    b.append(expression)
}
