//! A pipeline layout, as plain data.

use naga::{ResourceBinding, ShaderStage};
use wgpu_types::{BindGroupLayoutEntry, BindingType, ShaderStages};

use crate::{Error, ErrorKind, Result, passes::robustness::BindingArrayCounts};

/// What a `wgpu::PipelineLayout` is made from, which wgpu does not give back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The entries of each bind group, in any order. A group without entries is a gap.
    pub groups: Vec<Vec<BindGroupLayoutEntry>>,
    /// The bytes of immediates.
    pub immediate_size: u32,
}

impl Layout {
    /// A layout of these groups.
    pub fn new(groups: &[&[BindGroupLayoutEntry]], immediate_size: u32) -> Self {
        Self { groups: groups.iter().map(|entries| entries.to_vec()).collect(), immediate_size }
    }

    /// The entries of each group, as a descriptor's `groups` takes them.
    pub fn entries_by_group(&self) -> Vec<&[BindGroupLayoutEntry]> {
        self.groups.iter().map(Vec::as_slice).collect()
    }

    /// Gives the buffer at `@group(group) @binding(binding)` a dynamic offset.
    pub fn dynamic(mut self, group: u32, binding: u32) -> Result<Self> {
        let mut entries = self.groups.get_mut(group as usize).into_iter().flatten();
        match entries.find(|entry| entry.binding == binding).map(|entry| &mut entry.ty) {
            Some(BindingType::Buffer { has_dynamic_offset, .. }) => *has_dynamic_offset = true,
            _ => {
                let message =
                    format!("the layout has no buffer at `@group({group}) @binding({binding})`");
                return Err(Error::new(ErrorKind::Binding, message)
                    .note("a derived layout has only what its pipelines use"));
            }
        }
        Ok(self)
    }

    /// The entries of one group.
    pub fn group(&self, group: u32) -> &[BindGroupLayoutEntry] {
        self.groups.get(group as usize).map_or(&[], Vec::as_slice)
    }

    /// The entry at `at`.
    pub fn entry(&self, at: ResourceBinding) -> Option<&BindGroupLayoutEntry> {
        self.group(at.group).iter().find(|entry| entry.binding == at.binding)
    }

    /// The length of each binding array.
    pub fn binding_array_counts(&self) -> BindingArrayCounts {
        self.entries().filter_map(|(at, entry)| Some((at, entry.count?))).collect()
    }

    /// The binding behind all of `group`.
    #[cfg(feature = "wgpu")]
    pub(super) fn next_binding(&self, group: u32) -> u32 {
        self.group(group).iter().map(|entry| entry.binding.saturating_add(1)).max().unwrap_or(0)
    }

    /// Every entry, in the order in which wgpu takes them: by group, then by binding.
    pub(super) fn entries(&self) -> impl Iterator<Item = (ResourceBinding, BindGroupLayoutEntry)> {
        (0..).zip(&self.groups).flat_map(|(group, entries)| {
            let mut sorted = entries.clone();
            sorted.sort_by_key(|entry| entry.binding);
            let locate = move |entry: BindGroupLayoutEntry| {
                (ResourceBinding { group, binding: entry.binding }, entry)
            };
            sorted.into_iter().map(locate)
        })
    }

    /// Those of the [`entries`](Self::entries) that `stage` sees.
    pub(super) fn visible(
        &self,
        stage: ShaderStage,
    ) -> impl Iterator<Item = (ResourceBinding, BindGroupLayoutEntry)> {
        self.entries().filter(move |(_, entry)| entry.visibility.contains(visibility(stage)))
    }
}

pub(super) fn visibility(stage: ShaderStage) -> ShaderStages {
    match stage {
        ShaderStage::Vertex => ShaderStages::VERTEX,
        ShaderStage::Fragment => ShaderStages::FRAGMENT,
        ShaderStage::Compute => ShaderStages::COMPUTE,
        ShaderStage::Task => ShaderStages::TASK,
        ShaderStage::Mesh => ShaderStages::MESH,
        ShaderStage::RayGeneration => ShaderStages::RAY_GENERATION,
        ShaderStage::Miss => ShaderStages::MISS,
        ShaderStage::AnyHit => ShaderStages::ANY_HIT,
        ShaderStage::ClosestHit => ShaderStages::CLOSEST_HIT,
    }
}
