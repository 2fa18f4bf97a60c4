//! All that the generated stages agree on: the modes, and the layout of the scratch buffer.

use wgpu_types::PrimitiveTopology;

use super::{
    Sources,
    library::{BLOCK_ITEMS, LANES},
    modes::{GeometryModes, TessellationModes, corners_of, without_adjacency},
    record::{End, Record},
    tessellator::Modes,
};
use crate::{Error, ErrorKind, Result, State, reflection::Steps, stage::Leaf};

/// The words of the header. `draw.wgsl` lists them.
pub(super) const HEADER_WORDS: u32 = 16;

/// A patch's record starts with its six rounded levels, and the six that the control stage wrote.
pub(super) const LEVEL_WORDS: u32 = 12;

/// More entries in the guide for each patch make the search for a vertex's patch shorter.
const GUIDE_ENTRIES_PER_PATCH: u32 = 8;

#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// What the first stage behind the vertex stage reads of each vertex.
    pub(super) vertex: Record,
    /// The vertices of an input primitive or patch.
    pub(super) input_corners: u32,
    /// Whether input primitives share vertices.
    pub(super) strips: bool,
    pub(super) tessellation: Option<Tessellation>,
    pub(super) geometry: Option<Geometry>,
}

#[derive(Clone, Debug)]
pub(super) struct Tessellation {
    pub(super) modes: Modes,
    pub(super) output_points: u32,
    /// Behind the levels in a patch's record.
    pub(super) patch: Record,
    /// Behind that, for each control point.
    pub(super) point: Record,
}

#[derive(Clone, Debug)]
pub(super) struct Geometry {
    pub(super) modes: GeometryModes,
    /// What is kept of each emitted vertex, unless the stage runs within the final draw.
    pub(super) emitted: Record,
}

impl Shape {
    /// `vertex` is the vertex stage's end. `is_drawn` tells which outputs the final draw needs.
    pub(super) fn of(
        vertex: &End<'_>,
        sources: &Sources<'_>,
        state: &State,
        is_drawn: impl Fn(&Leaf) -> bool,
    ) -> Result<Self> {
        let mut shape = Self {
            vertex: Record::default(),
            input_corners: 0,
            strips: false,
            tessellation: None,
            geometry: None,
        };
        let mut fed_corners = state.topology.map(corners_of);
        if let Some([control, evaluation]) = &sources.tessellation {
            let TessellationModes { modes, input_points, output_points } =
                TessellationModes::of(control, evaluation, &state.primitives)?;
            shape.vertex = control.record_from(vertex, &control.vertex_inputs())?;
            shape.input_corners = input_points;
            shape.tessellation = Some(Tessellation {
                modes,
                output_points,
                patch: evaluation
                    .record_from(&control.patch_outputs(), &evaluation.patch_inputs())?,
                point: evaluation
                    .record_from(&control.vertex_outputs(), &evaluation.vertex_inputs())?,
            });
            fed_corners = Some(modes.corners());
        }
        let Some(geometry) = &sources.geometry else { return Ok(shape) };

        let modes = GeometryModes::of(geometry, fed_corners, &state.primitives)?;
        geometry.require_room(modes.input_corners)?;
        let mut emitted = Record::default();
        if let Some([_, evaluation]) = &sources.tessellation {
            if modes.input_corners != without_adjacency(modes.input_corners) {
                let message = format!(
                    "{} takes adjacent vertices, which tessellation does not make",
                    geometry.description
                );
                return Err(Error::new(ErrorKind::PipelineState, message));
            }
            geometry.record_from(&evaluation.vertex_outputs(), &geometry.vertex_inputs())?;
        } else {
            shape.vertex = geometry.record_from(vertex, &geometry.vertex_inputs())?;
            shape.input_corners = modes.input_corners;
            shape.strips = state.topology.is_some_and(|topology| topology.is_strip());
            let mut drawn = geometry.vertex_outputs();
            drawn.leaves.retain(|leaf| is_drawn(leaf));
            emitted = geometry.record_from(&drawn, &drawn)?;
        }
        shape.geometry = Some(Geometry { modes, emitted });
        Ok(shape)
    }

    /// The geometry stage, if it runs as a step of its own.
    fn geometry_step(&self) -> Option<&Geometry> {
        self.geometry.as_ref().filter(|_| self.tessellation.is_none())
    }

    /// The items for each input primitive.
    pub(super) fn invocations(&self) -> u32 {
        self.geometry_step().map_or(1, |geometry| geometry.modes.invocations)
    }

    /// The fewest vertices that each further input primitive takes.
    pub(super) fn vertices_per_primitive(&self) -> u32 {
        if self.strips { 1 } else { self.input_corners }
    }

    /// The vertices of a primitive of the final draw.
    pub(super) fn output_corners(&self) -> u32 {
        let tessellated = self.tessellation.as_ref().map_or(1, |each| each.modes.corners());
        self.geometry.as_ref().map_or(tessellated, |geometry| geometry.modes.output_corners)
    }

    pub(super) fn output_topology(&self) -> PrimitiveTopology {
        match self.output_corners() {
            1 => PrimitiveTopology::PointList,
            2 => PrimitiveTopology::LineList,
            _ => PrimitiveTopology::TriangleList,
        }
    }

    /// The most primitives that one item counts.
    fn most_primitives(&self) -> u32 {
        let tessellated =
            self.tessellation.as_ref().map_or(1, |each| each.modes.max_counts().primitives);
        self.geometry_step().map_or(tessellated, |geometry| geometry.modes.most_primitives())
    }

    /// With tessellation and a geometry stage: room for all that one primitive can turn into.
    fn vertices_per_instance(&self) -> Option<u32> {
        let modes = self.geometry.as_ref().filter(|_| self.tessellation.is_some())?.modes;
        Some(modes.invocations * modes.most_primitives() * modes.output_corners)
    }

    fn guide_entries(&self) -> u32 {
        self.geometry_step().map_or(GUIDE_ENTRIES_PER_PATCH, |_| self.most_primitives())
    }

    fn record_words(&self) -> u32 {
        let of_patch = |each: &Tessellation| {
            LEVEL_WORDS + each.patch.words + each.output_points * each.point.words
        };
        let of_geometry = |each: &Geometry| {
            each.modes.most_primitives() + each.modes.most_emitted * each.emitted.words
        };
        self.tessellation.as_ref().map_or(0, of_patch) + self.geometry_step().map_or(0, of_geometry)
    }

    /// The words per item that come before the strips, before the records, and before the vertices.
    /// First are an item's start, its partial sum, and the guide with its extra entry.
    fn regions(&self) -> [u32; 3] {
        let strips = 3 + self.guide_entries();
        let records = strips + if self.strips { 2 } else { 0 };
        [strips, records, records + self.record_words()]
    }

    pub(super) fn bytes_per_primitive(&self) -> u32 {
        4 * self.regions()[2] * self.invocations()
    }

    /// The largest capacity at which the scratch buffer's size and the final draw fit in 32 bits.
    pub(super) fn max_vertices(&self) -> u32 {
        let drawn = self.most_primitives()
            * self.invocations()
            * self.vertices_per_instance().map_or(self.output_corners(), |_| 1);
        let bytes =
            self.bytes_per_primitive() + 4 * self.vertex.words * self.vertices_per_primitive();
        let primitives = (u32::MAX / drawn).min((u32::MAX - 4 * HEADER_WORDS) / bytes);
        primitives.saturating_mul(self.vertices_per_primitive())
    }

    /// The constants that the library's WGSL refers to.
    pub(super) fn wgsl_constants(&self) -> String {
        let [strips, records, all] = self.regions();
        let geometry = self.geometry.as_ref();
        let numbers = [
            ("HEADER_WORDS", HEADER_WORDS),
            ("LANES", LANES),
            ("BLOCK_ITEMS", BLOCK_ITEMS),
            ("GROUPS_PER_ROW", Steps::WORKGROUPS_PER_ROW),
            ("INPUT_CORNERS", self.input_corners),
            ("OUTPUT_CORNERS", self.output_corners()),
            ("VERTICES_PER_PRIMITIVE", self.vertices_per_primitive()),
            ("VERTICES_PER_INSTANCE", self.vertices_per_instance().unwrap_or(0)),
            ("INVOCATIONS", self.invocations()),
            ("MOST_PRIMITIVES", self.most_primitives()),
            ("GUIDE_ENTRIES", self.guide_entries()),
            ("STRIPS_REGION", strips),
            ("RECORDS_REGION", records),
            ("WORDS_PER_ITEM", all),
            ("RECORD_WORDS", self.record_words()),
            ("VERTEX_WORDS", self.vertex.words),
            ("MOST_EMITTED", geometry.map_or(0, |each| each.modes.most_emitted)),
            ("MOST_EMITTED_PRIMITIVES", geometry.map_or(0, |each| each.modes.most_primitives())),
            ("EMITTED_WORDS", geometry.map_or(0, |each| each.emitted.words)),
        ];
        let flags = [("STRIPS", self.strips), ("TESSELLATES", self.tessellation.is_some())];
        let numbers = numbers.map(|(name, value)| format!("const {name} = {value}u;\n"));
        numbers.concat() + &flags.map(|(name, value)| format!("const {name} = {value};\n")).concat()
    }
}
