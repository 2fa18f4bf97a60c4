//! Intrinsics in SPIR-V: each call of a placeholder is replaced by the instruction itself.

use naga::{FastHashMap, FastHashSet, ImageDimension};
use rspirv::{
    dr::{Builder, Instruction, Operand},
    spirv::{BuiltIn, Capability, Decoration, Dim, ImageOperands, Op, Scope, StorageClass, Word},
};

use super::{
    ImageAtomic, Intrinsic, Level, Sample,
    placeholder::{AtomicOperands, SampleOperands, Shape},
};
use crate::{Error, ErrorKind, Result};

/// Replaces the calls, and removes the placeholders. naga must have written the functions' names.
pub(crate) fn replace_calls(b: &mut Builder) -> Result<()> {
    let names = b.module_ref().debug_names.iter();
    let placeholders: FastHashMap<Word, Intrinsic> = names
        .filter_map(|each| match &each.operands[..] {
            [Operand::IdRef(id), Operand::LiteralString(name)] => {
                Some((*id, Intrinsic::named(name).filter(|it| !it.row().is_in_ir)?))
            }
            _ => None,
        })
        .collect();
    let definitions = b.module_ref().all_inst_iter();
    let definitions =
        definitions.filter_map(|each| Some((each.result_id?, each.clone()))).collect();

    let (removed, mut functions): (Vec<_>, Vec<_>) = std::mem::take(&mut b.module_mut().functions)
        .into_iter()
        .partition(|function| function.def_id().is_some_and(|id| placeholders.contains_key(&id)));
    let mut code = Code { b, definitions, written: Vec::new(), helper_invocation: None };
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for instruction in std::mem::take(&mut block.instructions) {
            let callee = instruction.operands.first().and_then(Operand::id_ref_any);
            match callee.and_then(|id| placeholders.get(&id)) {
                Some(&intrinsic) => code.replace(intrinsic, &instruction).ok_or_else(|| {
                    let message = format!("{} has the wrong operands", intrinsic.row().feature);
                    Error::new(ErrorKind::InvalidShader, message)
                })?,
                None => code.written.push(instruction),
            }
        }
        block.instructions = std::mem::take(&mut code.written);
    }

    let module = b.module_mut();
    module.functions = functions;
    let gone: FastHashSet<Word> =
        removed.iter().flat_map(|each| each.all_inst_iter()).flat_map(|it| it.result_id).collect();
    for section in [&mut module.debug_names, &mut module.annotations] {
        section.retain(|each| target(each).is_none_or(|id| !gone.contains(&id)));
    }
    Ok(())
}

/// The first operand, if it is an id.
fn target(instruction: &Instruction) -> Option<Word> {
    instruction.operands.first()?.id_ref_any()
}

struct Code<'a> {
    /// For declarations only: the functions are taken out of it.
    b: &'a mut Builder,
    definitions: FastHashMap<Word, Instruction>,
    /// The block so far.
    written: Vec<Instruction>,
    helper_invocation: Option<Word>,
}

fn ids(words: impl IntoIterator<Item = Word>) -> Vec<Operand> {
    words.into_iter().map(Operand::IdRef).collect()
}

impl Code<'_> {
    fn replace(&mut self, intrinsic: Intrinsic, call: &Instruction) -> Option<()> {
        let ty = call.result_type?;
        let arguments: Vec<_> =
            call.operands.iter().skip(1).flat_map(Operand::id_ref_any).collect();
        let (op, operands) = match (intrinsic, &arguments[..]) {
            (Intrinsic::IsHelperInvocation, _) => (Op::Load, ids([self.helper_invocation(ty)])),
            (Intrinsic::QueryLevel, &[image, sampler, coordinate]) => {
                self.require(Capability::ImageQuery);
                (Op::ImageQueryLod, ids([self.sampled_image(image, sampler)?, coordinate]))
            }
            (Intrinsic::ImageAtomic(atomic), _) => self.image_atomic(atomic, ty, &arguments)?,
            (Intrinsic::Sample(kind), _) => self.sample(kind, ty, &arguments)?,
            _ => return None,
        };
        self.written.push(Instruction::new(op, Some(ty), call.result_id, operands));
        Some(())
    }

    fn op(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.b.id();
        self.written.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    fn require(&mut self, capability: Capability) {
        let declared = &self.b.module_ref().capabilities;
        if !declared.iter().any(|each| each.operands == [Operand::Capability(capability)]) {
            self.b.capability(capability);
        }
    }

    fn helper_invocation(&mut self, boolean: Word) -> Word {
        *self.helper_invocation.get_or_insert_with(|| {
            let pointer = self.b.type_pointer(None, StorageClass::Input, boolean);
            let variable = self.b.variable(pointer, None, StorageClass::Input, None);
            self.b.decorate(variable, Decoration::BuiltIn, [BuiltIn::HelperInvocation.into()]);
            for entry_point in &mut self.b.module_mut().entry_points {
                entry_point.operands.push(Operand::IdRef(variable));
            }
            variable
        })
    }

    fn type_of(&self, value: Word) -> Option<&Instruction> {
        self.definitions.get(&self.definitions.get(&value)?.result_type?)
    }

    /// A pointer to the texture or sampler `handle`, and its type. naga passes a variable as a
    /// pointer, but loads an element of a binding array.
    fn pointer_to(&self, handle: Word) -> Option<(Word, Word)> {
        let is_pointer = self.type_of(handle)?.class.opcode == Op::TypePointer;
        let pointer = if is_pointer { handle } else { target(self.definitions.get(&handle)?)? };
        Some((pointer, self.type_of(pointer)?.operands.get(1)?.id_ref_any()?))
    }

    fn shape(&self, image: Word) -> Option<Shape> {
        let ty = self.definitions.get(&self.pointer_to(image)?.1)?;
        let [_, Operand::Dim(dim), _, Operand::LiteralBit32(arrayed), ..] = ty.operands[..] else {
            return None;
        };
        let dimension = match dim {
            Dim::Dim2D => ImageDimension::D2,
            Dim::Dim3D => ImageDimension::D3,
            Dim::DimCube => ImageDimension::Cube,
            _ => ImageDimension::D1,
        };
        Some(Shape { dimension, is_arrayed: arrayed != 0 })
    }

    fn sampled_image(&mut self, image: Word, sampler: Word) -> Option<Word> {
        let mut halves = Vec::new();
        for handle in [image, sampler] {
            let (pointer, ty) = self.pointer_to(handle)?;
            halves.push(if pointer == handle {
                self.op(Op::Load, ty, ids([pointer]))
            } else {
                handle
            });
        }
        let ty = self.b.type_sampled_image(self.pointer_to(image)?.1);
        Some(self.op(Op::SampledImage, ty, ids(halves)))
    }

    /// `coordinate`, with `layer` as its last component.
    fn with_layer(&mut self, coordinate: Word, layer: Option<Word>) -> Option<Word> {
        let Some(mut layer) = layer else { return Some(coordinate) };
        let ty = self.type_of(coordinate)?;
        let (scalar, count) = match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeVector, &[Operand::IdRef(scalar), Operand::LiteralBit32(count)]) => {
                (scalar, count)
            }
            _ => (ty.result_id?, 1),
        };
        if self.definitions.get(&scalar)?.class.opcode == Op::TypeFloat {
            layer = self.op(Op::ConvertSToF, scalar, ids([layer]));
        }
        let ty = self.b.type_vector(scalar, count + 1);
        Some(self.op(Op::CompositeConstruct, ty, ids([coordinate, layer])))
    }

    fn image_atomic(
        &mut self,
        atomic: ImageAtomic,
        ty: Word,
        arguments: &[Word],
    ) -> Option<(Op, Vec<Operand>)> {
        let it = AtomicOperands::of(atomic, self.shape(*arguments.first()?)?, arguments)?;
        let uint = self.b.type_int(32, 0);
        let [zero, device] = [0, Scope::Device as Word].map(|it| self.b.constant_bit32(uint, it));
        let (image, _) = self.pointer_to(it.image)?;
        let coordinate = self.with_layer(it.coordinate, it.layer)?;
        let pointer = self.b.type_pointer(None, StorageClass::Image, ty);
        let texel = self.op(Op::ImageTexelPointer, pointer, ids([image, coordinate, zero]));
        let is_non_uniform =
            self.b.module_ref().annotations.iter().any(|each| {
                each.operands == [Operand::IdRef(it.image), Decoration::NonUniform.into()]
            });
        if is_non_uniform {
            self.b.decorate(texel, Decoration::NonUniform, []);
        }

        let op = match atomic {
            ImageAtomic::Add => Op::AtomicIAdd,
            ImageAtomic::And => Op::AtomicAnd,
            ImageAtomic::Or => Op::AtomicOr,
            ImageAtomic::Xor => Op::AtomicXor,
            ImageAtomic::SignedMin => Op::AtomicSMin,
            ImageAtomic::SignedMax => Op::AtomicSMax,
            ImageAtomic::UnsignedMin => Op::AtomicUMin,
            ImageAtomic::UnsignedMax => Op::AtomicUMax,
            ImageAtomic::Exchange => Op::AtomicExchange,
            ImageAtomic::CompareExchange => Op::AtomicCompareExchange,
        };
        // Zero is also the relaxed memory order. A comparison has a second one, for when it fails.
        let orders = [zero].into_iter().chain(it.expected.map(|_| zero));
        Some((
            op,
            ids([texel, device].into_iter().chain(orders).chain([it.value]).chain(it.expected)),
        ))
    }

    fn sample(&mut self, kind: Sample, ty: Word, arguments: &[Word]) -> Option<(Op, Vec<Operand>)> {
        let it = SampleOperands::of(kind, self.shape(*arguments.first()?)?, arguments)?;
        let is_zero = |id: &Word| {
            self.definitions.get(id).is_some_and(|it| it.class.opcode == Op::ConstantNull)
        };
        let offset = it.offset.filter(|offset| !is_zero(offset));
        let mut mask = match kind.level {
            Level::Exact => ImageOperands::LOD,
            Level::Bias | Level::ClampedBias => ImageOperands::BIAS,
            Level::Gradients | Level::ClampedGradients => ImageOperands::GRAD,
        };
        mask.set(ImageOperands::CONST_OFFSET, offset.is_some());
        if kind.level.is_clamped() {
            mask |= ImageOperands::MIN_LOD;
            self.require(Capability::MinLod);
        }
        let handle = self.sampled_image(it.image, it.sampler)?;
        let coordinate = self.with_layer(it.coordinate, it.layer)?;
        let mut operands = ids([handle, coordinate].into_iter().chain(it.reference));
        operands.push(mask.into());
        let options = [Some(it.level), it.gradient_y, offset, it.lowest_level];
        operands.extend(ids(options.into_iter().flatten()));

        let op = match (kind.compares, kind.level.is_implicit()) {
            (true, true) => Op::ImageSampleDrefImplicitLod,
            (true, false) => Op::ImageSampleDrefExplicitLod,
            (false, true) => Op::ImageSampleImplicitLod,
            (false, false) => Op::ImageSampleExplicitLod,
        };
        if kind.compares || self.definitions.get(&ty)?.class.opcode == Op::TypeVector {
            return Some((op, operands));
        }
        // A depth texture gives four components in SPIR-V, and one in the IR.
        let vector = self.b.type_vector(ty, 4);
        let texel = self.op(op, vector, operands);
        Some((Op::CompositeExtract, vec![Operand::IdRef(texel), Operand::LiteralBit32(0)]))
    }
}
