//! Calls naga's writer. Each thread reuses one, so that its tables are allocated once.

use std::{
    cell::{Cell, RefCell},
    fmt,
    rc::Rc,
};

use naga::{
    Function, Module, Scalar, Span, Type, TypeInner,
    back::msl,
    proc::Namer,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use crate::{Error, ErrorKind, Result, limits::output::CappedText};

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

/// Writes all but the entry point, whose function is taken out of `module` and returned.
pub(super) fn write_functions(
    module: &mut Module,
    info: &ModuleInfo,
    options: &msl::Options,
) -> Result<(String, Function)> {
    // The emptied entry point keeps its name from everything else. The writer stops before it, as
    // it is told to write one that does not exist.
    let function = std::mem::take(&mut module.entry_points[0].function);
    let none = Some((naga::ShaderStage::Miss, String::new()));
    let pipeline = msl::PipelineOptions { entry_point: none, ..Default::default() };
    Ok((write(module, info, options, &pipeline)?.0, function))
}

/// The name that the writer has kept for the entry point.
pub(super) fn entry_point_name(module: &Module) -> Result<String> {
    // It names the types first. Only the writer knows its keywords, so it is asked about this one word.
    let mut namer = Namer::default();
    module.types.iter().for_each(|(_, ty)| _ = namer.call_or(&ty.name, "type"));
    let name = namer.call(&module.entry_points[0].name);
    if name.ends_with(|last: char| last == '_' || last.is_ascii_digit()) {
        return Ok(name);
    }
    let mut probe = Module::default();
    let alias = Type { name: Some(name.clone()), inner: TypeInner::Scalar(Scalar::U32) };
    probe.types.insert(alias, Span::UNDEFINED);
    let info = Validator::new(ValidationFlags::empty(), Capabilities::empty()).validate(&probe);
    let info = info.map_err(|cause| Error::from_cause(ErrorKind::Internal, &cause))?;
    let (code, _) = write(&probe, &info, &msl::Options::default(), &Default::default())?;
    Ok(if code.ends_with("_;\n") { name + "_" } else { name })
}

/// Writes a task or mesh stage, and gives the name of its entry point too.
pub(super) fn write_stage(
    module: &Module,
    info: &ModuleInfo,
    options: msl::Options,
    resources: msl::EntryPointResources,
) -> Result<(String, String)> {
    let options = msl::Options {
        per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
        fake_missing_bindings: false,
        ..options
    };
    let (code, mut names) = write(module, info, &options, &Default::default())?;
    let name =
        names.pop().transpose().map_err(|cause| Error::from_cause(ErrorKind::Binding, &cause))?;
    Ok((code, name.unwrap_or_default()))
}

type EntryPointNames = Vec<Result<String, msl::EntryPointError>>;

/// Like [`msl::write_string`], within the limit on output.
fn write(
    module: &Module,
    info: &ModuleInfo,
    options: &msl::Options,
    pipeline: &msl::PipelineOptions,
) -> Result<(String, EntryPointNames)> {
    let (mut writer, text) = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| {
        let text = Text::default();
        (msl::Writer::new(text.clone()), text)
    });
    text.0.borrow_mut().text.reserve(USUAL_BYTES);
    // A writer that fails may be left in the middle of a function, and is not kept.
    let names = match writer.write(module, info, options, pipeline) {
        Ok(written) => written.entry_point_names,
        Err(msl::Error::EntryPointNotFound(..)) => Vec::new(),
        Err(cause) => return Err(text.0.borrow().explain(&cause)),
    };
    let code = text.0.take().text;
    if code.len() <= MOST_BYTES_KEPT {
        _ = IDLE.try_with(|idle| idle.set(Some((writer, text))));
    }
    Ok((code, names))
}
