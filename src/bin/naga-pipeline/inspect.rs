//! `--dump-passes` and `--check-passes`.

use std::{
    io::{self, Write},
    sync::{Mutex, OnceLock},
};

use naga_pipeline::{
    Error, Result, ir,
    naga::{Module, back::wgsl},
};

use crate::Arguments;

pub struct Inspector<'a> {
    arguments: &'a Arguments,
    last_dump: Mutex<String>,
    first_fault: OnceLock<Error>,
}

impl<'a> Inspector<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        Self { arguments, last_dump: Mutex::default(), first_fault: OnceLock::new() }
    }

    pub fn after(&self, pass: &str, module: &Module) {
        if self.arguments.check_passes
            && let Err(fault) = ir::validate(module)
        {
            self.first_fault.get_or_init(|| fault.note(format!("found after the pass `{pass}`")));
        }
        if self.arguments.dump_passes {
            self.dump_if_changed(pass, module);
        }
    }

    /// The first fault that was found.
    pub fn finish(&self) -> Result<()> {
        self.first_fault.get().cloned().map_or(Ok(()), Err)
    }

    fn dump_if_changed(&self, pass: &str, module: &Module) {
        let write = |info| wgsl::write_string(module, &info, wgsl::WriterFlags::empty()).ok();
        // WGSL cannot express every module: one with a point size, for instance.
        let text =
            ir::validate(module).ok().and_then(write).unwrap_or_else(|| format!("{module:#?}"));
        if let Ok(mut last) = self.last_dump.lock()
            && *last != text
        {
            let _ = writeln!(io::stderr(), "// ---- after {pass} ----\n{text}");
            *last = text;
        }
    }
}
