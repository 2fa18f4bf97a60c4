//! Makes the entry point's code an ordinary function, for naga to write.

use naga::{AddressSpace, Block, Constant, Expression, Function, Module, Span, Statement};

use crate::ir::Builder;

/// Moves the entry point's code into the module's last function, and leaves a call of it. So the
/// module stays valid, with the same interface and resources.
///
/// ```wgsl
/// var<private> n = 3;
/// @fragment fn fs(@location(0) uv: vec2f) { … }                     // before
///
/// var<private> n: i32;
/// fn fs_body(uv: vec2f) { n = 3; … }                                // after
/// @fragment fn fs(@location(0) uv: vec2f) { fs_body(uv); }
/// ```
pub(in crate::back::msl) fn outline(module: &mut Module) {
    let mut body = std::mem::take(&mut module.entry_points[0].function);
    initialize_private_variables(module, &mut body);

    let mut spans = vec![Span::UNDEFINED; body.arguments.len()];
    for (value, expression) in body.expressions.iter() {
        if let Expression::FunctionArgument(index) = *expression {
            spans[index as usize] = body.expressions.get_span(value);
        }
    }
    let arguments = body.arguments.clone();
    let name = format!("{}_body", module.entry_points[0].name);
    let caller = Function {
        name: body.name.replace(name),
        result: body.result.clone(),
        ..Function::default()
    };
    body.arguments.iter_mut().for_each(|argument| argument.binding = None);
    body.result.iter_mut().for_each(|result| result.binding = None);
    let body = module.functions.append(body, Span::UNDEFINED);

    let b = Builder::new(module, caller);
    let arguments = arguments.into_iter().zip(spans).map(|(argument, span)| {
        b.set_span(span);
        b.argument(argument)
    });
    let arguments = arguments.collect();
    b.set_span(Span::UNDEFINED);
    b.push(Statement::Return { value: b.call(body, arguments) });
    module.entry_points[0].function = b.finish();
}

/// naga writes their initializers only in an entry point.
fn initialize_private_variables(module: &mut Module, body: &mut Function) {
    let mut stores = Block::new();
    for (global, variable) in module.global_variables.iter_mut() {
        if let Some(init) = variable.init.take_if(|_| variable.space == AddressSpace::Private) {
            let constant = Constant { name: None, ty: variable.ty, init };
            let constant = module.constants.append(constant, Span::UNDEFINED);
            let [pointer, value] =
                [Expression::GlobalVariable(global), Expression::Constant(constant)]
                    .map(|expression| body.expressions.append(expression, Span::UNDEFINED));
            stores.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
    }
    if !stores.is_empty() {
        body.body.splice(0..0, stores);
    }
}
