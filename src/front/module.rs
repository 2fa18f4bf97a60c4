//! What naga's validator takes on trust, and a module that was built by hand may get wrong.

use naga::{Module, ShaderStage, Statement};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, walk},
};

/// Checks a module that need not be valid for what would make naga panic.
pub(crate) fn check(module: &Module) -> Result<()> {
    for (position, (_, function)) in ir::functions(module).enumerate() {
        let is_forward = |statement: &Statement| matches!(statement, Statement::Call { function, .. } if function.index() >= position.min(module.functions.len()));
        if walk::statements(&function.body).any(is_forward) {
            let name = function.name.as_deref().unwrap_or("(unnamed)");
            let message = format!("`{name}` calls a function that does not come before it");
            return Err(Error::new(ErrorKind::InvalidShader, message)
                .note("in naga's IR, each function follows all that it calls"));
        }
    }
    for entry_point in &module.entry_points {
        use ShaderStage::{AnyHit, ClosestHit, Miss};
        if matches!(entry_point.stage, AnyHit | ClosestHit | Miss)
            && entry_point.incoming_ray_payload.is_none()
        {
            let (name, stage) = (&entry_point.name, ir::stage_name(entry_point.stage));
            let message = format!("the {stage} entry point `{name}` has no incoming ray payload");
            return Err(Error::new(ErrorKind::InvalidShader, message));
        }
    }
    Ok(())
}
