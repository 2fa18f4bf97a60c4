//! Reports unsupported features by name, before naga's reader drops them or reports a bare number.

use rspirv::spirv::{Decoration, Dim, Op, StorageClass};

use super::{
    binary::{Binary, Id, Instruction, Target, Type},
    errors::{malformed, too_large, unsupported},
};
use crate::Result;

/// The most scalars in one type. naga panics once a size in bytes overflows.
const MAX_SCALARS: u64 = 1 << 26;

/// Checks what the functions use, and forgets the other variables, whatever they are.
///
/// Outputs stay, as the next stage may read them. So do textures and samplers, for their bindings.
pub(super) fn check_used(binary: &mut Binary) -> Result<()> {
    let used = binary.used_globals()?;
    for variable in binary.globals_of(Op::Variable) {
        let stays = used.contains(&variable.id)
            || binary.pointer(variable.id).is_ok_and(|(class, pointee)| {
                class == StorageClass::Output || binary.is_handle(pointee).unwrap_or(false)
            });
        if !stays {
            binary.globals.swap_remove(&variable.id);
        }
    }

    let mut sizes = std::collections::HashMap::new();
    for &id in &used {
        let global = binary.definition(id)?;
        check_global(binary, global)?;
        let size_of = |part: Id| sizes.get(&part).copied().unwrap_or(1_u64);
        let size = match global.op.is_type().then(|| binary.ty(id)).transpose()? {
            Some(Type::Array { element, length }) => {
                size_of(element) * u64::from(length.unwrap_or(1))
            }
            Some(Type::Struct(members)) => members.into_iter().map(size_of).sum(),
            Some(Type::Matrix { column, columns }) => size_of(column) * u64::from(columns),
            Some(Type::Numeric(numeric)) => numeric.count.into(),
            _ => continue,
        };
        if size > MAX_SCALARS {
            return Err(too_large("scalars in one type", MAX_SCALARS as usize));
        }
        sizes.insert(id, size);
    }

    let values = binary.instructions().map(|instruction| instruction.id);
    used.iter().copied().chain(values).try_for_each(|id| check_decorations(binary, id))
}

fn check_global(binary: &Binary, global: &Instruction) -> Result<()> {
    use Op::*;
    match global.parts() {
        (TypePointer, &[class, _]) => check_class(StorageClass::from_u32(class)),
        (Variable, _) => check_variable(binary, global.id),
        _ => Ok(()),
    }
}

fn check_class(class: Option<StorageClass>) -> Result<()> {
    use StorageClass::*;
    match class {
        Some(Function | Private | Workgroup | Input | Output | Image) => Ok(()),
        Some(UniformConstant | Uniform | StorageBuffer | PushConstant) => Ok(()),
        Some(PhysicalStorageBuffer) => Err(unsupported("a buffer device address")),
        Some(other) => Err(unsupported(format!("the storage class `{other:?}`"))),
        None => Err(malformed("a pointer has no storage class")),
    }
}

fn check_variable(binary: &Binary, variable: Id) -> Result<()> {
    let name = binary.describe(variable);
    let (class, ty) = binary.pointer(variable)?;
    if binary.definition(variable)?.operand(0)? != class as u32 {
        return Err(malformed(format!("{name} is not of its pointer's storage class")));
    }
    if class == StorageClass::Workgroup && binary.has(ty, Decoration::Block) {
        return Err(unsupported(format!("the block {name} in workgroup memory")));
    }
    if !matches!(
        class,
        StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer
    ) {
        return Ok(());
    }

    let mut resource = binary.ty(ty)?;
    if let Type::Array { element, .. } = resource {
        resource = binary.ty(element)?;
    }
    if let Type::SampledImage(image) = resource {
        resource = binary.ty(image)?;
    }
    match resource {
        Type::Array { .. } => Err(unsupported(format!("{name}, an array of arrays of bindings,"))),
        Type::Image(image) => match image.dim {
            Dim::DimSubpassData | Dim::DimBuffer => Ok(()),
            Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube if !image.storage => Ok(()),
            Dim::Dim1D | Dim::Dim2D | Dim::Dim3D if !image.multisampled => Ok(()),
            _ if image.storage => {
                Err(unsupported(format!("{name}, a cube or multisampled storage image,")))
            }
            other => Err(unsupported(format!("{name}, an image of the kind `{other:?}`,"))),
        },
        Type::Sampler => Ok(()),
        Type::Struct(_) if class != StorageClass::UniformConstant => Ok(()),
        _ => Err(unsupported(format!("{name}, a uniform outside any block,"))
            .note("compile for Vulkan (`glslangValidator -V`), not for OpenGL")),
    }
}

fn check_decorations(binary: &Binary, id: Id) -> Result<()> {
    use Decoration::*;
    let of_members = binary.decorations.range(Target::Member(id, 0)..=Target::Member(id, u32::MAX));
    let all =
        binary.decorations.get(&id.into()).into_iter().chain(of_members.map(|(_, each)| each));
    for decoration in all.flat_map(|each| each.keys()) {
        match decoration {
            // A rewrite or the reader acts on these.
            SpecId | Block | BufferBlock | RowMajor | ColMajor | ArrayStride | MatrixStride => {}
            BuiltIn | NoPerspective | Flat | Centroid | Sample | Invariant | PerVertexKHR => {}
            Location | Component | Index | Binding | DescriptorSet | Offset => {}
            Volatile | Coherent | NonWritable | NonReadable | InputAttachmentIndex => {}
            // These only permit optimizations, or say what naga infers itself.
            RelaxedPrecision | Restrict | Aliased | Uniform | UniformId | NonUniform => {}
            NoSignedWrap | NoUnsignedWrap | FPFastMathMode | CounterBuffer => {}
            // These describe the source language, and add nothing to the offsets and locations.
            GLSLShared | GLSLPacked | UserSemantic | UserTypeGOOGLE => {}
            NoContraction => {
                return Err(unsupported("`precise` arithmetic (`NoContraction`)")
                    .note("to get the same position from two pipelines, declare it `invariant`"));
            }
            other => {
                let name = binary.describe(id);
                return Err(unsupported(format!("the decoration `{other:?}` of {name}")));
            }
        }
    }
    Ok(())
}
