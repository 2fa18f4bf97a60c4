//! Emulates tessellation and geometry stages with compute stages and a vertex stage.
//!
//! ```text
//! vertex stage      compute, once for each vertex      outputs to the scratch buffer
//! strips            compute, three steps, for strips   where each input primitive is
//! control stage     compute, once for each point       a record and a count for each patch,
//!  or geometry      compute, once for each invocation  or for what was emitted
//! prefix sum        compute, three steps               each count's first primitive, and the draw
//! evaluation stage  vertex, drawn indirectly           finds its patch and coordinate by its index
//! ```
//!
//! No tessellated vertex is stored, so the memory depends on the draw alone, and not on the levels.

mod draw;
mod kernels;
mod library;
mod modes;
mod record;
mod shape;
mod source;
pub(crate) mod state;
pub(crate) mod tessellator;

pub(crate) use self::{
    kernels::VertexKernel,
    library::{INDICES, SCRATCH},
    source::{Source, Sources},
};
use self::{
    library::{BLOCK_ITEMS, LANES, Part},
    record::{End, Record},
    shape::{HEADER_WORDS, Shape},
};
use crate::{
    Result, Shader, Stage, State, ir,
    reflection::{Dispatch, Per, Steps},
    stage::Leaf,
};

/// What takes the place of a pipeline's tessellation and geometry stages.
pub(crate) struct Emulation<'a> {
    /// For the pipeline's own vertex stage, which is the first step.
    pub(crate) vertex_kernel: VertexKernel,
    /// The other compute stages and then the final vertex stage, each with the shader that its
    /// spans point into.
    pub(crate) stages: Vec<(Stage, &'a Shader)>,
    /// Their bindings are still [`SCRATCH`] and [`INDICES`].
    pub(crate) steps: Steps,
}

/// Generates the stages, unless there are no `sources`.
pub(crate) fn emulate<'a>(
    vertex: &mut Stage,
    sources: &Sources<'a>,
    mut fragment: Option<(&mut Stage, &Shader)>,
    state: &State,
) -> Result<Option<Emulation<'a>>> {
    let evaluation = sources.tessellation.as_ref().map(|[_, evaluation]| evaluation);
    let Some(last) = sources.geometry.as_ref().or(evaluation) else { return Ok(None) };
    let read =
        fragment.as_ref().map(|(stage, _)| stage.interface().inputs.clone()).unwrap_or_default();
    if let Some((stage, shader)) = &fragment {
        let varyings =
            read.iter().filter(|leaf| leaf.location().is_some() && leaf.ty.length.is_none());
        let reader = End { stage: &describe(stage), leaves: varyings.collect() };
        Record::between(&last.vertex_outputs(), &reader).map_err(|error| shader.locate(error))?;
    }
    let is_drawn = |leaf: &Leaf| {
        leaf.location().is_none() || read.iter().any(|each| each.port() == leaf.port())
    };
    let writer =
        End { stage: &describe(vertex), leaves: vertex.interface().outputs.iter().collect() };
    let shape = Shape::of(&writer, sources, state, is_drawn)?;

    let vertex_kernel = VertexKernel::new(vertex, &shape)?;
    let mut dispatches = vec![Dispatch { per: Per::Vertex, work: 1, work_per_workgroup: LANES }];
    let mut stages = Vec::new();
    let mut add = |stage, shader, per, work, work_per_workgroup| {
        dispatches.push(Dispatch { per, work, work_per_workgroup });
        stages.push((stage, shader));
    };
    let shared = |function, part| kernels::library_step(function, &shape, part);
    let blocks = LANES * BLOCK_ITEMS;
    if shape.strips {
        add(shared("find_restarts", Part::Strips)?, last.shader, Per::Vertex, 1, blocks);
        add(shared("join_strips", Part::Strips)?, last.shader, Per::Draw, 1, 1);
        add(shared("list_strip_primitives", Part::Strips)?, last.shader, Per::Vertex, 1, blocks);
    }
    let items = shape.invocations();
    if let (Some([control, _]), Some(tessellation)) = (&sources.tessellation, &shape.tessellation) {
        let (stage, lanes) = (
            kernels::control(control, &shape, tessellation)?,
            kernels::control_lanes(control, tessellation),
        );
        add(stage, control.shader, Per::Primitive, tessellation.output_points, lanes);
    } else if let Some(geometry) = &shape.geometry {
        add(kernels::geometry(last, &shape, geometry)?, last.shader, Per::Primitive, items, LANES);
    }
    add(shared("sum_blocks", Part::PrefixSum)?, last.shader, Per::Primitive, items, blocks);
    add(shared("place_blocks", Part::PrefixSum)?, last.shader, Per::Draw, 1, 1);
    add(shared("place_items", Part::PrefixSum)?, last.shader, Per::Primitive, items, LANES);

    let written = last.vertex_outputs().leaves;
    let primitive_id =
        fragment.as_mut().and_then(|(stage, _)| draw::carry_primitive_id(stage, &written));
    stages.push((draw::vertex_stage(sources, last, &shape, primitive_id)?, last.shader));

    let steps = Steps {
        group: SCRATCH.group,
        scratch_binding: SCRATCH.binding,
        index_binding: INDICES.binding,
        vertices_per_primitive: shape.vertices_per_primitive(),
        fixed_bytes: 4 * HEADER_WORDS,
        bytes_per_vertex: 4 * shape.vertex.words,
        bytes_per_primitive: shape.bytes_per_primitive(),
        max_capacity: shape.max_vertices(),
        dispatches,
        topology: shape.output_topology(),
    };
    Ok(Some(Emulation { vertex_kernel, stages, steps }))
}

fn describe(stage: &Stage) -> String {
    format!("the {} stage `{}`", ir::stage_name(stage.kind()), stage.name())
}
