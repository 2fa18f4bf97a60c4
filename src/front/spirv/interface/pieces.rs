//! Flattens input and output variables into scalars, vectors and builtins.
//!
//! `passes::entry_point_io` flattens IR types, where a composite has one binding and its locations
//! follow in order. That cannot serve here. In SPIR-V, a member at any depth can have its own
//! location and qualifiers, and an element can share a location with another variable's. The IR has
//! no place for either, so each piece is listed from the decorations.

use std::num::NonZeroU32;

use naga::{Binding, BuiltIn, Interpolation, Sampling, Scalar, ScalarKind, ShaderStage};
use rspirv::spirv::{self, Decoration};

use super::{Stage, Uses, Variable};
use crate::{
    Error, ErrorKind, Result,
    front::spirv::{
        binary::{Binary, Entry, Id, Kind, Numeric, Target, Type},
        errors::{malformed, unsupported},
    },
    ir::types,
    limits::{MAX_INTERFACE_LEAVES, MAX_LOCATIONS},
    stage::{ExtraBuiltIn, LeafType},
};

/// Up to four pieces can share a location.
const MAX_PIECES: usize = 4 * MAX_INTERFACE_LEAVES;

#[derive(Clone, Debug)]
pub(in crate::front::spirv) struct Piece {
    pub variable: Id,
    /// Its indices from the variable. For a per-vertex input, from each vertex's element.
    pub path: Vec<u32>,
    pub name: String,
    /// A per-vertex input's `length` is the number of vertices that the shader declares.
    pub ty: LeafType,
    pub slot: Slot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::front::spirv) enum Slot {
    BuiltIn(BuiltIn),
    Location {
        location: u32,
        component: u32,
        blend_src: u32,
        /// `None` except between the stages.
        interpolation: Option<Interpolation>,
        sampling: Option<Sampling>,
    },
}

impl Slot {
    fn of(binding: Binding) -> Self {
        match binding {
            Binding::BuiltIn(builtin) => Self::BuiltIn(builtin),
            Binding::Location { location, interpolation, sampling, .. } => {
                Self::Location { location, component: 0, blend_src: 0, interpolation, sampling }
            }
        }
    }
}

/// Lists what `entry` reads and writes. Builtins that it does not touch are left out, as are
/// inputs. Other outputs stay, since the next stage may read them.
pub(super) fn collect(binary: &Binary, entry: &Entry, stage: &mut Stage) -> Result<()> {
    let uses = Uses::of(binary, entry.function)?;
    for mut variable in uses.interface(binary, entry)? {
        let (pieces, between_stages) = match variable.is_output {
            false => (&mut stage.inputs, stage.kind == ShaderStage::Fragment),
            true => (&mut stage.outputs, stage.kind == ShaderStage::Vertex),
        };
        let mut vertices = None;
        if binary.has(variable.id, Decoration::PerVertexKHR)
            && let Type::Array { element, length } = binary.ty(variable.ty)?
        {
            (variable.ty, vertices) = (element, length.and_then(NonZeroU32::new));
        }
        let mut splitter =
            Splitter { between_stages, vertices, ..Splitter::new(binary, &uses, variable, pieces) };
        splitter.split_variable(variable.ty)?;
        stage.per_sample |= splitter.per_sample;
    }
    check_subgroup_builtins(stage)
}

impl Uses {
    /// Appends the pieces of a variable that passes from one stage to the next.
    pub fn split_varying(
        &self,
        binary: &Binary,
        variable: Variable,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        Splitter::new(binary, self, variable, pieces).split_variable(variable.ty)
    }
}

fn check_subgroup_builtins(stage: &Stage) -> Result<()> {
    let is_about_subgroups = |piece: &Piece| {
        matches!(piece.slot, Slot::BuiltIn(BuiltIn::SubgroupSize | BuiltIn::SubgroupInvocationId))
    };
    if stage.kind == ShaderStage::Vertex && stage.inputs.iter().any(is_about_subgroups) {
        return Err(unsupported("a subgroup builtin in a vertex stage"));
    }
    let is_subgroup_index = |piece: &&Piece| {
        matches!(piece.slot, Slot::BuiltIn(BuiltIn::SubgroupId | BuiltIn::SubgroupInvocationId))
    };
    if let Some(piece) = stage.inputs.iter().find(is_subgroup_index)
        && stage.workgroup_size[1..].iter().any(|&size| size > 1)
    {
        let name = &piece.name;
        return Err(unsupported(format!("the builtin `{name}` in a 2D or 3D workgroup"))
            .note("use a 1D workgroup, and compute coordinates from the local index"));
    }
    Ok(())
}

struct Splitter<'a> {
    binary: &'a Binary,
    uses: &'a Uses,
    variable: Id,
    is_output: bool,
    is_per_vertex: bool,
    between_stages: bool,
    /// The next free location.
    location: Option<u32>,
    vertices: Option<NonZeroU32>,
    per_sample: bool,
    pieces: &'a mut Vec<Piece>,
}

impl<'a> Splitter<'a> {
    fn new(
        binary: &'a Binary,
        uses: &'a Uses,
        variable: Variable,
        pieces: &'a mut Vec<Piece>,
    ) -> Self {
        Self {
            binary,
            uses,
            variable: variable.id,
            is_output: variable.is_output,
            is_per_vertex: variable.is_per_vertex,
            between_stages: true,
            location: binary.decoration(variable.id, Decoration::Location),
            vertices: None,
            per_sample: false,
            pieces,
        }
    }

    fn split_variable(&mut self, ty: Id) -> Result<()> {
        let name = self.binary.name(self.variable).unwrap_or_default();
        self.split(ty, name, &[], &[self.variable.into()])
    }

    /// `owners` are the variable and the members around this value, whose decorations it inherits.
    fn split(&mut self, ty: Id, name: &str, path: &[u32], owners: &[Target]) -> Result<()> {
        let binary = self.binary;
        let join =
            |part: &str| if name.is_empty() { part.to_owned() } else { format!("{name}_{part}") };
        let builtin = self.decoration(owners, Decoration::BuiltIn);
        self.per_sample |= !self.is_output
            && (builtin == Some(spirv::BuiltIn::SampleId as u32)
                || self.decoration(owners, Decoration::Sample).is_some());
        if let Some(builtin) = builtin {
            return self.builtin(builtin, ty, path, owners);
        }
        match binary.ty(ty)? {
            Type::Numeric(numeric) => self.located(numeric, name, path, owners),
            Type::Matrix { column: element, columns: length }
            | Type::Array { element, length: Some(length) } => (0..length).try_for_each(|index| {
                let before = self.pieces.len();
                self.split(element, &join(&index.to_string()), &[path, &[index]].concat(), owners)?;
                let is_empty = self.pieces.len() == before;
                if is_empty {
                    Err(malformed(format!("`{name}` is an array of builtins")))
                } else {
                    Ok(())
                }
            }),
            Type::Struct(members) if !members.is_empty() => {
                (0..).zip(members).try_for_each(|(index, member)| {
                    let target = Target::Member(ty, index);
                    self.location =
                        binary.decoration(target, Decoration::Location).or(self.location);
                    let name = join(binary.name(target).unwrap_or("member"));
                    self.split(
                        member,
                        &name,
                        &[path, &[index]].concat(),
                        &[owners, &[target]].concat(),
                    )
                })
            }
            _ => Err(malformed(format!("the type of `{name}` cannot pass into or out of a stage"))),
        }
    }

    fn decoration(&self, owners: &[Target], decoration: Decoration) -> Option<u32> {
        owners.iter().rev().find_map(|&owner| self.binary.decoration(owner, decoration))
    }

    fn located(
        &mut self,
        numeric: Numeric,
        name: &str,
        path: &[u32],
        owners: &[Target],
    ) -> Result<()> {
        let variable = self.binary.describe(self.variable);
        let location =
            self.location.ok_or_else(|| malformed(format!("{variable} has no location")))?;
        if location >= MAX_LOCATIONS {
            let message = format!("{variable} is past the last location, {}", MAX_LOCATIONS - 1);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.location = Some(location + (numeric.bits * numeric.count).div_ceil(128));

        let has = |decoration| self.decoration(owners, decoration).is_some();
        if self.is_output && has(Decoration::Invariant) {
            return Err(unsupported(format!(
                "{variable}, an `invariant` output other than the position,"
            )));
        }
        if has(Decoration::PerVertexKHR) && self.vertices.is_none() {
            return Err(unsupported(format!("{variable}, of which only a part is per vertex,")));
        }
        let sampling = match () {
            () if has(Decoration::Sample) => Sampling::Sample,
            () if has(Decoration::Centroid) => Sampling::Centroid,
            () => Sampling::Center,
        };
        let (interpolation, sampling) = match () {
            () if !self.between_stages => (None, None),
            () if self.vertices.is_some() => (Some(Interpolation::PerVertex), None),
            () if has(Decoration::Flat) || numeric.kind != Kind::Float || numeric.bits == 64 => {
                (Some(Interpolation::Flat), None)
            }
            () if has(Decoration::NoPerspective) => (Some(Interpolation::Linear), Some(sampling)),
            () => (Some(Interpolation::Perspective), Some(sampling)),
        };
        let [component, blend_src] = [Decoration::Component, Decoration::Index]
            .map(|each| self.decoration(owners, each).unwrap_or(0));
        let component = if numeric.bits == 64 { component / 2 } else { component };
        let slot = Slot::Location { location, component, blend_src, interpolation, sampling };
        let name = if name.is_empty() { format!("location_{location}") } else { name.to_owned() };
        let ty = LeafType { length: self.vertices, ..leaf_type(numeric) };
        self.push(Piece { variable: self.variable, path: path.to_vec(), name, ty, slot })
    }

    fn builtin(&mut self, builtin: u32, ty: Id, path: &[u32], owners: &[Target]) -> Result<()> {
        if path.len() > 1 {
            return Err(malformed("a builtin is nested in an input or output"));
        }
        if !self.uses.touch(self.variable, path.first().copied(), self.is_per_vertex) {
            return Ok(());
        }
        if let Some(extra) = extra_builtin(builtin).filter(|_| self.between_stages) {
            let (name, ty) = (extra.to_string(), leaf_type(self.binary.numeric(ty)?));
            let slot = Slot::of(extra.binding());
            return self.push(Piece {
                variable: self.variable,
                path: path.to_vec(),
                name,
                ty,
                slot,
            });
        }
        let invariant = self.is_output && self.decoration(owners, Decoration::Invariant).is_some();
        let builtin = naga_builtin(builtin, invariant)?;
        let is_moved = [Decoration::Centroid, Decoration::Sample]
            .iter()
            .any(|&each| self.decoration(owners, each).is_some());
        if is_moved && matches!(builtin, BuiltIn::Barycentric { .. }) {
            return Err(unsupported("barycentric coordinates at the centroid or at a sample"));
        }
        let (path, ty) = match (self.binary.ty(ty)?, builtin) {
            (Type::Array { element, .. }, BuiltIn::SampleMask) => {
                ([path, &[0]].concat(), leaf_type(self.binary.numeric(element)?))
            }
            (Type::Array { element, length }, _) => {
                let length = length.and_then(NonZeroU32::new);
                (path.to_vec(), LeafType { length, ..leaf_type(self.binary.numeric(element)?) })
            }
            _ => (path.to_vec(), leaf_type(self.binary.numeric(ty)?)),
        };
        let name = crate::passes::entry_point_io::builtin_name(builtin).to_owned();
        self.push(Piece { variable: self.variable, path, name, ty, slot: Slot::BuiltIn(builtin) })
    }

    fn push(&mut self, piece: Piece) -> Result<()> {
        if self.pieces.len() == MAX_PIECES {
            let message =
                format!("an entry point has more than {MAX_INTERFACE_LEAVES} inputs or outputs");
            return Err(Error::new(ErrorKind::Limit, message)
                .note("each scalar or vector in an array, matrix or struct counts as one"));
        }
        self.pieces.push(piece);
        Ok(())
    }
}

fn leaf_type(numeric: Numeric) -> LeafType {
    let width = (numeric.bits / 8) as u8;
    let scalar = match numeric.kind {
        Kind::Bool => Scalar::BOOL,
        Kind::Signed => Scalar { kind: ScalarKind::Sint, width },
        Kind::Unsigned => Scalar { kind: ScalarKind::Uint, width },
        Kind::Float => Scalar::float(width),
    };
    LeafType { scalar, size: types::vector_size(numeric.count as usize), length: None }
}

fn extra_builtin(builtin: u32) -> Option<ExtraBuiltIn> {
    match spirv::BuiltIn::from_u32(builtin)? {
        spirv::BuiltIn::Layer => Some(ExtraBuiltIn::Layer),
        spirv::BuiltIn::ViewportIndex => Some(ExtraBuiltIn::ViewportIndex),
        _ => None,
    }
}

fn naga_builtin(builtin: u32, invariant: bool) -> Result<BuiltIn> {
    use spirv::BuiltIn as Spirv;
    Ok(
        match Spirv::from_u32(builtin)
            .ok_or_else(|| malformed(format!("{builtin} is no builtin")))?
        {
            Spirv::Position | Spirv::FragCoord => BuiltIn::Position { invariant },
            Spirv::PointSize => BuiltIn::PointSize,
            Spirv::ClipDistance => BuiltIn::ClipDistances,
            Spirv::CullDistance => BuiltIn::CullDistance,
            Spirv::VertexIndex => BuiltIn::VertexIndex,
            Spirv::InstanceIndex => BuiltIn::InstanceIndex,
            Spirv::BaseVertex => BuiltIn::BaseVertex,
            Spirv::BaseInstance => BuiltIn::BaseInstance,
            Spirv::DrawIndex => BuiltIn::DrawIndex,
            Spirv::ViewIndex => BuiltIn::ViewIndex,
            Spirv::PrimitiveId => BuiltIn::PrimitiveIndex,
            Spirv::PointCoord => BuiltIn::PointCoord,
            Spirv::FrontFacing => BuiltIn::FrontFacing,
            Spirv::BaryCoordKHR => BuiltIn::Barycentric { perspective: true },
            Spirv::BaryCoordNoPerspKHR => BuiltIn::Barycentric { perspective: false },
            Spirv::SampleId => BuiltIn::SampleIndex,
            Spirv::SampleMask => BuiltIn::SampleMask,
            Spirv::FragDepth => BuiltIn::FragDepth,
            Spirv::GlobalInvocationId => BuiltIn::GlobalInvocationId,
            Spirv::LocalInvocationId => BuiltIn::LocalInvocationId,
            Spirv::LocalInvocationIndex => BuiltIn::LocalInvocationIndex,
            Spirv::WorkgroupId => BuiltIn::WorkGroupId,
            Spirv::NumWorkgroups => BuiltIn::NumWorkGroups,
            Spirv::NumSubgroups => BuiltIn::NumSubgroups,
            Spirv::SubgroupId => BuiltIn::SubgroupId,
            Spirv::SubgroupSize => BuiltIn::SubgroupSize,
            Spirv::SubgroupLocalInvocationId => BuiltIn::SubgroupInvocationId,
            other => return Err(unsupported(format!("the builtin `{other:?}`"))),
        },
    )
}
