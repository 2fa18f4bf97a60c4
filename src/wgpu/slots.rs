//! Where wgpu binds the entries of a layout. Code that it does not compile itself must agree, or it
//! reads another resource without a message.

use std::collections::BTreeMap;

use naga::{ResourceBinding, ShaderStage};
use wgpu_types::BindingType;

use super::Layout;
use crate::{Error, ErrorKind, MslSlots, Result, VertexBuffer, VertexBufferSizes, ir};

/// The length of Metal's table of buffers, which wgpu fills with vertex buffers from the end.
const METAL_BUFFERS: u32 = 31;

/// An external texture is bound as this many planes, and a buffer of parameters.
const PLANES: u32 = 3;

impl Layout {
    /// The descriptor set and binding that wgpu gives each entry on Vulkan, for
    /// [`SpirvTarget::bindings`](crate::SpirvTarget::bindings).
    ///
    /// The binding is the entry's rank in its group, whichever stages see it.
    pub fn vulkan_bindings(&self) -> BTreeMap<ResourceBinding, ResourceBinding> {
        let mut taken = BTreeMap::new();
        let mut bindings = BTreeMap::new();
        for (at, entry) in self.entries() {
            let count = if entry.ty == BindingType::ExternalTexture { PLANES + 1 } else { 1 };
            let binding = take(taken.entry(at.group).or_default(), count);
            bindings.insert(at, ResourceBinding { group: at.group, binding });
        }
        bindings
    }

    /// The slots that wgpu gives `stage` on Metal, for [`MslTarget::slots`](crate::MslTarget::slots).
    ///
    /// Buffers count up: the immediates, the entries that the stage sees, and the sizes of the
    /// pipeline's `vertex_buffers`. Those themselves count down from 30.
    pub fn metal_slots(
        &self,
        stage: ShaderStage,
        vertex_buffers: &[VertexBuffer],
    ) -> Result<MslSlots> {
        let overflow = || {
            let stage = ir::stage_name(stage);
            Error::new(
                ErrorKind::Limit,
                format!("the {stage} stage sees more resources than Metal has slots for"),
            )
            .note("narrow the `visibility` of the entries that it does not use")
        };
        let slot = |index: u32| u8::try_from(index).map_err(|_| overflow());
        let (mut buffers, mut textures, mut samplers) = (0, 0, 0);
        let mut slots = MslSlots::default();

        if self.immediate_size > 0 {
            slots.immediates = Some(slot(take(&mut buffers, 1))?);
        }
        for (at, entry) in self.visible(stage) {
            let index = match entry.ty {
                // A binding array is an argument buffer.
                _ if entry.count.is_some() => take(&mut buffers, 1),
                BindingType::Buffer { .. } | BindingType::AccelerationStructure { .. } => {
                    take(&mut buffers, 1)
                }
                BindingType::Texture { .. } | BindingType::StorageTexture { .. } => {
                    take(&mut textures, 1)
                }
                BindingType::Sampler(_) => take(&mut samplers, 1),
                BindingType::ExternalTexture => {
                    take(&mut buffers, 1);
                    take(&mut textures, PLANES)
                }
            };
            slots.resources.insert(at, slot(index)?);
        }

        let filled = (0..).zip(vertex_buffers).filter(|(_, each)| !each.attributes.is_empty());
        let filled: Vec<u32> = filled.map(|(index, _)| index).collect();
        if let (ShaderStage::Vertex, Some(&last)) = (stage, filled.last()) {
            let sizes = take(&mut buffers, 1);
            if buffers + last >= METAL_BUFFERS {
                return Err(overflow());
            }
            for &index in &filled {
                slots.vertex_buffers.insert(index, slot(METAL_BUFFERS - 1 - index)?);
            }
            slots.vertex_buffer_sizes =
                Some(VertexBufferSizes { slot: slot(sizes)?, buffers: filled });
        }
        Ok(slots)
    }
}

/// The first of the next `count` numbers.
fn take(next: &mut u32, count: u32) -> u32 {
    *next += count;
    *next - count
}
