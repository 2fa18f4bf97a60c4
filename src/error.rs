//! The crate's one error type, and how it is shown.

use std::{fmt, ops::Range, sync::Arc};

use codespan_reporting::{diagnostic, files::SimpleFiles, term};
use naga::{Span, WithSpan, valid::ValidationError};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a shader or pipeline was refused: what is wrong, where, and how to fix it.
///
/// `Display` and `Debug` both give the whole diagnostic, with source lines where they are known.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    labels: Vec<Label>,
    notes: Vec<String>,
}

#[derive(Clone)]
struct Label {
    place: Place,
    message: String,
    file: Option<Arc<SourceFile>>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader does not parse or is not valid.
    InvalidShader,
    /// An entry point is missing, ambiguous or of the wrong stage.
    EntryPoint,
    /// A stage's inputs or outputs overlap, or do not match the other stage's.
    Interface,
    /// The vertex buffer layouts break a rule, or do not match the shader.
    VertexLayout,
    /// A binding or slot is missing or taken.
    Binding,
    /// An override is unknown, has no value or has a bad one.
    Override,
    /// Parts of the pipeline state contradict each other or the shader.
    PipelineState,
    /// The target, or naga's IR, cannot express what the shader does.
    Unsupported,
    /// The input is larger than a stated limit, or than the device's.
    Limit,
    /// A file cannot be read or written.
    Io,
    /// A [user's pass](crate::Pipeline::pass) left a stage invalid.
    Pass,
    /// A fault in this crate or in naga.
    Internal,
}

/// A text that spans point into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// What diagnostics call the file.
    pub name: String,
    /// Its content.
    pub text: String,
}

/// A position in a shader's source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    span: Span,
    member: Option<String>,
}

impl Place {
    /// The member called `name` of the struct declared at `span`: naga has no spans for members.
    pub fn member(span: Span, name: Option<String>) -> Self {
        Self { span, member: name }
    }

    /// The span, which for a member is its struct's.
    pub fn span(&self) -> Span {
        self.span
    }

    fn range_in(&self, text: &str) -> Option<Range<usize>> {
        let range = self.span.to_range()?;
        let declaration = text.get(range.clone())?;
        // A leaf of a composite is called `member_0_x`.
        let mut names =
            std::iter::successors(self.member.as_deref(), |name| Some(name.rsplit_once('_')?.0));
        let member = names.find_map(|name| {
            let (at, _) = declaration.match_indices(name).find(|&(at, _)| {
                !name.is_empty()
                    && !declaration[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
                    && declaration[at + name.len()..].trim_start().starts_with(':')
            })?;
            Some(range.start + at..range.start + at + name.len())
        });
        member.or(Some(range))
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { span, member: None }
    }
}

impl Error {
    /// An error that says `message`.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
        }))
    }

    /// An error whose message is `cause`'s, with the underlying causes as notes.
    pub fn from_cause(kind: ErrorKind, cause: &dyn std::error::Error) -> Self {
        std::iter::successors(cause.source(), |cause| cause.source())
            .fold(Self::new(kind, cause.to_string()), |error, cause| error.note(cause.to_string()))
    }

    /// What naga's validator reported, at the places it names.
    pub(crate) fn from_validation(kind: ErrorKind, cause: &WithSpan<ValidationError>) -> Self {
        cause.spans().fold(Self::from_cause(kind, cause.as_inner()), |error, (span, message)| {
            error.label(*span, message)
        })
    }

    /// Adds what naga's validator reported as notes, and the places it names.
    pub(crate) fn caused_by(self, cause: &WithSpan<ValidationError>) -> Self {
        let cause = Self::from_validation(self.0.kind, cause);
        self.absorb(cause)
    }

    /// An error that says `message`, and has this one's text as notes.
    pub(crate) fn wrapped(self, kind: ErrorKind, message: String) -> Self {
        Self::new(kind, message).absorb(self)
    }

    fn absorb(mut self, cause: Self) -> Self {
        let Details { message, labels, notes, .. } = *cause.0;
        self.0.labels.extend(labels);
        self.0.notes.extend([message].into_iter().chain(notes));
        self
    }

    /// Points at a place in the source. The first label is the primary one.
    #[must_use]
    pub fn label(mut self, place: impl Into<Place>, message: impl Into<String>) -> Self {
        self.0.labels.push(Label { place: place.into(), message: message.into(), file: None });
        self
    }

    /// Adds a line that gives the rule or the fix.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Says which file the labels added so far point into, unless they already know theirs.
    ///
    /// Pipelines do this themselves. A pass that is run alone sees only the module.
    #[must_use]
    pub fn in_file(mut self, file: &Arc<SourceFile>) -> Self {
        for label in &mut self.0.labels {
            label.file.get_or_insert_with(|| Arc::clone(file));
        }
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The first line of the diagnostic.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The places that the error points at, each with its message.
    pub fn labels(&self) -> impl Iterator<Item = (Span, &str)> {
        let labels = self.0.labels.iter();
        labels.map(|label| (label.place.span, label.message.as_str()))
    }

    /// The lines that give the rule or the fix.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}

/// A longer line is minified or generated, and quoting it would bury the message.
const LONGEST_QUOTED_LINE: usize = 1000;

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut files = SimpleFiles::new();
        let mut added: Vec<(&SourceFile, usize)> = Vec::new();
        let mut diagnostic = diagnostic::Diagnostic::error()
            .with_message(&self.0.message)
            .with_notes(self.0.notes.clone());
        let mut config = term::Config::default();

        for label in &self.0.labels {
            let Some(file) = label.file.as_deref() else { continue };
            let Some(range) = label.place.range_in(&file.text) else { continue };
            let known = added.iter().find(|(other, _)| *other == file);
            let id = known.map(|&(_, id)| id).unwrap_or_else(|| {
                let id = files.add(file.name.as_str(), file.text.as_str());
                added.push((file, id));
                id
            });
            let line_start = file.text[..range.start].rfind('\n').map_or(0, |at| at + 1);
            if file.text[line_start..].lines().next().map_or(0, str::len) > LONGEST_QUOTED_LINE {
                config.display_style = term::DisplayStyle::Medium;
            }
            let style = if diagnostic.labels.is_empty() {
                diagnostic::LabelStyle::Primary
            } else {
                diagnostic::LabelStyle::Secondary
            };
            let shown = diagnostic::Label::new(style, id, range).with_message(&label.message);
            diagnostic.labels.push(shown);
        }

        match term::emit_into_string(&config, &files, &diagnostic) {
            Ok(text) => formatter.write_str(text.trim_end()),
            Err(_) => write!(formatter, "error: {}", self.0.message),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
