//! Calls naga's writer. Each thread reuses one, so that its tables are allocated once.

use std::{
    cell::{Cell, RefCell},
    fmt,
    rc::Rc,
};

use naga::{Module, back::msl, valid::ModuleInfo};

use crate::{Result, limits::output::CappedText};

/// A writer that has written more is dropped, or the thread would hold its memory forever.
const MOST_BYTES_KEPT: usize = 256 << 10;

/// Room for the text of a small shader, which avoids most reallocations.
const USUAL_BYTES: usize = 4 << 10;

thread_local! {
    static IDLE: Cell<Option<(msl::Writer<Text>, Text)>> = const { Cell::new(None) };
}

/// The writer only returns its output when it is consumed, so the output is shared.
#[derive(Clone, Default)]
struct Text(Rc<RefCell<CappedText>>);

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().write_str(text)
    }

    /// Borrows once for all the pieces, and not once for each.
    #[inline(always)]
    fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> fmt::Result {
        self.0.borrow_mut().write_fmt(arguments)
    }
}

/// Like [`msl::write_string`], within the limit on output.
pub(super) fn write(
    module: &Module,
    info: &ModuleInfo,
    options: &msl::Options,
    pipeline: &msl::PipelineOptions,
) -> Result<(String, msl::TranslationInfo)> {
    let (mut writer, text) = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| {
        let text = Text::default();
        (msl::Writer::new(text.clone()), text)
    });
    text.0.borrow_mut().text.reserve(USUAL_BYTES);
    // A writer that fails may be left in the middle of a function, and is not kept.
    let written = writer
        .write(module, info, options, pipeline)
        .map_err(|cause| text.0.borrow().explain(&cause))?;
    let code = text.0.take().text;
    if code.len() <= MOST_BYTES_KEPT {
        _ = IDLE.try_with(|idle| idle.set(Some((writer, text))));
    }
    Ok((code, written))
}
