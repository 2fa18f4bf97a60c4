//! Changing WGSL text before naga parses it, so that spans still point into the user's source.

use std::{borrow::Cow, ops::Range};

use naga::{Arena, Block, Module, Span};

use crate::ir::{self, walk};

/// Changes to a source, at places in it as the user wrote it.
#[derive(Default)]
pub(super) struct Edits {
    overwritten: Vec<(Range<usize>, &'static str)>,
    inserted: Vec<(usize, &'static str)>,
}

impl Edits {
    /// Replaces whole tokens by spaces.
    pub(super) fn blank(&mut self, place: Range<usize>) {
        self.overwrite(place, "");
    }

    /// Replaces whole tokens by `text`, which is no longer than they are.
    pub(super) fn overwrite(&mut self, place: Range<usize>, text: &'static str) {
        self.overwritten.push((place, text));
    }

    pub(super) fn insert(&mut self, at: usize, text: &'static str) {
        self.inserted.push((at, text));
    }

    pub(super) fn apply(mut self, source: &str) -> Edited<'_> {
        let mut text = Cow::Borrowed(source);
        for (place, new) in self.overwritten {
            let padded = new.to_owned() + &" ".repeat(place.len() - new.len());
            text.to_mut().replace_range(place, &padded);
        }
        let mut insertions = Vec::new();
        if !self.inserted.is_empty() {
            self.inserted.sort_by_key(|&(at, _)| at);
            let (mut longer, mut copied) = (String::new(), 0);
            for (at, new) in self.inserted {
                longer += &text[copied..at];
                insertions.push(Insertion { at, place: longer.len()..longer.len() + new.len() });
                longer += new;
                copied = at;
            }
            text = Cow::Owned(longer + &text[copied..]);
        }
        Edited { text, insertions }
    }
}

/// A source with its edits made.
pub(super) struct Edited<'a> {
    pub(super) text: Cow<'a, str>,
    /// In order.
    insertions: Vec<Insertion>,
}

struct Insertion {
    /// In the source.
    at: usize,
    /// In the edited text.
    place: Range<usize>,
}

impl Edited<'_> {
    pub(super) fn has_insertions(&self) -> bool {
        !self.insertions.is_empty()
    }

    /// The part of the user's source that `span` of the edited text stands for.
    pub(super) fn original(&self, span: Span) -> Span {
        let in_source = |offset: usize| {
            let earlier = self.insertions.partition_point(|each| each.place.start <= offset);
            let last = self.insertions[..earlier].last();
            last.map_or(offset, |last| last.at + offset.saturating_sub(last.place.end))
        };
        span.to_range().map_or(span, |range| (in_source(range.start)..in_source(range.end)).into())
    }

    /// Has the spans of a module that was parsed from the edited text point into the user's source.
    pub(super) fn restore_spans(&self, module: &mut Module) {
        if !self.has_insertions() {
            return;
        }
        let types = module.types.take();
        for (handle, ty) in types.iter() {
            module.types.insert(ty.clone(), self.original(types.get_span(handle)));
        }
        self.restore_arena(&mut module.constants);
        self.restore_arena(&mut module.overrides);
        self.restore_arena(&mut module.global_variables);
        self.restore_arena(&mut module.global_expressions);
        self.restore_arena(&mut module.functions);
        self.restore_arena(&mut module.diagnostic_filters);
        for function in ir::functions_mut(module) {
            self.restore_arena(&mut function.local_variables);
            self.restore_arena(&mut function.expressions);
            self.restore_block(&mut function.body);
        }
    }

    fn restore_arena<T>(&self, arena: &mut Arena<T>) {
        for (_, item, span) in arena.take().drain() {
            arena.append(item, self.original(span));
        }
    }

    fn restore_block(&self, block: &mut Block) {
        for (statement, span) in block.span_iter_mut() {
            span.into_iter().for_each(|span| *span = self.original(*span));
            walk::blocks_mut(statement).for_each(|inner| self.restore_block(inner));
        }
    }
}
