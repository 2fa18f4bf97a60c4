//! Without a fence, an invocation on Metal may not read back what it has written to a texture.

use naga::{Function, Module, Statement};

use crate::{
    back::msl::texture_access::Uses,
    intrinsics::{self, Intrinsic},
    ir::{self, Builder, Rules, Value, walk},
};

/// Puts a fence behind each write to a texture that the stage may also read.
///
/// ```text
/// image.write(color, at);                  // before
/// image.write(color, at); image.fence();   // after
/// ```
pub(super) fn add(module: &mut Module) {
    let Some(uses) = Uses::find(module) else { return };
    let writes = |_: &Module, function: &Function| {
        walk::statements(&function.body).any(|each| matches!(each, Statement::ImageStore { .. }))
    };
    intrinsics::rewrite_where(module, writes, &mut Fence(uses));
}

struct Fence(Uses);

impl Rules for Fence {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        let written = match statement {
            Statement::ImageStore { image, .. } => Some(image),
            _ => None,
        };
        b.push(statement);
        let image = written?;
        let global = b.inspect(|_, function| ir::root_global(function, image))?;
        if self.0.may_read(global) && Uses::is_read_write(&b.shape_of(image)?) {
            intrinsics::call(b, Intrinsic::TextureFence, &[image]);
        }
        None
    }
}
