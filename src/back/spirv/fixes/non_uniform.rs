//! Where invocations pick different resources from a binding array, Vulkan wants `NonUniform` on the
//! operand through which an instruction accesses the resource (VUID-RuntimeSpirv-None-10148). naga
//! leaves it off a sampled image, and off the pointer that an array's length is taken from. A driver
//! may then use one invocation's resource for all.

use naga::FastHashSet;
use rspirv::{
    dr::{self, Operand},
    spirv::{Capability, Decoration, Op, Word},
};

use crate::{Result, back::spirv::binary};

/// Must come after [`descriptor_indexing::declare`](super::descriptor_indexing::declare).
pub(in crate::back::spirv) fn decorate(words: &mut Vec<Word>) -> Result<()> {
    let has = |capability| binary::has_capability(words, capability);
    let buffers_differ = has(Capability::StorageBufferArrayNonUniformIndexing);
    if !buffers_differ && !has(Capability::SampledImageArrayNonUniformIndexing) {
        return Ok(());
    }
    binary::require_capability(words, Capability::ShaderNonUniform);
    binary::edit(words, |b| {
        let mut decorated = decorated(b.module_ref());
        let mut chains = FastHashSet::default();
        let mut missing = Vec::new();
        for instruction in b.module_ref().all_inst_iter() {
            let mut operands = instruction.operands.iter().filter_map(Operand::id_ref_any);
            let wanted = match instruction.class.opcode {
                Op::AccessChain => {
                    chains.extend(instruction.result_id);
                    None
                }
                Op::SampledImage if operands.any(|each| decorated.contains(&each)) => {
                    instruction.result_id
                }
                // The binary does not tell which indices differ, and a needless mark does no harm.
                Op::ArrayLength if buffers_differ => operands.find(|each| chains.contains(each)),
                _ => None,
            };
            missing.extend(wanted.filter(|&id| decorated.insert(id)));
        }
        missing.into_iter().for_each(|id| b.decorate(id, Decoration::NonUniform, []));
    })
}

fn decorated(module: &dr::Module) -> FastHashSet<Word> {
    let targets = module.annotations.iter().filter_map(|each| match each.operands[..] {
        [Operand::IdRef(id), Operand::Decoration(Decoration::NonUniform)] => Some(id),
        _ => None,
    });
    targets.collect()
}
