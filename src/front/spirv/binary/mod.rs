//! An editable SPIR-V module.
//!
//! The input is untrusted and may be corrupt, so every look-up returns a `Result`.

mod assemble;
mod atomics;
mod code;
mod expand;
mod flow;
mod function;
mod instruction;
mod intrinsics;
mod parse;
mod types;

use std::collections::{BTreeMap, HashMap};

use indexmap::{IndexMap, IndexSet};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};

pub(super) use self::{
    assemble::{Assembled, Origin},
    atomics::Atomics,
    code::{Code, Edit},
    flow::{Scope, structure},
    function::{Block, Function, Merge},
    instruction::Instruction,
    types::{Image, Kind, Numeric, Type},
};
use super::errors::{malformed, too_large};
use crate::{
    Result,
    limits::{MAX_FUNCTIONS, MAX_SOURCE_BYTES},
};

/// The name of a type, value, function or block.
pub(super) type Id = Word;

/// What an instruction has in place of a type or result that it lacks. No id is zero.
pub(super) const NO_ID: Id = 0;

/// The most words that the parser and all rewrites together may write.
const MAX_WORDS_WRITTEN: usize = 4 * MAX_SOURCE_BYTES;

/// What a name or decoration applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Id(Id),
    Member(Id, u32),
}

impl From<Id> for Target {
    fn from(id: Id) -> Self {
        Self::Id(id)
    }
}

/// An `OpEntryPoint` with its execution modes.
pub(super) struct Entry {
    pub model: ExecutionModel,
    pub function: Id,
    pub name: String,
    pub variables: Vec<Id>,
    pub modes: Vec<(ExecutionMode, Vec<Word>)>,
}

/// Where a pointer points: a variable or parameter, and the indices into it.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub root: Id,
    pub indices: Vec<Id>,
}

/// A module, without its capabilities, extensions and debug information.
#[derive(Default)]
pub(super) struct Binary {
    pub entries: Vec<Entry>,
    pub names: BTreeMap<Target, String>,
    /// Each with its first operand, or zero.
    pub decorations: BTreeMap<Target, BTreeMap<Decoration, Word>>,
    /// The types, constants and variables outside functions.
    pub globals: IndexSet<Id>,
    pub functions: IndexMap<Id, Function>,
    /// The `GLSL.std.450` instruction set.
    glsl: Id,
    /// The instruction behind each type and value, in or outside a function.
    definitions: HashMap<Id, Instruction>,
    /// Globals that are deduplicated by their operands, keyed without their id.
    interned: HashMap<Instruction, Id>,
    /// The functions that stand in for intrinsics.
    stand_ins: IndexMap<intrinsics::Signature, Id>,
    last_id: Id,
    words_written: usize,
}

impl Binary {
    pub fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// Fails once the module has outgrown its limit. Steps that multiply code call this as they go.
    pub fn check_size(&self) -> Result<()> {
        if self.words_written > MAX_WORDS_WRITTEN {
            return Err(too_large(
                "words once its functions are specialized and its composites expanded",
                MAX_WORDS_WRITTEN,
            ));
        }
        if self.functions.len() > MAX_FUNCTIONS {
            return Err(too_large("functions", MAX_FUNCTIONS));
        }
        Ok(())
    }

    pub fn definition(&self, id: Id) -> Result<&Instruction> {
        let definition = self.definitions.get(&id);
        definition.ok_or_else(|| malformed(format!("%{id} is not a type or value")))
    }

    /// Records what `instruction`'s result now means.
    pub fn define(&mut self, instruction: Instruction) {
        self.words_written += 3 + instruction.operands.len();
        if instruction.id != NO_ID {
            self.definitions.insert(instruction.id, instruction);
        }
    }

    /// Adds a global that is distinct from all others.
    pub fn declare(&mut self, op: Op, ty: Id, operands: &[Word]) -> Id {
        let id = self.fresh_id();
        self.define(Instruction::new(op, ty, id, operands));
        self.globals.insert(id);
        id
    }

    /// Finds or adds a type or constant.
    pub fn intern(&mut self, op: Op, ty: Id, operands: &[Word]) -> Id {
        let key = Instruction::new(op, ty, NO_ID, operands);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, operands);
        self.interned.insert(key, id);
        id
    }

    /// Adds a global variable that holds a `ty`.
    pub fn declare_variable(&mut self, name: String, class: StorageClass, ty: Id) -> Id {
        let pointer = self.pointer_type(class, ty);
        let id = self.declare(Op::Variable, pointer, &[class as Word]);
        self.names.insert(id.into(), name);
        id
    }

    /// Adds an input variable for a builtin. Only takes effect before the inputs are collected.
    pub fn declare_builtin(&mut self, name: &str, builtin: BuiltIn, ty: Numeric) -> Id {
        let ty = self.numeric_type(ty);
        let variable = self.declare_variable(name.to_owned(), StorageClass::Input, ty);
        self.decorate(variable, Decoration::BuiltIn, builtin as Word);
        variable
    }

    /// Makes a global variable, which loses its initializer, hold a `ty` in `class`.
    pub fn retype_variable(&mut self, variable: Id, class: StorageClass, ty: Id) {
        let pointer = self.pointer_type(class, ty);
        self.define(Instruction::new(Op::Variable, pointer, variable, &[class as Word]));
    }

    /// The globals that `op` defines.
    pub fn globals_of(&self, op: Op) -> Vec<Instruction> {
        let definitions = self.globals.iter().filter_map(|id| self.definitions.get(id));
        definitions.filter(|definition| definition.op == op).cloned().collect()
    }

    /// The global variables of one class, each with the type that it holds.
    pub fn variables(&self, class: StorageClass) -> Result<Vec<(Id, Id)>> {
        let variables = self.globals_of(Op::Variable).into_iter();
        variables
            .filter(|variable| variable.operands.first() == Some(&(class as Word)))
            .map(|variable| Ok((variable.id, self.pointee(variable.id)?)))
            .collect()
    }

    /// Where `pointer` points. Access chains must have been joined by [`super::pointers`].
    pub fn place(&self, pointer: Id) -> Result<Place> {
        Ok(match self.definition(pointer)?.parts() {
            (Op::AccessChain, &[root, ref indices @ ..]) => {
                Place { root, indices: indices.to_vec() }
            }
            _ => Place { root: pointer, indices: Vec::new() },
        })
    }

    /// The operand of a decoration, or zero if it has none.
    pub fn decoration(&self, target: impl Into<Target>, decoration: Decoration) -> Option<Word> {
        self.decorations.get(&target.into())?.get(&decoration).copied()
    }

    pub fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    pub fn decorate(&mut self, target: impl Into<Target>, decoration: Decoration, operand: Word) {
        self.decorations.entry(target.into()).or_default().insert(decoration, operand);
    }

    pub fn undecorate(&mut self, target: impl Into<Target>, decoration: Decoration) {
        if let Some(decorations) = self.decorations.get_mut(&target.into()) {
            decorations.remove(&decoration);
        }
    }

    pub fn name(&self, target: impl Into<Target>) -> Option<&str> {
        self.names.get(&target.into()).map(String::as_str)
    }

    pub fn copy_name(&mut self, from: impl Into<Target>, to: impl Into<Target>) {
        if let Some(name) = self.names.get(&from.into()).cloned() {
            self.names.insert(to.into(), name);
        }
    }

    /// How a message refers to `id`: by name, or by number in a stripped module.
    pub fn describe(&self, id: Id) -> String {
        self.name(id).map_or_else(|| format!("%{id}"), |name| format!("`{name}`"))
    }

    /// A name for something that is derived from the variable `id`.
    pub fn derived_name(&self, id: Id, suffix: &str) -> String {
        format!("{}_{suffix}", self.name(id).unwrap_or("unnamed"))
    }

    /// The instructions of all functions.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.functions.values().flat_map(Function::instructions)
    }

    pub fn function(&self, id: Id) -> Result<&Function> {
        self.functions.get(&id).ok_or_else(|| malformed(format!("%{id} is not a function")))
    }

    /// The functions `roots`, and all that they call.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Id>) -> Result<IndexSet<Id>> {
        let mut found: IndexSet<Id> = roots.into_iter().collect();
        let mut next = 0;
        while let Some(&id) = found.get_index(next) {
            found.extend(self.function(id)?.instructions().filter_map(Instruction::callee));
            next += 1;
        }
        Ok(found)
    }

    pub fn entry_functions(&self) -> IndexSet<Id> {
        self.entries.iter().map(|entry| entry.function).collect()
    }

    /// Forgets the functions that no entry point calls.
    pub fn drop_unused_functions(&mut self) -> Result<()> {
        let used = self.reachable(self.entry_functions())?;
        self.functions.retain(|id, _| used.contains(id));
        Ok(())
    }

    /// The globals that `roots` are or are made from, each after its operands.
    pub fn global_dependencies(&self, roots: impl IntoIterator<Item = Id>) -> Result<IndexSet<Id>> {
        let mut found = IndexSet::new();
        roots.into_iter().try_for_each(|root| self.add_global_dependencies(root, &mut found))?;
        Ok(found)
    }

    /// The parser bounds how deep this recurses.
    fn add_global_dependencies(&self, id: Id, found: &mut IndexSet<Id>) -> Result<()> {
        if self.globals.contains(&id) && !found.contains(&id) {
            self.definition(id)?
                .uses()
                .try_for_each(|id| self.add_global_dependencies(id, found))?;
            found.insert(id);
        }
        Ok(())
    }

    /// The globals that the functions need.
    pub fn used_globals(&self) -> Result<IndexSet<Id>> {
        let results = self.functions.values().map(|function| function.result);
        self.global_dependencies(results.chain(self.instructions().flat_map(Instruction::uses)))
    }
}
