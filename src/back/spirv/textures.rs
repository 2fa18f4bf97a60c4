//! Gives texel buffers and images without a format their real types. See [`TextureTraits`].

use naga::{FastHashMap, FastHashSet};
use rspirv::{
    dr::{Builder, Instruction, Operand},
    spirv::{Capability, Dim, ImageFormat, Op, Word},
};

use crate::intrinsics::TextureTraits;

/// Gives the capabilities that the module now needs. naga must have written the variables' names.
pub(super) fn retype(b: &mut Builder) -> Vec<Capability> {
    // The variables, and then the pointers and textures that come from them.
    let mut marked = FastHashMap::default();
    let variables: FastHashSet<Word> = (b.module_ref().types_global_values.iter())
        .filter(|each| each.class.opcode == Op::Variable)
        .flat_map(|each| each.result_id)
        .collect();
    for name in &mut b.module_mut().debug_names {
        if let [Operand::IdRef(id), Operand::LiteralString(name)] = &mut name.operands[..]
            && let (own, traits) = TextureTraits::split(name)
            && traits != TextureTraits::default()
            && variables.contains(id)
        {
            marked.insert(*id, traits);
            name.truncate(own.len());
        }
    }

    let is_marked = |each: &Instruction| each.result_id.is_some_and(|id| marked.contains_key(&id));
    let (variables, rest) =
        std::mem::take(&mut b.module_mut().types_global_values).into_iter().partition(is_marked);
    b.module_mut().types_global_values = rest;
    let mut types = Types { b, known: FastHashMap::default(), capabilities: Vec::new() };
    for mut variable in Vec::into_iter(variables) {
        let traits = variable.result_id.and_then(|id| marked.get(&id)).copied().unwrap_or_default();
        variable.result_type = variable.result_type.and_then(|ty| types.with(ty, traits));
        // After its new type.
        types.b.module_mut().types_global_values.push(variable);
    }

    let mut functions = std::mem::take(&mut types.b.module_mut().functions);
    for instruction in functions.iter_mut().flat_map(|each| each.all_inst_iter_mut()) {
        let source = instruction.operands.first().and_then(Operand::id_ref_any);
        let Some(&traits) = source.and_then(|id| marked.get(&id)) else { continue };
        match instruction.class.opcode {
            Op::AccessChain | Op::Load => {
                instruction.result_type =
                    instruction.result_type.and_then(|it| types.with(it, traits));
                marked.extend(instruction.result_id.map(|id| (id, traits)));
            }
            // A texel buffer has no levels.
            Op::ImageFetch if traits.is_texel_buffer => instruction.operands.truncate(2),
            Op::ImageQuerySizeLod if traits.is_texel_buffer => {
                let Instruction { result_type, result_id, ref operands, .. } = *instruction;
                let image = operands[..1].to_vec();
                *instruction = Instruction::new(Op::ImageQuerySize, result_type, result_id, image);
            }
            Op::ImageRead if traits.has_no_format => {
                types.capabilities.push(Capability::StorageImageReadWithoutFormat);
            }
            Op::ImageWrite if traits.has_no_format => {
                types.capabilities.push(Capability::StorageImageWriteWithoutFormat);
            }
            _ => {}
        }
    }
    types.b.module_mut().functions = functions;
    types.capabilities
}

struct Types<'a> {
    b: &'a mut Builder,
    known: FastHashMap<(Word, TextureTraits), Word>,
    capabilities: Vec<Capability>,
}

impl Types<'_> {
    /// `ty`, with the image that it is, holds or points to changed by `traits`.
    fn with(&mut self, ty: Word, traits: TextureTraits) -> Option<Word> {
        if let Some(&known) = self.known.get(&(ty, traits)) {
            return Some(known);
        }
        let mut declared = self.b.module_ref().types_global_values.iter();
        let mut changed = declared.find(|each| each.result_id == Some(ty))?.clone();
        match (changed.class.opcode, &mut changed.operands[..]) {
            (Op::TypeImage, [_, dim, _, _, _, usage, format, ..]) => {
                if traits.is_texel_buffer {
                    *dim = Dim::DimBuffer.into();
                    self.capabilities.push(match usage {
                        Operand::LiteralBit32(2) => Capability::ImageBuffer,
                        _ => Capability::SampledBuffer,
                    });
                }
                if traits.has_no_format {
                    *format = ImageFormat::Unknown.into();
                }
            }
            (Op::TypePointer, [_, Operand::IdRef(inner)])
            | (Op::TypeArray | Op::TypeRuntimeArray, [Operand::IdRef(inner), ..]) => {
                *inner = self.with(*inner, traits)?;
            }
            _ => return None,
        }
        let id = self.b.dedup_insert_type(&changed).unwrap_or_else(|| {
            let id = self.b.id();
            changed.result_id = Some(id);
            self.b.module_mut().types_global_values.push(changed);
            id
        });
        self.known.insert((ty, traits), id);
        Some(id)
    }
}
