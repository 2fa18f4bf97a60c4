//! What a shader is run on and what comes of it, and both as the runner's text.

use std::{collections::BTreeMap, fmt::Write};

use bytemuck::Pod;

/// What is bound, by Metal slot.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub buffers: BTreeMap<u32, Vec<u8>>,
    /// An argument buffer names a texture by its key here, as a `u64`.
    pub textures: BTreeMap<u32, TextureSize>,
    /// By a buffer's slot and an offset into it: the buffer whose address is written there.
    pub addresses: BTreeMap<(u32, u32), u32>,
    pub threadgroup_lengths: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct TextureSize {
    pub extent: [u32; 3],
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
}

/// A lane's inputs or outputs, by their attribute: `vertex_id`, `user(loc0)`, `depth(any)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values(pub BTreeMap<String, Vec<u8>>);

impl Values {
    pub fn with(mut self, attribute: &str, value: impl Pod) -> Self {
        self.0.insert(attribute.to_owned(), bytemuck::bytes_of(&value).to_vec());
        self
    }

    /// The first bytes of a value, so that a `float3` can be read as `[f32; 3]`.
    #[track_caller]
    pub fn get<T: Pod>(&self, attribute: &str) -> T {
        let Some(bytes) = self.0.get(attribute) else { panic!("no {attribute} in {self:?}") };
        bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])
    }

    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// What one invocation did.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub outputs: Values,
    pub discarded: bool,
    pub texels: Vec<TexelAccess>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TexelAccess {
    /// `read`, `write`, `atomic` or `sample`.
    pub kind: String,
    pub texture: u32,
    pub coordinates: [u32; 3],
    pub layer: u32,
    pub level: u32,
    pub sample: u32,
}

/// A run that met no fault.
#[derive(Clone, Debug, Default)]
pub struct Finished {
    pub lanes: Vec<Lane>,
    pub buffers: BTreeMap<u32, Vec<u8>>,
}

/// A stray access, which ended the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It reached a guard page, or wrote just before a buffer.
    Memory,
    /// It indexed past a fixed-size array, a vector or a matrix.
    Trap,
    /// It named a texel, level, layer, sample or texture that does not exist.
    Texel,
    /// It read a texture that it had written, with no fence between.
    Fence,
}

pub fn write(resources: &Resources, groups: &[Vec<Values>]) -> Result<String, std::fmt::Error> {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let mut job = String::new();
    for (slot, bytes) in &resources.buffers {
        writeln!(job, "buffer {slot} x{}", hex(bytes))?;
    }
    for ((slot, offset), target) in &resources.addresses {
        writeln!(job, "address {slot} {offset} {target}")?;
    }
    for (index, length) in resources.threadgroup_lengths.iter().enumerate() {
        writeln!(job, "threadgroup {index} {length}")?;
    }
    for (id, TextureSize { extent: [x, y, z], layers, levels, samples }) in &resources.textures {
        writeln!(job, "texture {id} {x} {y} {z} {layers} {levels} {samples}")?;
    }
    for group in groups {
        for Values(inputs) in group {
            writeln!(job, "lane")?;
            for (attribute, bytes) in inputs {
                writeln!(job, "input {attribute} x{}", hex(bytes))?;
            }
        }
        writeln!(job, "run")?;
    }
    Ok(job)
}

pub fn read_answer(answer: &str) -> Result<Finished, Fault> {
    let number = |word: &str| word.parse::<u32>().unwrap();
    let bytes = |hex: &str| -> Vec<u8> {
        let digits = (1..hex.len()).step_by(2).map(|at| &hex[at..at + 2]);
        digits.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
    };
    let mut finished = Finished::default();
    for line in answer.lines() {
        match (&line.split(' ').collect::<Vec<_>>()[..], finished.lanes.last_mut()) {
            (["fault", "memory"], _) => return Err(Fault::Memory),
            (["fault", "trap"], _) => return Err(Fault::Trap),
            (["fault", "texel"], _) => return Err(Fault::Texel),
            (["fault", "fence"], _) => return Err(Fault::Fence),
            (["buffer", slot, hex], _) => _ = finished.buffers.insert(number(slot), bytes(hex)),
            (["lane"], _) => finished.lanes.push(Lane::default()),
            (["discarded"], Some(lane)) => lane.discarded = true,
            (["output", attribute, hex], Some(lane)) => {
                lane.outputs.0.insert(attribute.to_string(), bytes(hex));
            }
            (["texel", kind, texture, x, y, z, layer, level, sample], Some(lane)) => {
                lane.texels.push(TexelAccess {
                    kind: kind.to_string(),
                    texture: number(texture),
                    coordinates: [x, y, z].map(|word| number(word)),
                    layer: number(layer),
                    level: number(level),
                    sample: number(sample),
                });
            }
            _ => panic!("the runner said: {line}"),
        }
    }
    Ok(finished)
}
