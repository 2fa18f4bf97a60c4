//! The names that naga's writer chooses. It does not report them.

use naga::{
    FastHashMap, Module,
    keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET},
    proc::{CaseInsensitiveKeywordSet, NameKey, Namer},
};

/// Names everything as the writer does.
pub(super) fn all(module: &Module) -> FastHashMap<NameKey, String> {
    let mut names = FastHashMap::default();
    Namer::default().reset(
        module,
        &RESERVED_SET,
        &BUILTIN_IDENTIFIER_SET,
        CaseInsensitiveKeywordSet::empty(),
        &["__", "_naga"],
        &mut names,
    );
    names
}

/// What the only entry point is called in the text: `vs1` becomes `vs1_`, for example.
pub(super) fn entry_point(module: &Module) -> String {
    all(module).remove(&NameKey::EntryPoint(0)).unwrap_or_default()
}

/// In `@mesh(…)` and `@payload(…)` the writer uses a variable's name from before it renamed it. So
/// these variables get names that it does not change.
pub(super) fn rename_stage_variables(module: &mut Module) {
    let entry_point = &module.entry_points[0];
    let output = entry_point.mesh_info.as_ref().map(|mesh| mesh.output_variable);
    let variables = [
        (output, "mesh_output"),
        (entry_point.task_payload, "payload"),
        (entry_point.incoming_ray_payload, "incoming_payload"),
    ];
    for (variable, fallback) in variables {
        let Some(variable) = variable else { continue };
        let mut fallback = fallback.to_owned();
        while all(module).get(&NameKey::GlobalVariable(variable))
            != module.global_variables[variable].name.as_ref()
        {
            module.global_variables[variable].name = Some(fallback.clone());
            fallback.push('x');
        }
    }
}
