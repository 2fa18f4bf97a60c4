//! Making modules, and looking at what a pass did to them.

#![allow(dead_code, reason = "each test binary uses its own part")]

use std::fmt::Debug;

use naga_pipeline::{Error, Result, ir, naga};

pub fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// The `declarations`, and a kernel `cs` of one invocation, whose index is `i`.
pub fn kernel(declarations: &str, body: &str) -> naga::Module {
    parse(&format!(
        "{declarations}
         @compute @workgroup_size(1) fn cs(@builtin(local_invocation_index) i: u32) {{ {body} }}"
    ))
}

/// Validates the module, and gives it as WGSL on one line.
#[track_caller]
pub fn wgsl(module: &naga::Module) -> String {
    let info = ir::validate(module).unwrap();
    let text =
        naga::back::wgsl::write_string(module, &info, naga::back::wgsl::WriterFlags::empty());
    text.unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Runs `pass`, which must leave the module valid, and untouched if it fails.
#[track_caller]
pub fn run<T>(
    module: &mut naga::Module,
    pass: impl FnOnce(&mut naga::Module) -> Result<T>,
) -> Result<T> {
    let before = format!("{module:?}");
    let result = pass(module);
    match &result {
        Ok(_) => drop(ir::validate(module).unwrap()),
        Err(error) => {
            assert!(before == format!("{module:?}"), "changed the module, and then: {error}")
        }
    }
    result
}

/// Runs `pass`, which must fail with these `words` in its diagnostic.
#[track_caller]
pub fn refuses<T: Debug>(
    module: &mut naga::Module,
    words: &str,
    pass: impl FnOnce(&mut naga::Module) -> Result<T>,
) -> Error {
    says(run(module, pass), words)
}

#[track_caller]
pub fn says<T: Debug>(result: Result<T>, words: &str) -> Error {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "expected `{words}` in:\n{error}");
    error
}

/// For `Pipeline::inspect`.
pub fn validate_after(pass: &str, module: &naga::Module) {
    ir::validate(module).unwrap_or_else(|error| panic!("after `{pass}`: {error}"));
}
