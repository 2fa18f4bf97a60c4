//! Giving each resource a place in one of Metal's three argument tables.

use std::collections::BTreeMap;

use naga::{Module, ResourceBinding, back::msl};

use super::MslTarget;
use crate::{
    Error, ErrorKind, Result,
    reflection::{Access, Resource, ResourceKind, Role, Slot, StageReflection},
    stage::has_interface,
};

pub(super) const BUFFER_SLOTS: u8 = 31;

/// The slots of one stage. Buffers, textures and samplers are each counted from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MslSlots {
    /// The slot for each `@group` and `@binding`. Each of the shader's own resources must be here,
    /// unless it is in an argument buffer. An external texture takes three from its slot on, and a free buffer slot.
    pub resources: BTreeMap<ResourceBinding, u8>,
    /// The buffer slot of the immediates. By default a free one.
    pub immediates: Option<u8>,
    /// The buffer slot for each pulled vertex buffer, by its index. By default the one that
    /// `resources` has for its binding, or a free one.
    pub vertex_buffers: BTreeMap<u32, u8>,
    /// For a host that binds the sizes of its vertex buffers by itself, as wgpu does.
    pub vertex_buffer_sizes: Option<VertexBufferSizes>,
}

/// A buffer with one `uint` for each of some vertex buffers: its size in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VertexBufferSizes {
    /// Its `[[buffer(n)]]`.
    pub slot: u8,
    /// The indices of those vertex buffers, in its order.
    pub buffers: Vec<u32>,
}

/// One of Metal's argument tables.
struct Table {
    name: &'static str,
    length: u8,
    owners: BTreeMap<u8, Claimant>,
}

/// What takes a slot.
#[derive(Clone, Copy)]
enum Claimant {
    /// A resource, by its index in the reflection.
    Resource(usize),
    Immediates,
    /// The argument buffer of this group.
    Group(u32),
}

struct Tables<'a> {
    module: &'a Module,
    resources: &'a [Resource],
    tables: [Table; 3],
    /// The longest binding array that takes consecutive slots.
    max_array_length: u32,
}

const BUFFERS: usize = 0;
const TEXTURES: usize = 1;
const SAMPLERS: usize = 2;

/// Gives a slot to each resource of `stage` that is in no argument buffer, and to its immediates.
pub(super) fn assign(
    target: &MslTarget,
    module: &Module,
    stage: &mut StageReflection,
) -> Result<()> {
    let explicit = target.slots.get(&stage.stage);
    let table = |name, length| Table { name, length, owners: BTreeMap::new() };
    let mut tables = Tables {
        module,
        resources: &stage.resources,
        tables: [table("buffer", BUFFER_SLOTS), table("texture", 128), table("sampler", 16)],
        max_array_length: if has_interface(stage.stage) { target.max_slot_array_length } else { 0 },
    };
    for buffer in stage.metal.iter().flat_map(|metal| &metal.argument_buffers) {
        tables.take(BUFFERS, Claimant::Group(buffer.group), Some(buffer.slot), 1)?;
    }

    let mut wishes = Vec::with_capacity(stage.resources.len() + 1);
    for (index, resource) in stage.resources.iter().enumerate() {
        if matches!(resource.slot, Slot::Argument { .. }) {
            continue;
        }
        let mapped =
            explicit.and_then(|slots| slots.resources.get(&resource.resource_binding()).copied());
        let wish = match resource.role {
            Role::Shader if explicit.is_some() && mapped.is_none() => {
                return Err(
                    tables.error(Claimant::Resource(index), "has no Metal slot in the binding map")
                );
            }
            Role::Shader | Role::Pass | Role::Steps => mapped,
            Role::VertexBuffer(index) => {
                explicit.and_then(|slots| slots.vertex_buffers.get(&index).copied()).or(mapped)
            }
            Role::Parameters => target.sizes_slot.or(mapped),
            Role::VertexBufferSizes => {
                explicit.and_then(|slots| Some(slots.vertex_buffer_sizes.as_ref()?.slot))
            }
        };
        wishes.push((Claimant::Resource(index), wish));
    }
    wishes.extend(
        stage
            .immediates
            .map(|_| (Claimant::Immediates, explicit.and_then(|slots| slots.immediates))),
    );

    // Slots that were asked for go first, so that no other takes them.
    wishes.sort_by_key(|(_, wish)| wish.is_none());
    let mut slots = Vec::with_capacity(wishes.len());
    for (claimant, wish) in wishes {
        slots.push((claimant, tables.claim(claimant, wish)?));
    }
    for (claimant, slot) in &mut slots {
        if let Slot::ExternalTexture { parameters, .. } = slot {
            *parameters = tables.take(BUFFERS, *claimant, None, 1)?;
        }
    }

    for (claimant, slot) in slots {
        match (claimant, slot, &mut stage.immediates) {
            (Claimant::Resource(index), ..) => stage.resources[index].slot = slot,
            (Claimant::Immediates, Slot::Buffer(slot), Some(immediates)) => {
                immediates.slot = Some(slot)
            }
            _ => {}
        }
    }
    Ok(())
}

impl Tables<'_> {
    fn claim(&mut self, claimant: Claimant, wish: Option<u8>) -> Result<Slot> {
        let (kind, count) = match claimant {
            Claimant::Resource(index) => (self.resources[index].kind, self.resources[index].count),
            _ => (ResourceKind::UniformBuffer, None),
        };
        let takes_slots = count.is_none_or(|count| (1..=self.max_array_length).contains(&count));
        let mut take = |table, count| self.take(table, claimant, wish, count);
        Ok(match kind {
            ResourceKind::Texture
            | ResourceKind::StorageTexture(_)
            | ResourceKind::TexelBuffer
            | ResourceKind::StorageTexelBuffer(_)
                if takes_slots =>
            {
                Slot::Texture(take(TEXTURES, count.unwrap_or(1))?)
            }
            ResourceKind::Sampler if takes_slots => {
                Slot::Sampler(take(SAMPLERS, count.unwrap_or(1))?)
            }
            ResourceKind::ExternalTexture => {
                let first = take(TEXTURES, 3)?;
                Slot::ExternalTexture { planes: [first, first + 1, first + 2], parameters: 0 }
            }
            // Any other binding array is an argument buffer of its own.
            _ => Slot::Buffer(take(BUFFERS, 1)?),
        })
    }

    /// Takes `count` consecutive slots, and gives the first.
    fn take(
        &mut self,
        table: usize,
        claimant: Claimant,
        wish: Option<u8>,
        count: u32,
    ) -> Result<u8> {
        let Table { name, length, ref owners } = self.tables[table];
        let run = |first: u8| first..first.saturating_add(count.try_into().unwrap_or(u8::MAX));
        let owner_in = |first| owners.range(run(first)).next();
        let first = wish.or_else(|| (0..length).find(|&first| owner_in(first).is_none()));
        let Some(first) = first.filter(|&first| run(first).end <= length) else {
            let error =
                self.error(claimant, &format!("does not fit in Metal's {length} {name} slots"));
            return Err(error.note(
                "argument buffers hold many more resources: set `MslTarget::argument_buffers`, \
                 or `argumentBuffers` under `[msl]`",
            ));
        };
        if let Some((slot, &owner)) = owner_in(first) {
            return Err(self.error(
                claimant,
                &format!("cannot have {name} slot {slot}, which {} has", self.describe(owner)),
            ));
        }
        self.tables[table].owners.extend(run(first).map(|slot| (slot, claimant)));
        Ok(first)
    }

    fn describe(&self, claimant: Claimant) -> String {
        let index = match claimant {
            Claimant::Resource(index) => index,
            Claimant::Immediates => return "the block of immediates".to_owned(),
            Claimant::Group(group) => return format!("the argument buffer of group {group}"),
        };
        let Resource { role, group, binding, .. } = self.resources[index];
        match role {
            Role::Shader | Role::Pass | Role::Steps => {
                format!("`@group({group}) @binding({binding})`")
            }
            Role::VertexBuffer(index) => format!("vertex buffer {index}"),
            Role::Parameters | Role::VertexBufferSizes => "the buffer of sizes".to_owned(),
        }
    }

    fn error(&self, claimant: Claimant, problem: &str) -> Error {
        let error =
            Error::new(ErrorKind::Binding, format!("{} {problem}", self.describe(claimant)));
        let Claimant::Resource(index) = claimant else { return error };
        let globals = &self.module.global_variables;
        let global = globals
            .fetch_if(|global| global.binding == Some(self.resources[index].resource_binding()));
        global
            .into_iter()
            .fold(error, |error, global| error.label(globals.get_span(global), "declared here"))
    }
}

/// The slots of `stage`, for an entry point that naga writes.
pub(super) fn for_naga(stage: &StageReflection) -> msl::EntryPointResources {
    let targets = stage.resources.iter().map(|each| (each.resource_binding(), bind_target(each)));
    msl::EntryPointResources {
        resources: targets.collect(),
        immediates_buffer: stage.immediates.and_then(|immediates| immediates.slot),
        ..Default::default()
    }
}

fn bind_target(resource: &Resource) -> msl::BindTarget {
    let mut target = msl::BindTarget {
        mutable: matches!(
            resource.kind,
            ResourceKind::StorageBuffer(access) | ResourceKind::StorageTexture(access) | ResourceKind::StorageTexelBuffer(access) if access != Access::Read
        ),
        ..msl::BindTarget::default()
    };
    match resource.slot {
        Slot::Buffer(slot) => target.buffer = Some(slot),
        Slot::Texture(slot) => target.texture = Some(slot),
        Slot::Sampler(slot) => target.sampler = Some(msl::BindSamplerTarget::Resource(slot)),
        Slot::ExternalTexture { planes, parameters } => {
            target.external_texture =
                Some(msl::BindExternalTextureTarget { planes, params: parameters });
        }
        Slot::Descriptor { .. } | Slot::Argument { .. } => {}
    }
    target
}
