//! What the simulation has seen happen to the workgroup variables.

use naga::{Barrier, Expression, Function};

use super::{Frame, Lanes, Simulation, reads};
use crate::ir::{self, FunctionId, Global, Value};

pub(super) struct Watched {
    pub(super) variable: Global,
    pub(super) dimensions: Vec<u32>,
    /// The elements that can be read.
    pub(super) needed: Vec<usize>,
    pub(super) is_read_early: bool,
}

/// What has certainly happened to a variable.
#[derive(Clone)]
pub(super) struct Progress {
    /// For each element, an invocation that has stored to it.
    pub(super) writers: Vec<Option<u16>>,
    pub(super) is_initialized: bool,
}

impl Simulation<'_> {
    pub(super) fn note_read(&mut self, variable: Global) {
        for (watched, progress) in self.watched.iter_mut().zip(&self.progress) {
            watched.is_read_early |= watched.variable == variable && !progress.is_initialized;
        }
    }

    pub(super) fn note_reads_of_function(&mut self, id: FunctionId) {
        self.spend(self.module.functions.len() as u32);
        self.reads.through(id).into_iter().for_each(|variable| self.note_read(variable));
    }

    /// Keeps only the progress that had been made at an `earlier` point too.
    pub(super) fn fall_back(&mut self, earlier: Option<Vec<Progress>>) {
        for (own, earlier) in self.progress.iter_mut().zip(earlier.into_iter().flatten()) {
            own.is_initialized &= earlier.is_initialized;
            for (own, earlier) in own.writers.iter_mut().zip(earlier.writers) {
                *own = own.and(earlier);
            }
        }
    }

    /// Notes the elements that a store through `pointer` writes, if it writes whole ones.
    pub(super) fn store_element(&mut self, frame: &Frame<'_>, pointer: Value) -> Option<()> {
        let function: &Function = frame.function;
        let variable = ir::root_global(function, pointer)?;
        let position = self.watched.iter().position(|each| each.variable == variable)?;
        let chain = reads::access_chain(function, pointer);
        let indices = chain.iter().map(|&step| match function.expressions[step] {
            Expression::Access { index, .. } => self.evaluate(frame, index),
            Expression::AccessIndex { index, .. } => Lanes::Same(index),
            _ => Lanes::Unknown,
        });
        let indices: Vec<_> = indices.collect();
        let (outer, inner) = self.watched[position].dimensions.split_at_checked(indices.len())?;
        let count = inner.iter().product::<u32>() as usize;
        let writers = &mut self.progress[position].writers;
        for lane in self.active.lanes() {
            let row = indices.iter().zip(outer).try_fold(0, |row, (index, &length)| {
                Some(row * length + index.get(lane).filter(|&index| index < length)?)
            });
            if let Some(row) = row.and_then(|row| writers.chunks_mut(count).nth(row as usize))
                && (count == 1 || row.contains(&None))
            {
                row.fill(Some(lane as u16));
            }
        }
        self.spend(count as u32 / 4);
        Some(())
    }

    pub(super) fn barrier(&mut self, flags: Barrier) {
        if flags.contains(Barrier::WORK_GROUP)
            && !flags.contains(Barrier::SUB_GROUP)
            && self.is_whole_workgroup()
        {
            for (watched, progress) in self.watched.iter().zip(&mut self.progress) {
                let is_written = |&element: &usize| progress.writers[element].is_some();
                progress.is_initialized |= watched.needed.iter().all(is_written);
            }
        }
    }
}
