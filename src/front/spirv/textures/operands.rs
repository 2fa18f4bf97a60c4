//! The optional operands of image instructions.
//!
//! naga's reader skips those that it does not know: the offset of a fetch, a non-constant offset
//! and a minimum level of detail. It treats the level of a depth comparison as zero, and truncates
//! an array layer that should be rounded. What the IR cannot hold becomes an intrinsic.

use rspirv::spirv::{Dim, GlslStd450Op as Glsl, ImageOperands as Mask, Op};

use super::{image_in, is_comparing, is_sampling, sampler_of, source};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Code, Edit, Id, Image, Instruction, Kind, Numeric},
        errors::{malformed, unsupported},
    },
    intrinsics::{Intrinsic, Level, Sample},
};

/// An image instruction, with its optional operands picked out.
#[derive(Clone)]
struct Access {
    op: Op,
    handle: Id,
    coordinate: Id,
    /// The depth reference, gathered component or written texel.
    third: Option<Id>,
    /// By their bit in the mask, in ascending order.
    options: Vec<(Mask, Vec<Id>)>,
}

/// The reader panics unless a module declares the type of a coordinate without its layer.
pub(super) fn coordinate_types(binary: &mut Binary) -> [Id; 2] {
    [Numeric::INT, Numeric::UINT].map(|scalar| binary.numeric_type(scalar.with_count(2)))
}

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    binary.rewrite(|code, instruction| {
        let op = instruction.op;
        if !(is_sampling(op) || matches!(op, Op::ImageFetch | Op::ImageRead | Op::ImageWrite)) {
            return Ok(Edit::Keep);
        }
        let mut access = Access::parse(instruction)?;
        let texture = source(code, access.handle)?.root;
        let image = image_in(code, texture)?;
        access.coordinate = code.resize(access.coordinate, 32)?;
        let coordinate = code.numeric_of(access.coordinate)?;
        if coordinate.count < image.coordinates() + u32::from(image.arrayed) {
            return Err(malformed(format!(
                "a coordinate has too few components for {}",
                code.describe(texture)
            )));
        }

        if is_sampling(op) {
            check_sampling(code, &access, texture)?;
            return sample(code, instruction.ty, access, image).map(Edit::Becomes);
        }
        fetch_or_store(code, instruction, access, image)
    })
}

impl Access {
    fn parse(instruction: &Instruction) -> Result<Self> {
        let op = instruction.op;
        let mut words = instruction.operands.iter().copied();
        let missing = || malformed(format!("an Op{op:?} has too few operands"));
        let (handle, coordinate) = words.next().zip(words.next()).ok_or_else(missing)?;
        let has_third = is_comparing(op) || matches!(op, Op::ImageGather | Op::ImageWrite);
        let third = has_third.then(|| words.next().ok_or_else(missing)).transpose()?;

        let hints =
            Mask::SIGN_EXTEND | Mask::ZERO_EXTEND | Mask::NONTEMPORAL | Mask::NON_PRIVATE_TEXEL;
        let mut options = Vec::new();
        for option in Mask::from_bits_retain(words.next().unwrap_or(0)).difference(hints) {
            let values: Vec<Id> = match option {
                Mask::GRAD => words.by_ref().take(2).collect(),
                Mask::BIAS | Mask::LOD | Mask::SAMPLE | Mask::MIN_LOD => {
                    words.next().into_iter().collect()
                }
                Mask::CONST_OFFSET | Mask::OFFSET | Mask::CONST_OFFSETS | Mask::OFFSETS => {
                    words.next().into_iter().collect()
                }
                _ => {
                    return Err(unsupported(
                        "a coherent image access under the Vulkan memory model",
                    ));
                }
            };
            options.push((option, values));
        }
        Ok(Self { op, handle, coordinate, third, options })
    }

    fn get(&self, options: Mask) -> Option<Id> {
        let (_, values) = self.options.iter().find(|(option, _)| options.contains(*option))?;
        values.first().copied()
    }

    fn take(&mut self, options: Mask) -> Option<Id> {
        let value = self.get(options);
        self.options.retain(|(option, _)| !options.contains(*option));
        value
    }

    fn set(&mut self, option: Mask, value: Id) {
        self.options.push((option, vec![value]));
        self.options.sort_by_key(|(option, _)| option.bits());
    }

    fn operands(&self) -> Vec<Id> {
        let mask = self.options.iter().fold(0, |mask, (option, _)| mask | option.bits());
        let values = self.options.iter().flat_map(|(_, values)| values.iter().copied());
        let fixed = [self.handle, self.coordinate].into_iter().chain(self.third);
        fixed.chain([mask]).chain(values).collect()
    }
}

fn check_sampling(code: &Code, access: &Access, texture: Id) -> Result<()> {
    let name = code.describe(texture);
    let is_gather = matches!(access.op, Op::ImageGather | Op::ImageDrefGather);
    if is_gather && access.get(Mask::BIAS | Mask::LOD | Mask::GRAD | Mask::MIN_LOD).is_some() {
        return Err(unsupported(format!("a gather from a chosen level of {name}")));
    }
    if !is_gather && code.numeric(image_in(code, texture)?.texel)?.is_integer() {
        return Err(unsupported(format!("sampling the integer texture {name}"))
            .note("fetch or gather its texels instead"));
    }
    Ok(())
}

fn is_zero(binary: &Binary, value: Id) -> bool {
    match binary.definition(value).map(Instruction::parts) {
        Ok((Op::ConstantComposite, parts)) => parts.iter().all(|&part| is_zero(binary, part)),
        _ => binary.constant_value(value) == Some(0),
    }
}

fn sample(code: &mut Code, ty: Id, mut access: Access, image: Image) -> Result<Id> {
    let beyond_ir = level_beyond_ir(code, &access, image)?;
    if (image.dim == Dim::Dim1D || image.depth)
        && beyond_ir.is_none()
        && let Some(bias) = access.take(Mask::BIAS)
    {
        bias_as_gradients(code, &mut access, image, bias)?;
    }
    if image.arrayed {
        let mut coordinates = code.components(access.coordinate)?;
        if let Some(layer) = coordinates.get_mut(image.coordinates() as usize) {
            let (rounded, zero) =
                (code.glsl(Glsl::RoundEven, Numeric::FLOAT, &[*layer]), code.float(0.0));
            *layer = code.glsl(Glsl::FMax, Numeric::FLOAT, &[rounded, zero]);
        }
        access.coordinate = code.vector(Numeric::FLOAT, &coordinates);
    }
    if let Some(level) = beyond_ir {
        return sample_by_intrinsic(code, ty, access, image, level);
    }
    if let Some(offsets) = access.take(Mask::CONST_OFFSETS | Mask::OFFSETS) {
        // Each offset picks the texel that a gather gives last.
        return code.construct(ty, |code, index, _| {
            let offset = code.extract(offsets, index)?;
            let texels = sample_with_offset(code, ty, access.clone(), image, offset)?;
            code.extract(texels, 3)
        });
    }
    match access.take(Mask::CONST_OFFSET | Mask::OFFSET) {
        Some(offset) => sample_with_offset(code, ty, access, image, offset),
        None => Ok(code.op(access.op, ty, &access.operands())),
    }
}

/// How `access` chooses its level, if the IR cannot say that.
fn level_beyond_ir(binary: &Binary, access: &Access, image: Image) -> Result<Option<Level>> {
    // Gradients of zero are how GLSL asks for the first level of an array or a cube.
    let is_first_level = access.options.iter().any(|(option, values)| {
        (Mask::LOD | Mask::GRAD).contains(*option) && values.iter().all(|&id| is_zero(binary, id))
    });
    let has = |option| access.get(option).is_some();
    let compares_beyond_first = is_comparing(access.op) && !is_first_level;
    Ok(match access.get(Mask::LOD) {
        _ if has(Mask::MIN_LOD) && has(Mask::GRAD) => Some(Level::ClampedGradients),
        None if has(Mask::MIN_LOD) => Some(Level::ClampedBias),
        None if compares_beyond_first && has(Mask::GRAD) => Some(Level::Gradients),
        None if compares_beyond_first && has(Mask::BIAS) => Some(Level::Bias),
        Some(level) if compares_beyond_first || image.depth && !is_whole(binary, level)? => {
            Some(Level::Exact)
        }
        _ => None,
    })
}

/// Whether the float `level` is sure to have no fraction, which naga drops for a depth texture.
fn is_whole(binary: &Binary, level: Id) -> Result<bool> {
    let is_converted = matches!(binary.definition(level)?.op, Op::ConvertSToF | Op::ConvertUToF);
    Ok(is_converted
        || binary.constant_value(level).is_some_and(|bits| f32::from_bits(bits).fract() == 0.0))
}

fn sample_by_intrinsic(
    code: &mut Code,
    ty: Id,
    mut access: Access,
    image: Image,
    level: Level,
) -> Result<Id> {
    let zero = code.float(0.0);
    let (lowest, offset) =
        (access.take(Mask::MIN_LOD), access.take(Mask::CONST_OFFSET | Mask::OFFSET));
    let chosen = access.options.pop().map_or(vec![zero], |(_, values)| values);
    access.options = vec![(Mask::LOD, vec![zero])];
    let explicit = match access.op {
        Op::ImageSampleImplicitLod => Op::ImageSampleExplicitLod,
        Op::ImageSampleDrefImplicitLod => Op::ImageSampleDrefExplicitLod,
        Op::ImageSampleProjImplicitLod => Op::ImageSampleProjExplicitLod,
        Op::ImageSampleProjDrefImplicitLod => Op::ImageSampleProjDrefExplicitLod,
        explicit => explicit,
    };
    let mut arguments = vec![code.op(explicit, ty, &access.operands())];
    for value in chosen.into_iter().chain(lowest) {
        arguments.push(code.resize(value, 32)?);
    }
    if image.dim != Dim::DimCube {
        let texels = code.numeric_type(Numeric::INT.with_count(image.coordinates()));
        let offset = offset.unwrap_or_else(|| code.zero(texels));
        if !code.globals.contains(&offset) || code.type_of(offset)? != texels {
            return Err(unsupported("sampling at an offset that is not a constant"));
        }
        arguments.push(offset);
    }

    let compares = is_comparing(access.op);
    let intrinsic = Intrinsic::Sample(Sample { compares, level });
    let resources = [source(code, access.handle)?.root, sampler_of(code, access.handle)?];
    let result = if image.depth { code.numeric_type(Numeric::FLOAT) } else { ty };
    let texel = code.intrinsic(intrinsic, result, &resources, &arguments)?;
    Ok(if image.depth && !compares { code.vector(Numeric::FLOAT, &[texel; 4]) } else { texel })
}

/// naga has no bias for 1D and depth textures. Gradients times `2^bias` pick the same level.
fn bias_as_gradients(code: &mut Code, access: &mut Access, image: Image, bias: Id) -> Result<()> {
    let ty = Numeric::FLOAT.with_count(image.coordinates());
    let mut components = code.components(access.coordinate)?;
    let rest = components.split_off(ty.count as usize);
    let mut position = code.vector(Numeric::FLOAT, &components);
    if let (Op::ImageSampleProjImplicitLod, Some(&divisor)) = (access.op, rest.first()) {
        let divisor = code.vector(Numeric::FLOAT, &vec![divisor; components.len()]);
        position = code.compute(Op::FDiv, ty, &[position, divisor]);
        access.coordinate = position;
    }
    access.op = Op::ImageSampleExplicitLod;
    let scale = code.glsl(Glsl::Exp2, Numeric::FLOAT, &[bias]);
    let scale = code.vector(Numeric::FLOAT, &vec![scale; components.len()]);
    let gradients = [Op::DPdx, Op::DPdy].map(|axis| {
        let slope = code.compute(axis, ty, &[position]);
        code.compute(Op::FMul, ty, &[slope, scale])
    });
    access.options.insert(0, (Mask::GRAD, gradients.to_vec()));
    Ok(())
}

fn sample_with_offset(
    code: &mut Code,
    ty: Id,
    mut access: Access,
    image: Image,
    offset: Id,
) -> Result<Id> {
    let texels = Numeric::INT.with_count(image.coordinates());
    let is_constant = code.globals.contains(&offset) && code.numeric_of(offset)? == texels;
    if is_constant {
        access.set(Mask::CONST_OFFSET, offset);
    } else if matches!(access.op, Op::ImageGather | Op::ImageDrefGather) {
        // A gather reads the first level, so the size of a texel is known.
        let (texture, level) = (code.definition(access.handle)?.operand(0)?, code.uint(0));
        let with_layers = texels.with_count(texels.count + u32::from(image.arrayed));
        let size = code.compute(Op::ImageQuerySizeLod, with_layers, &[texture, level]);
        let offset = code.bitcast(offset, texels)?;
        let mut steps = Vec::new();
        for pair in code.components(offset)?.into_iter().zip(code.components(size)?) {
            let [offset, size] = <[Id; 2]>::from(pair)
                .map(|int| code.compute(Op::ConvertSToF, Numeric::FLOAT, &[int]));
            steps.push(code.compute(Op::FDiv, Numeric::FLOAT, &[offset, size]));
        }
        access.coordinate = moved(code, Op::FAdd, access.coordinate, &steps)?;
    } else {
        return Err(unsupported("sampling at an offset that is not a constant"));
    }
    Ok(code.op(access.op, ty, &access.operands()))
}

/// `coordinate`, with `steps` added to its first components.
fn moved(code: &mut Code, add: Op, coordinate: Id, steps: &[Id]) -> Result<Id> {
    let scalar = code.numeric_of(coordinate)?.with_count(1);
    let mut components = code.components(coordinate)?;
    for (component, &step) in components.iter_mut().zip(steps) {
        *component = code.compute(add, scalar, &[*component, step]);
    }
    Ok(code.vector(scalar, &components))
}

fn fetch_or_store(
    code: &mut Code,
    instruction: &Instruction,
    mut access: Access,
    image: Image,
) -> Result<Edit> {
    if let Some(offset) = access.take(Mask::CONST_OFFSET | Mask::OFFSET) {
        let steps = code.components(offset)?;
        access.coordinate = moved(code, Op::IAdd, access.coordinate, &steps)?;
    }
    if let Some(sample) = access.take(Mask::SAMPLE) {
        // The reader does not check that this one is in scope, but it does for a copy's operand.
        let ty = code.type_of(sample)?;
        access.set(Mask::SAMPLE, code.op(Op::CopyObject, ty, &[sample]));
    }
    match (access.get(Mask::LOD), image.storage || image.multisampled) {
        (Some(_), true) => return Err(unsupported("a level of a storage or multisampled image")),
        (None, false) => access.set(Mask::LOD, code.uint(0)),
        _ => {}
    }

    let texel = code.numeric(image.texel)?;
    if let Some(value) = &mut access.third {
        let given = code.numeric_of(*value)?;
        if given.kind != Kind::Float {
            *value = code.bitcast(*value, given.with_kind(texel.kind))?;
        }
        code.push(Instruction::effect(access.op, &access.operands()));
        return Ok(Edit::Remove);
    }
    // naga's loads give four components, however few were asked for.
    let loaded = code.compute(access.op, texel.with_count(4), &access.operands());
    let wanted = code.numeric(instruction.ty)?;
    let value = match wanted.count {
        4 => loaded,
        count => {
            let components = (0..count).map(|index| code.extract(loaded, index));
            let components = components.collect::<Result<Vec<_>>>()?;
            code.vector(texel, &components)
        }
    };
    Ok(Edit::Becomes(code.bitcast(value, wanted)?))
}
