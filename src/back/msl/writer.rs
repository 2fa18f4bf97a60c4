//! naga's writer, kept for the thread's next shader so that its tables need not grow again.

use std::{
    cell::{Cell, RefCell},
    fmt,
    rc::Rc,
};

use naga::{Module, back::msl, valid::ModuleInfo};

/// A writer that has written more is let go, or its memory would be held for good.
const MOST_BYTES_KEPT: usize = 256 << 10;

/// Room for the text of a small shader, which spares most of the steps of growing.
const USUAL_BYTES: usize = 4 << 10;

thread_local! {
    static IDLE: Cell<Option<(msl::Writer<Text>, Text)>> = const { Cell::new(None) };
}

/// The writer only gives its output back by ending, so the output has a second owner.
#[derive(Clone, Default)]
struct Text(Rc<RefCell<String>>);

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

/// Like [`msl::write_string`].
pub(super) fn write(
    module: &Module,
    info: &ModuleInfo,
    options: &msl::Options,
    pipeline: &msl::PipelineOptions,
) -> Result<(String, msl::TranslationInfo), msl::Error> {
    let (mut writer, text) = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| {
        let text = Text::default();
        (msl::Writer::new(text.clone()), text)
    });
    text.0.borrow_mut().reserve(USUAL_BYTES);
    // One that fails may be left in the middle of a function, and is not kept.
    let written = writer.write(module, info, options, pipeline)?;
    let code = text.0.take();
    if code.len() <= MOST_BYTES_KEPT {
        _ = IDLE.try_with(|idle| idle.set(Some((writer, text))));
    }
    Ok((code, written))
}
