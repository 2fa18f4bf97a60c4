//! One instruction, as plain words that can be pattern-matched.

use std::{collections::HashMap, sync::LazyLock};

use rspirv::{
    grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier},
    spirv::{GlslStd450Op, Op, Word},
};

use super::{Id, NO_ID};
use crate::{Result, front::spirv::errors::malformed};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::front::spirv) struct Instruction {
    pub op: Op,
    /// The result's type, or [`NO_ID`].
    pub ty: Id,
    /// The result, or [`NO_ID`].
    pub id: Id,
    /// Ids and literals alike.
    pub operands: Vec<Word>,
}

impl Instruction {
    pub fn new(op: Op, ty: Id, id: Id, operands: &[Word]) -> Self {
        Self { op, ty, id, operands: operands.to_vec() }
    }

    /// An instruction without a result.
    pub fn effect(op: Op, operands: &[Word]) -> Self {
        Self::new(op, NO_ID, NO_ID, operands)
    }

    /// For `match`.
    pub fn parts(&self) -> (Op, &[Word]) {
        (self.op, &self.operands)
    }

    pub fn operand(&self, position: usize) -> Result<Word> {
        let operand = self.operands.get(position).copied();
        operand.ok_or_else(|| malformed(format!("an Op{:?} has too few operands", self.op)))
    }

    /// The operation and arguments of a `GLSL.std.450` instruction, the only set that is kept.
    pub fn glsl(&self) -> Option<(GlslStd450Op, &[Id])> {
        match self.parts() {
            (Op::ExtInst, &[_set, op, ref arguments @ ..]) => {
                Some((GlslStd450Op::from_u32(op)?, arguments))
            }
            _ => None,
        }
    }

    pub fn callee(&self) -> Option<Id> {
        self.operands.first().copied().filter(|_| self.op == Op::FunctionCall)
    }

    /// Whether this is an atomic operation, whose first operand is its pointer.
    pub fn is_atomic(&self) -> bool {
        (Op::AtomicLoad..=Op::AtomicXor).contains(&self.op) || self.op == Op::AtomicFAddEXT
    }

    /// The operands that are ids.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let operands = self.operands.iter().zip(which_are_ids(self.op));
        operands.filter_map(|(&word, is_id)| is_id.then_some(word))
    }

    pub fn ids_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        let operands = self.operands.iter_mut().zip(which_are_ids(self.op));
        operands.filter_map(|(word, is_id)| is_id.then_some(word))
    }

    /// The result's type and the operands that are ids.
    pub fn uses(&self) -> impl Iterator<Item = Id> {
        (self.ty != NO_ID).then_some(self.ty).into_iter().chain(self.ids())
    }
}

/// Tells for each operand word of `op` whether it is an id, by rspirv's grammar.
fn which_are_ids(op: Op) -> impl Iterator<Item = bool> {
    use OperandKind::*;
    static GRAMMAR: LazyLock<HashMap<Op, &[LogicalOperand]>> = LazyLock::new(|| {
        INSTRUCTION_TABLE.iter().map(|entry| (entry.opcode, entry.operands)).collect()
    });

    let operands = GRAMMAR.get(&op).copied().unwrap_or_default();
    let operands =
        operands.iter().filter(|operand| !matches!(operand.kind, IdResultType | IdResult));
    operands.flat_map(|operand| {
        let repeats = operand.quantifier == OperandQuantifier::ZeroOrMore;
        let (first, rest): (&[bool], &[bool]) = match operand.kind {
            IdRef | IdScope | IdMemorySemantics if repeats => (&[], &[true]),
            IdRef | IdScope | IdMemorySemantics => (&[true], &[]),
            PairIdRefIdRef => (&[], &[true]),
            PairLiteralIntegerIdRef => (&[], &[false, true]),
            ImageOperands => (&[false], &[true]),
            _ => (&[false], &[]),
        };
        first.iter().chain(rest.iter().cycle()).copied()
    })
}
