//! Giving each resource a place in one of Metal's three argument tables.

use std::collections::BTreeMap;

use naga::{Module, ResourceBinding, back::msl};

use crate::{
    Error, ErrorKind, Result,
    reflection::{Access, Resource, ResourceKind, Role, Slot, StageReflection},
};

/// The slots of one stage. Buffers, textures and samplers are each counted from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MslSlots {
    /// The slot for each `@group` and `@binding`. Each of the shader's own resources must be here.
    /// An external texture takes three from its slot on, and a free buffer slot.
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

/// A resource, by its index in the reflection, or the immediates.
#[derive(Clone, Copy)]
enum Claimant {
    Resource(usize),
    Immediates,
}

struct Tables<'a> {
    module: &'a Module,
    resources: &'a [Resource],
    tables: [Table; 3],
}

const BUFFERS: usize = 0;
const TEXTURES: usize = 1;
const SAMPLERS: usize = 2;

/// Fills in the slots of `stage`, and gives them as the writer wants them.
pub(super) fn assign(
    module: &Module,
    stage: &mut StageReflection,
    explicit: Option<&MslSlots>,
    sizes_slot: Option<u8>,
) -> Result<msl::EntryPointResources> {
    let table = |name, length| Table { name, length, owners: BTreeMap::new() };
    let mut tables = Tables {
        module,
        resources: &stage.resources,
        tables: [table("buffer", 31), table("texture", 128), table("sampler", 16)],
    };

    let mut wishes = Vec::with_capacity(stage.resources.len() + 1);
    for (index, resource) in stage.resources.iter().enumerate() {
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
            Role::Parameters => sizes_slot.or(mapped),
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
            *parameters = tables.take(BUFFERS, *claimant, None)?;
        }
    }

    let mut resources = msl::EntryPointResources::default();
    for (claimant, slot) in slots {
        match (claimant, slot, &mut stage.immediates) {
            (Claimant::Resource(index), ..) => {
                let resource = &mut stage.resources[index];
                resource.slot = slot;
                resources.resources.insert(resource.resource_binding(), bind_target(resource));
            }
            (Claimant::Immediates, Slot::Buffer(slot), Some(immediates)) => {
                immediates.slot = Some(slot);
                resources.immediates_buffer = Some(slot);
            }
            (Claimant::Immediates, ..) => {}
        }
    }
    Ok(resources)
}

impl Tables<'_> {
    fn claim(&mut self, claimant: Claimant, wish: Option<u8>) -> Result<Slot> {
        let kind = match claimant {
            Claimant::Resource(index) if self.resources[index].count.is_none() => {
                self.resources[index].kind
            }
            _ => ResourceKind::UniformBuffer,
        };
        Ok(match kind {
            ResourceKind::UniformBuffer
            | ResourceKind::StorageBuffer(_)
            | ResourceKind::AccelerationStructure => {
                Slot::Buffer(self.take(BUFFERS, claimant, wish)?)
            }
            ResourceKind::Texture | ResourceKind::StorageTexture(_) => {
                Slot::Texture(self.take(TEXTURES, claimant, wish)?)
            }
            ResourceKind::Sampler => Slot::Sampler(self.take(SAMPLERS, claimant, wish)?),
            ResourceKind::ExternalTexture => {
                let mut plane = |index| {
                    self.take(TEXTURES, claimant, wish.map(|first| first.saturating_add(index)))
                };
                Slot::ExternalTexture { planes: [plane(0)?, plane(1)?, plane(2)?], parameters: 0 }
            }
        })
    }

    fn take(&mut self, table: usize, claimant: Claimant, wish: Option<u8>) -> Result<u8> {
        let Table { name, length, ref owners } = self.tables[table];
        let slot = wish.or_else(|| (0..length).find(|slot| !owners.contains_key(slot)));
        let Some(slot) = slot.filter(|&slot| slot < length) else {
            return Err(
                self.error(claimant, &format!("does not fit in Metal's {length} {name} slots"))
            );
        };
        if let Some(&owner) = owners.get(&slot) {
            return Err(self.error(
                claimant,
                &format!("cannot have {name} slot {slot}, which {} has", self.describe(owner)),
            ));
        }
        self.tables[table].owners.insert(slot, claimant);
        Ok(slot)
    }

    fn describe(&self, claimant: Claimant) -> String {
        let Claimant::Resource(index) = claimant else {
            return "the block of immediates".to_owned();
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

fn bind_target(resource: &Resource) -> msl::BindTarget {
    let mut target = msl::BindTarget {
        mutable: matches!(
            resource.kind,
            ResourceKind::StorageBuffer(access) | ResourceKind::StorageTexture(access) if access != Access::Read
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
