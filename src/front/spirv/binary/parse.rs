//! Parses bytes into a [`Binary`].

use std::collections::{HashMap, HashSet};

use rspirv::{
    binary::{Assemble, Consumer, ParseAction, ParseState},
    dr::{self, Operand},
    grammar::reflect,
    spirv::{Decoration, MAGIC_NUMBER, MemoryAccess, Op, Word},
};

use super::{Binary, Block, Code, Entry, Function, Id, Instruction, Merge, NO_ID, Target, expand};
use crate::{
    Error, Result,
    front::spirv::errors::{malformed, too_large, unsupported, unsupported_instruction},
    limits::{MAX_SOURCE_BYTES, MAX_TYPE_DEPTH},
};

const HEADER_WORDS: usize = 5;
const MAX_ENTRY_POINTS: usize = 256;
/// The limit that the SPIR-V specification sets.
const LARGEST_ID: Id = 0x3f_ffff;

impl Binary {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut instructions = Instructions::default();
        rspirv::binary::parse_words(preprocess(&words(bytes)?)?, &mut instructions)
            .map_err(explain)?;

        // Some instructions are expanded at once, with ids above all of the module's own.
        let mut parser = Parser::default();
        for parsed in &instructions.0 {
            let referred = parsed.operands.iter().filter_map(Operand::id_ref_any);
            for id in referred.chain(parsed.result_type).chain(parsed.result_id) {
                if !(1..=LARGEST_ID).contains(&id) {
                    return Err(malformed(format!("the id %{id} is out of range")));
                }
                parser.binary.last_id = parser.binary.last_id.max(id);
            }
        }
        parser.binary.glsl = parser.binary.fresh_id();
        instructions.0.into_iter().try_for_each(|instruction| parser.add(instruction))?;
        parser.finish()
    }
}

/// An opcode or enumerant that rspirv does not know may be from a newer extension.
fn explain(cause: ParseState) -> Error {
    let unknown = match &cause {
        ParseState::OpcodeUnknown(.., opcode) => format!("the instruction with opcode {opcode}"),
        ParseState::OperandError(error) if error.to_string().starts_with("unknown") => {
            format!("an operand ({error})")
        }
        _ => return malformed(cause),
    };
    unsupported(unknown).note("it is from a newer SPIR-V extension, or the file is corrupt")
}

fn words(bytes: &[u8]) -> Result<Vec<Word>> {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(too_large("bytes", MAX_SOURCE_BYTES));
    }
    let (chunks, rest) = bytes.as_chunks::<4>();
    let decode = match chunks.first() {
        Some(&magic) if Word::from_le_bytes(magic) == MAGIC_NUMBER => Word::from_le_bytes,
        Some(&magic) if Word::from_be_bytes(magic) == MAGIC_NUMBER => Word::from_be_bytes,
        _ => {
            return Err(malformed("it does not start with SPIR-V's magic number")
                .note("compile GLSL with `glslangValidator -V`, and assembly with `spirv-as`"));
        }
    };
    if !rest.is_empty() {
        return Err(malformed("its size is not a multiple of 4 bytes"));
    }
    Ok(chunks.iter().copied().map(decode).collect())
}

/// Removes or replaces the instructions that rspirv's parser mishandles.
///
/// It panics on a string that runs past the end. It rejects source languages newer than itself,
/// and misreads the operands of `OpSpecConstantOp`, which becomes the operation that it names.
fn preprocess(words: &[Word]) -> Result<Vec<Word>> {
    let truncated = || malformed("it is truncated");
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS).ok_or_else(truncated)?;
    let mut kept = header.to_vec();
    while let Some(&first) = rest.first() {
        let length = (first >> 16).max(1);
        let instruction = rest.split_off(..length as usize).ok_or_else(truncated)?;
        match (Op::from_u32(first & 0xffff), instruction) {
            (Some(Op::SpecConstantOp), &[_, ty, id, op, ref operands @ ..]) => {
                if !Op::from_u32(op).is_some_and(is_constant_operation) {
                    return Err(malformed(format!("%{id} is not a constant operation")));
                }
                kept.extend([(length - 1) << 16 | op, ty, id].iter().chain(operands));
            }
            (Some(op), _) if is_ignored(op) => {}
            _ => kept.extend(instruction),
        }
    }
    Ok(kept)
}

fn is_constant_operation(op: Op) -> bool {
    let within = |first: Op, last: Op| (first..=last).contains(&op);
    within(Op::VectorShuffle, Op::CompositeInsert)
        || within(Op::ConvertFToU, Op::QuantizeToF16)
        || within(Op::Bitcast, Op::FMod)
        || within(Op::LogicalEqual, Op::Not)
}

/// Capabilities and extensions are among these: only the features that the code uses
/// count, not those that it declares.
fn is_ignored(op: Op) -> bool {
    use Op::*;
    matches!(op, Nop | Capability | Extension | MemoryModel | ModuleProcessed | AssumeTrueKHR)
        || matches!(op, Source | SourceContinued | SourceExtension | String | Line | NoLine)
        || matches!(op, DecorateString | MemberDecorateString | ExtInstWithForwardRefsKHR)
}

/// rspirv's own loader rejects valid modules, such as those with debug information.
#[derive(Default)]
struct Instructions(Vec<dr::Instruction>);

impl Consumer for Instructions {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        self.0.push(instruction);
        ParseAction::Continue
    }
}

#[derive(Default)]
struct Parser {
    binary: Binary,
    defined: HashSet<Id>,
    instruction_sets: HashMap<Id, String>,
    global_depths: HashMap<Id, usize>,
    function: Option<(Id, Function)>,
    block: Option<Block>,
}

impl Parser {
    fn add(&mut self, parsed: dr::Instruction) -> Result<()> {
        let instruction = self.plain(&parsed)?;
        let ids = || parsed.operands.iter().filter_map(Operand::id_ref_any);
        let binary = &mut self.binary;
        match (instruction.op, parsed.operands.as_slice()) {
            (Op::ExtInstImport, [Operand::LiteralString(name)]) => {
                self.instruction_sets.insert(instruction.id, name.clone());
            }
            (
                Op::EntryPoint,
                &[
                    Operand::ExecutionModel(model),
                    Operand::IdRef(function),
                    Operand::LiteralString(ref name),
                    ..,
                ],
            ) => {
                if binary.entries.len() == MAX_ENTRY_POINTS {
                    return Err(too_large("entry points", MAX_ENTRY_POINTS));
                }
                let (name, variables) = (name.clone(), ids().skip(1).collect());
                binary.entries.push(Entry { model, function, name, variables, modes: Vec::new() });
            }
            (_, &[Operand::IdRef(function), Operand::ExecutionMode(mode), ..]) => {
                let operands: Vec<Word> = instruction.operands.into_iter().skip(2).collect();
                let entries = binary.entries.iter_mut().filter(|entry| entry.function == function);
                for entry in entries {
                    entry.modes.retain(|&(other, _)| other != mode);
                    entry.modes.push((mode, operands.clone()));
                }
            }
            (Op::Name | Op::MemberName, [.., Operand::LiteralString(name)]) => {
                // glslang appends a function's signature to its name. DXC and Slang use dots.
                let name = name.split('(').next().filter(|name| !name.is_empty());
                let target = target(&instruction)?.0;
                binary.names.extend(name.map(|name| (target, name.replace('.', "_"))));
            }
            (Op::Decorate | Op::DecorateId | Op::MemberDecorate, _) => {
                if let (target, &[decoration, ref operands @ ..]) = self::target(&instruction)?
                    && let Some(decoration) = Decoration::from_u32(decoration)
                {
                    binary.decorate(target, decoration, operands.first().copied().unwrap_or(0));
                }
            }
            (Op::DecorationGroup, _) => {}
            (Op::GroupDecorate, _) => self.apply_group(&instruction, 1)?,
            (Op::GroupMemberDecorate, _) => self.apply_group(&instruction, 2)?,
            (Op::TypeForwardPointer, _) => return Err(unsupported("a buffer device address")),
            (Op::ExtInst, &[Operand::IdRef(set), ..]) => self.add_extended(set, instruction)?,
            (Op::Switch, _) => {
                let switch = self.expand(|code| expand::switch_on_32_bits(code, instruction))?;
                self.add_to_function(switch)?;
            }
            (Op::ExpectKHR, _) => {
                let Instruction { ty, id, .. } = instruction;
                let value = instruction.operand(0)?;
                self.add_to_function(Instruction::new(Op::CopyObject, ty, id, &[value]))?;
            }
            (Op::Undef, _) => {
                self.add_global(Instruction { op: Op::ConstantNull, ..instruction })?
            }
            (op, _) if op != Op::Function && self.function.is_none() => {
                self.add_global(instruction)?;
            }
            _ => self.add_to_function(instruction)?,
        }
        Ok(())
    }

    fn plain(&mut self, parsed: &dr::Instruction) -> Result<Instruction> {
        if let Some(id) = parsed.result_id.filter(|&id| !self.defined.insert(id)) {
            return Err(malformed(format!("%{id} is defined twice")));
        }

        let mut operands = Vec::new();
        for operand in &parsed.operands {
            if let Operand::MemoryAccess(access) = *operand {
                let coherence =
                    MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
                if access.intersects(coherence) {
                    return Err(unsupported("a coherent access under the Vulkan memory model"));
                }
                break;
            }
            operand.assemble_into(&mut operands);
        }
        let (ty, id) = (parsed.result_type.unwrap_or(NO_ID), parsed.result_id.unwrap_or(NO_ID));
        Ok(Instruction { op: parsed.class.opcode, ty, id, operands })
    }

    /// Copies a group's decorations to its targets, each of which takes `words_per_target`.
    fn apply_group(&mut self, instruction: &Instruction, words_per_target: usize) -> Result<()> {
        let group = Target::Id(instruction.operand(0)?);
        let decorations = self.binary.decorations.get(&group).cloned().unwrap_or_default();
        for words in instruction.operands[1..].chunks_exact(words_per_target) {
            let target = match *words {
                [ty, member] => Target::Member(ty, member),
                _ => Target::Id(words[0]),
            };
            self.binary.words_written += 3 * decorations.len();
            self.binary.check_size()?;
            self.binary.decorations.entry(target).or_default().extend(&decorations);
        }
        Ok(())
    }

    /// Appends the code that `write` writes to the current block.
    fn expand<T>(&mut self, write: impl FnOnce(&mut Code) -> Result<T>) -> Result<T> {
        let (Some((_, function)), Some(block)) = (&mut self.function, &mut self.block) else {
            return Err(malformed("an instruction is outside any block"));
        };
        let mut code = Code::new(&mut self.binary, &mut function.variables);
        let result = write(&mut code)?;
        block.body.extend(code.finish());
        Ok(result)
    }

    fn add_extended(&mut self, set: Id, mut instruction: Instruction) -> Result<()> {
        match self.instruction_sets.get(&set).map(String::as_str) {
            Some("GLSL.std.450") => {
                instruction.operands[0] = self.binary.glsl;
                self.add_to_function(instruction)
            }
            Some("SPV_AMD_shader_trinary_minmax") => self.expand(|code| {
                let value = expand::trinary_min_max(code, &instruction)?;
                code.alias(&instruction, value);
                Ok(())
            }),
            Some("DebugInfo" | "OpenCL.DebugInfo.100") => Ok(()),
            Some(name) if name.starts_with("NonSemantic.") => Ok(()),
            Some(name) => Err(unsupported(format!("the instruction set `{name}`"))),
            None => Err(malformed(format!("%{set} is not an instruction set"))),
        }
    }

    fn add_global(&mut self, instruction: Instruction) -> Result<()> {
        let Instruction { op, id, .. } = instruction;
        if id == NO_ID {
            return Err(malformed(format!("an Op{op:?} is outside any function")));
        }
        if matches!(op, Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT) {
            return Err(unsupported_instruction(op));
        }
        let mut depth = 0;
        for used in instruction.uses() {
            let early = || malformed(format!("%{used} is used before it is defined"));
            depth = depth.max(self.global_depths.get(&used).ok_or_else(early)? + 1);
        }
        if depth > MAX_TYPE_DEPTH {
            return Err(too_large("levels of nested types or constants", MAX_TYPE_DEPTH));
        }
        self.global_depths.insert(id, depth);

        use Op::*;
        if matches!(op, TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix)
            || matches!(op, TypePointer | TypeSampler | Constant | ConstantTrue | ConstantFalse)
        {
            let key = Instruction { id: NO_ID, ..instruction.clone() };
            self.binary.interned.entry(key).or_insert(id);
        }
        self.binary.globals.insert(id);
        self.binary.define(instruction);
        Ok(())
    }

    fn add_to_function(&mut self, instruction: Instruction) -> Result<()> {
        let Instruction { op, ty, id, .. } = instruction;
        if !matches!(op, Op::Function | Op::Label) {
            self.binary.define(instruction.clone());
        }
        match (instruction.parts(), &mut self.function, &mut self.block) {
            ((Op::Function, _), None, _) => {
                self.function = Some((id, Function { result: ty, ..Function::default() }));
            }
            ((Op::FunctionParameter, _), Some((_, function)), None) => {
                function.parameters.push(instruction);
            }
            ((Op::FunctionEnd, _), Some(_), None) => {
                self.binary.functions.extend(self.function.take());
            }
            ((Op::Label, _), Some(_), None) => self.block = Some(Block::jump(id, NO_ID)),
            ((Op::Variable, _), Some((_, function)), Some(_)) => {
                function.variables.push(instruction);
            }
            ((Op::SelectionMerge, &[merge, ..]), _, Some(block)) => {
                block.merge = Some(Merge::Selection { merge });
            }
            ((Op::LoopMerge, &[merge, continuing, ..]), _, Some(block)) => {
                block.merge = Some(Merge::Loop { merge, continuing });
            }
            (_, Some((_, function)), Some(block)) if reflect::is_block_terminator(op) => {
                block.exit = instruction;
                function.blocks.extend(self.block.take());
            }
            (_, _, Some(block)) if !is_structural(op) => block.body.push(instruction),
            _ => return Err(malformed(format!("an Op{op:?} is out of place"))),
        }
        Ok(())
    }

    fn finish(self) -> Result<Binary> {
        if self.function.is_some() {
            return Err(malformed("it is truncated"));
        }
        self.binary.check_size()?;
        Ok(self.binary)
    }
}

/// Whether `op` is one that never stands in the body of a block.
fn is_structural(op: Op) -> bool {
    matches!(op, Op::Function | Op::FunctionParameter | Op::FunctionEnd | Op::Label)
        || op.is_type()
        || op.is_constant()
}

/// What a name or decoration applies to, and the operands after that.
fn target(instruction: &Instruction) -> Result<(Target, &[Word])> {
    match instruction.parts() {
        (Op::MemberName | Op::MemberDecorate, &[ty, member, ref rest @ ..]) => {
            Ok((Target::Member(ty, member), rest))
        }
        (_, &[id, ref rest @ ..]) => Ok((Target::Id(id), rest)),
        (op, []) => Err(malformed(format!("an Op{op:?} has no target"))),
    }
}
