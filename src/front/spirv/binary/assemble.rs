//! Serializes a [`Binary`] for naga's reader.
//!
//! The result is not a valid module: it has no entry points, stage inputs and outputs are private
//! variables, and it keeps only the decorations that the reader handles correctly.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexSet;
use rspirv::{
    binary::Assemble,
    dr::{ModuleHeader, Operand},
    spirv::{Decoration, GlslStd450Op, Op, StorageClass, Word},
};

use super::{Binary, Function, Id, Instruction, Merge, NO_ID, Target};
use crate::{Result, front::spirv::errors::too_large};

/// The reader copies every global into every function.
const MAX_GLOBALS_TIMES_FUNCTIONS: usize = 8 << 20;

const MAX_INSTRUCTION_WORDS: usize = 0xffff;

#[derive(Default)]
pub(in crate::front::spirv) struct Assembled {
    pub words: Vec<Word>,
    /// The instruction at each byte offset, as the reader counts them.
    origins: BTreeMap<usize, Origin>,
    /// The reader forgets to count the parameters of function types.
    uncounted_words: usize,
}

/// An instruction that the reader is given.
#[derive(Clone, Copy)]
pub(in crate::front::spirv) struct Origin {
    pub id: Id,
    pub op: Op,
    pub glsl: Option<GlslStd450Op>,
    /// Its index in [`Assembled::words`].
    start: usize,
}

impl Binary {
    /// Writes the functions, and the globals that they or `roots` need.
    pub fn assemble(&mut self, roots: impl IntoIterator<Item = Id>) -> Result<Assembled> {
        self.functions.values_mut().for_each(drop_unused_values);
        let signatures: Vec<Vec<Id>> = self.functions.values().map(signature).collect();
        let function_types: Vec<Id> =
            signatures.iter().map(|types| self.intern(Op::TypeFunction, NO_ID, types)).collect();

        let mut globals =
            self.global_dependencies(roots.into_iter().chain(function_types.clone()))?;
        globals.extend(self.used_globals()?);
        if globals.len() * self.functions.len() > MAX_GLOBALS_TIMES_FUNCTIONS {
            return Err(too_large("functions times globals", MAX_GLOBALS_TIMES_FUNCTIONS));
        }

        let mut out = Assembled::default();
        ModuleHeader::new(self.last_id + 1).assemble_into(&mut out.words);
        out.write(Op::ExtInstImport, &[&[self.glsl], &string("GLSL.std.450")])?;
        self.write_annotations(&mut out)?;
        self.write_globals(&globals, &mut out)?;
        for ((&id, function), ty) in self.functions.iter().zip(function_types) {
            out.function(id, ty, function)?;
        }
        Ok(out)
    }

    fn write_annotations(&self, out: &mut Assembled) -> Result<()> {
        for (&target, name) in &self.names {
            match target {
                Target::Id(id) => out.write(Op::Name, &[&[id], &string(name)])?,
                Target::Member(id, at) => out.write(Op::MemberName, &[&[id, at], &string(name)])?,
            }
        }
        for (&target, decorations) in &self.decorations {
            for (&decoration, &operand) in decorations {
                use Decoration::*;
                let words: &[Word] = match decoration {
                    DescriptorSet | Binding | SpecId | Offset | ArrayStride => {
                        &[decoration as Word, operand]
                    }
                    NonReadable | NonWritable | Coherent | Volatile => &[decoration as Word],
                    _ => continue,
                };
                match target {
                    Target::Id(id) => out.write(Op::Decorate, &[&[id], words])?,
                    Target::Member(id, at) => out.write(Op::MemberDecorate, &[&[id, at], words])?,
                }
            }
        }
        Ok(())
    }

    fn write_globals(&self, globals: &IndexSet<Id>, out: &mut Assembled) -> Result<()> {
        for &id in globals {
            let mut global = self.definition(id)?.clone();
            if let (Op::Variable, [class, ..]) = (global.op, global.operands.as_mut_slice())
                && [StorageClass::Input as Word, StorageClass::Output as Word].contains(class)
            {
                *class = StorageClass::Private as Word;
            }
            out.instruction(&global)?;
        }
        Ok(())
    }
}

impl Assembled {
    /// The instruction that the reader made a function, variable, statement or expression from.
    pub fn at_span(&self, span: naga::Span) -> Option<Origin> {
        self.origins.get(&span.to_range()?.start).copied()
    }

    /// The last instruction that starts within the first `count` words.
    pub fn last_within(&self, count: usize) -> Option<Origin> {
        self.origins.values().rfind(|origin| origin.start < count).copied()
    }

    fn function(&mut self, id: Id, ty: Id, function: &Function) -> Result<()> {
        self.instruction(&Instruction::new(Op::Function, function.result, id, &[0, ty]))?;
        function.parameters.iter().try_for_each(|parameter| self.instruction(parameter))?;
        let mut variables = function.variables.iter();
        for block in &function.blocks {
            self.write(Op::Label, &[&[block.label]])?;
            variables.by_ref().chain(&block.body).try_for_each(|next| self.instruction(next))?;
            match block.merge {
                Some(Merge::Selection { merge }) => {
                    self.write(Op::SelectionMerge, &[&[merge, 0]])?
                }
                Some(Merge::Loop { merge, continuing }) => {
                    self.write(Op::LoopMerge, &[&[merge, continuing, 0]])?;
                }
                None => {}
            }
            self.instruction(&block.exit)?;
        }
        self.write(Op::FunctionEnd, &[])
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let offset = (self.words.len() - self.uncounted_words) * size_of::<Word>();
        let (id, op, start) = (instruction.id, instruction.op, self.words.len());
        let glsl = instruction.glsl().map(|(op, _)| op);
        self.origins.insert(offset, Origin { id, op, glsl, start });
        if let (Op::TypeFunction, [_result, parameters @ ..]) = instruction.parts() {
            self.uncounted_words += parameters.len();
        }
        let head = [instruction.ty, instruction.id].into_iter().filter(|&id| id != NO_ID);
        self.write(instruction.op, &[&head.collect::<Vec<_>>(), &instruction.operands])
    }

    fn write(&mut self, op: Op, parts: &[&[Word]]) -> Result<()> {
        let words = parts.concat();
        if words.len() >= MAX_INSTRUCTION_WORDS {
            return Err(too_large("words in one instruction", MAX_INSTRUCTION_WORDS));
        }
        self.words.push((words.len() as Word + 1) << 16 | op as Word);
        self.words.extend(words);
        Ok(())
    }
}

fn string(text: &str) -> Vec<Word> {
    Operand::LiteralString(text.to_owned()).assemble()
}

fn signature(function: &Function) -> Vec<Id> {
    let parameters = function.parameters.iter().map(|parameter| parameter.ty);
    [function.result].into_iter().chain(parameters).collect()
}

/// Drops the pointers and handles that rewrites left behind, which may no longer be well typed.
fn drop_unused_values(function: &mut Function) {
    let mut used = HashSet::new();
    for block in function.blocks.iter_mut().rev() {
        used.extend(block.exit.ids());
        block.body.reverse();
        block.body.retain(|instruction| {
            use Op::*;
            let is_pure = matches!(
                instruction.op,
                AccessChain | ImageTexelPointer | Load | SampledImage | CopyObject
            );
            let keep = !is_pure || used.contains(&instruction.id);
            if keep {
                used.extend(instruction.ids());
            }
            keep
        });
        block.body.reverse();
    }
    function.variables.retain(|variable| used.contains(&variable.id));
}
