//! The vertex stage of the final draw, which has no inputs but its indices.

use naga::{
    AddressSpace, Binding, BuiltIn, Constant, Expression, Function, Handle, Interpolation, Module,
    Scalar, ShaderStage, Span, Statement, TypeInner,
};

use super::{
    Source, Sources,
    kernels::split,
    library::{Library, Part},
    shape::{LEVEL_WORDS, Shape, Tessellation},
    source::{Invocation, Results},
};
use crate::{
    Error, ErrorKind, Result, Stage,
    intrinsics::{Effects, Intrinsic},
    ir::{self, Builder, Global, Value, walk},
    stage::{Leaf, LeafType, Port, Wrapper},
};

const POSITION: BuiltIn = BuiltIn::Position { invariant: false };

/// The outputs of the last stage before the rasterizer, for one vertex.
type Vertex = Vec<(Leaf, Value)>;

/// Has `fragment` read its `primitive_index` from a varying, which this returns. The rasterizer
/// would count the primitives of the final draw.
pub(super) fn carry_primitive_id(fragment: &mut Stage, written: &[&Leaf]) -> Option<Leaf> {
    fragment.interface().input(BuiltIn::PrimitiveIndex)?;
    let leaves = || written.iter().copied().chain(&fragment.interface().inputs);
    let location =
        (0..).find(|location| !leaves().any(|leaf| leaf.locations().contains(location)))?;
    let binding = Binding::Location {
        location,
        interpolation: Some(Interpolation::Flat),
        sampling: None,
        blend_src: None,
        per_primitive: false,
    };
    let varying = Leaf {
        name: "primitive_id".to_owned(),
        ty: LeafType::scalar(Scalar::U32),
        binding,
        span: Span::UNDEFINED,
    };
    fragment.edit(|b, wrapper| {
        let id = wrapper.input(b, &varying);
        wrapper.supply(BuiltIn::PrimitiveIndex, id);
    });
    fragment.generate();
    Some(varying)
}

/// The stage. It gives the primitive's id in the varying `primitive_id`, if there is one.
pub(super) fn vertex_stage(
    sources: &Sources<'_>,
    last: &Source<'_>,
    shape: &Shape,
    primitive_id: Option<Leaf>,
) -> Result<Stage> {
    let tessellated = sources.tessellation.as_ref().zip(shape.tessellation.as_ref());
    let mut module = tessellated.map_or_else(Module::default, |_| last.stage.module.clone());
    let evaluator = tessellated.map(|([_, evaluation], tessellation)| match &sources.geometry {
        None => Ok(Evaluator {
            evaluation,
            tessellation,
            function: evaluation.stage.function,
            variables: Vec::new(),
        }),
        Some(geometry) => Evaluator::link(&mut module, evaluation, tessellation, geometry),
    });
    let evaluator = evaluator.transpose()?;
    let library = &Library::link(&mut module, shape, Part::Draw)?;

    let mut stage = Stage::empty(module, last.stage.name.clone(), ShaderStage::Vertex);
    stage.edit(|b, wrapper| {
        let index = wrapper.builtin(b, BuiltIn::VertexIndex);
        let vertex = match (&evaluator, &shape.geometry) {
            (Some(evaluator), None) => evaluator.drawn_vertex(b, library, index),
            (Some(evaluator), Some(geometry)) => {
                let primitive = wrapper.builtin(b, BuiltIn::InstanceIndex);
                evaluator.emitted_vertex(b, library, (last, geometry.modes), primitive, index)
            }
            (None, geometry) => {
                let address = library.call(b, "drawn_address", &[index]);
                let fields = geometry
                    .iter()
                    .flat_map(|each| each.emitted.leaves().map(|leaf| (&each.emitted, leaf)));
                fields
                    .map(|(record, leaf)| (leaf.clone(), record.load(b, library, address, leaf)))
                    .collect()
            }
        };
        set_outputs(b, wrapper, vertex, primitive_id);
    });
    stage.generate();
    Ok(stage)
}

fn set_outputs(b: &Builder<'_>, wrapper: &mut Wrapper, vertex: Vertex, primitive_id: Option<Leaf>) {
    let outputs = wrapper.run_shader(b);
    vertex.into_iter().for_each(|(leaf, value)| outputs.set(leaf, value));
    let id = outputs.remove(BuiltIn::PrimitiveIndex);
    if let Some(varying) = primitive_id {
        outputs.set(varying, id.unwrap_or_else(|| b.value(0_u32)));
    }
    if outputs.get(POSITION).is_none() {
        outputs.set(Leaf::builtin(POSITION), outside_the_view(b));
    }
}

fn outside_the_view(b: &Builder<'_>) -> Value {
    b.vector(Scalar::F32, [2.0, 2.0, 2.0, 1.0].map(|component| b.value(component)).to_vec())
}

/// Whether the code writes to a buffer or a texture.
fn has_writes(module: &Module) -> bool {
    let writes = |function: &Function, statement: &Statement| match *statement {
        Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
            ir::root_global(function, pointer).is_some_and(|global| {
                matches!(module.global_variables[global].space, AddressSpace::Storage { .. })
            })
        }
        Statement::ImageStore { .. } | Statement::ImageAtomic { .. } => true,
        _ => Intrinsic::called_by(module, statement)
            .is_some_and(|each| each.effects() == Effects::Writes),
    };
    walk::find_statement(module, writes).is_some()
}

/// The evaluation stage, in the module of the final vertex stage.
struct Evaluator<'a> {
    evaluation: &'a Source<'a>,
    tessellation: &'a Tessellation,
    function: Handle<Function>,
    /// Its private variables and their initial values, if it is called more than once.
    variables: Vec<(Global, Option<Handle<Constant>>)>,
}

impl<'a> Evaluator<'a> {
    /// Adds it to the module of the `geometry` stage.
    fn link(
        module: &mut Module,
        evaluation: &'a Source<'a>,
        tessellation: &'a Tessellation,
        geometry: &Source<'_>,
    ) -> Result<Self> {
        if has_writes(module) {
            let message = format!(
                "{} writes to memory, which is not supported behind tessellation",
                geometry.description
            );
            return Err(Error::new(ErrorKind::Unsupported, message)
                .note(
                    "there it runs once for each vertex that it emits, and would repeat its writes",
                )
                .note("write in the control stage or the fragment stage"));
        }
        let linked = ir::link(module, &evaluation.stage.module).map_err(|error| {
            geometry.shader.locate(error.note(format!(
                "{} and {} become one stage, so they must declare it alike",
                evaluation.description, geometry.description
            )))
        })?;
        let mut variables = Vec::new();
        for &variable in &linked.globals {
            let naga::GlobalVariable { space, ty, init, .. } = module.global_variables[variable];
            if space == AddressSpace::Private {
                let constant = |init| {
                    module.constants.append(Constant { name: None, ty, init }, Span::UNDEFINED)
                };
                variables.push((variable, init.map(constant)));
            }
        }
        let function = linked.functions[evaluation.stage.function.index()];
        Ok(Self { evaluation, tessellation, function, variables })
    }

    /// Calls it for one `corner` of the tessellated primitive `output`.
    fn evaluate(
        &self,
        b: &Builder<'_>,
        library: &Library,
        output: Value,
        corner: Value,
    ) -> Results<'a> {
        for &(variable, initial) in &self.variables {
            let zero = || b.zero(b.inspect(|module, _| module.global_variables[variable].ty));
            b.store(
                b.global(variable),
                initial.map_or_else(zero, |each| b.append(Expression::Constant(each))),
            );
        }
        let Tessellation { output_points, patch, point, .. } = self.tessellation;
        let item = b.field(output, 0);
        let record = library.call(b, "record_address", &[item]);
        let levels = |words: std::ops::Range<u32>| {
            let level = |word| {
                b.bitcast(
                    b.load(library.word(b, record, LEVEL_WORDS / 2 + word)),
                    TypeInner::Scalar(Scalar::F32),
                )
            };
            Some(b.vector(Scalar::F32, words.map(level).collect()))
        };
        let invocation = Invocation {
            primitive_id: Some(library.call(b, "primitive_id", &[item])),
            tess_coord: Some(library.call(b, "tess_coord", &[output, corner])),
            outer_levels: levels(0..4),
            inner_levels: levels(4..6),
            invocation_id: None,
        };
        let vertex = |index: u32, leaf: &Leaf| {
            point.load(
                b,
                library,
                b.add(record, LEVEL_WORDS + patch.words + index * point.words),
                leaf,
            )
        };
        let per_patch =
            |leaf: &Leaf| Some(patch.load(b, library, b.add(record, LEVEL_WORDS), leaf));
        self.evaluation.call(b, self.function, invocation, (*output_points, vertex), per_patch)
    }

    /// Vertex `index` of all tessellated primitives.
    fn drawn_vertex(&self, b: &Builder<'_>, library: &Library, index: Value) -> Vertex {
        let (primitive, corner) = split(b, index, self.tessellation.modes.corners());
        let output = library.call(b, "find_output", &[primitive]);
        let results = self.evaluate(b, library, output, corner);
        let id = library.call(b, "primitive_id", &[b.field(output, 0)]);
        let leaves = self.evaluation.vertex_outputs().leaves.into_iter();
        let outputs =
            leaves.filter_map(|leaf| Some((leaf.clone(), results.vertex(b, leaf.port())?)));
        outputs.chain([(Leaf::builtin(BuiltIn::PrimitiveIndex), id)]).collect()
    }

    /// Vertex `index` of all that the geometry stage may emit for one tessellated `primitive`.
    ///
    /// Storing what it emits would take memory in proportion to the levels, which the host does not
    /// know. So each vertex runs both stages again, and one that is not emitted is clipped.
    fn emitted_vertex(
        &self,
        b: &Builder<'_>,
        library: &Library,
        (geometry, modes): (&Source<'_>, super::modes::GeometryModes),
        primitive: Value,
        index: Value,
    ) -> Vertex {
        let output = library.call(b, "find_output", &[primitive]);
        let corners: Vec<_> = (0..modes.input_corners)
            .map(|corner| self.evaluate(b, library, output, b.value(corner)))
            .collect();
        let written = self.evaluation.vertex_outputs().leaves;
        let input = |corner: u32, leaf: &Leaf| {
            let ty = written.iter().find(|each| each.port() == leaf.port()).map(|each| each.ty);
            super::record::convert(
                b,
                ty.zip(corners[corner as usize].vertex(b, leaf.port())),
                leaf.ty,
            )
        };
        let (slot, corner) = split(b, index, modes.output_corners);
        let (invocation_id, nth) = split(b, slot, modes.most_primitives());
        let invocation = Invocation {
            primitive_id: Some(library.call(b, "tessellated_primitive_id", &[output])),
            invocation_id: Some(invocation_id),
            ..Invocation::default()
        };
        let results = geometry.call(
            b,
            geometry.stage.function,
            invocation,
            (modes.input_corners, input),
            |_| None,
        );

        let [count, ends] = results.strips(b, modes.most_emitted);
        let place = library.call(b, "nth_place", &[count, ends, nth]);
        let is_emitted = b.not_equal(place, u32::MAX);
        let vertex =
            b.min(library.call(b, "emitted_corner", &[place, corner]), modes.most_emitted - 1);
        let outputs = geometry.vertex_outputs().leaves.into_iter().filter_map(|leaf| {
            let value = b.element(results.vertex(b, leaf.port())?, vertex);
            let is_position = leaf.port() == Port::from(POSITION);
            Some((
                leaf.clone(),
                if is_position { b.select(is_emitted, value, outside_the_view(b)) } else { value },
            ))
        });
        outputs.collect()
    }
}
