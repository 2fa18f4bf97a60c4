//! The compute stages that run before the draw.

use naga::{AddressSpace, BuiltIn, Module, Scalar, ShaderStage, Statement, TypeInner};

use super::{
    Source,
    library::{LANES, Library, Part},
    record::Record,
    shape::{Geometry, LEVEL_WORDS, Shape, Tessellation},
    source::Invocation,
};
use crate::{
    Error, ErrorKind, Result, Stage,
    ir::{Builder, Value, walk},
    stage::{Leaf, Port, Wrapper},
};

/// A vertex stage that is to run as a compute stage, once its vertices are pulled.
#[derive(Clone, Debug)]
pub(crate) struct VertexKernel {
    library: Library,
    record: Record,
}

impl VertexKernel {
    pub(super) fn new(vertex: &mut Stage, shape: &Shape) -> Result<Self> {
        let library = Library::link(vertex.module_mut(), shape, Part::Vertices)?;
        Ok(Self { library, record: shape.vertex.clone() })
    }

    /// Turns the stage into a compute stage.
    ///
    /// ```wgsl
    /// @vertex fn vs(@builtin(vertex_index) i: u32) -> Out                    // before
    ///
    /// @compute fn vs_vertices(..) {                                          // after
    ///     if !has_vertex(vertex) { return; }
    ///     scratch[vertex_address(vertex)] = vs_inner(vertex_index(vertex));  // word by word
    /// }
    /// ```
    pub(crate) fn convert(&self, stage: &mut Stage) -> Result<()> {
        let Self { library, record } = self;
        let inputs =
            stage.interface().inputs.iter().map(|leaf| Ok((leaf.port(), source_of(leaf)?)));
        let inputs: Vec<_> = inputs.collect::<Result<_>>()?;
        let outputs: Vec<_> = stage.interface().outputs.iter().map(Leaf::port).collect();
        stage.edit(|b, wrapper| {
            let vertex = library.call(b, "invocation_number", &group_and_lane(b, wrapper));
            return_unless(b, library.call(b, "has_vertex", &[vertex]));
            for (port, source) in inputs {
                let value = match source {
                    VertexInput::PerVertex(function) => library.call(b, function, &[vertex]),
                    VertexInput::PerDraw(function) => library.call(b, function, &[]),
                    VertexInput::Zero => b.value(0_u32),
                };
                wrapper.supply(port, value);
            }
            let results = wrapper.run_shader(b);
            record.store(b, library, library.call(b, "vertex_address", &[vertex]), |port| {
                results.get(port)
            });
            outputs.into_iter().for_each(|port| _ = results.remove(port));
        });
        let entry_point = &mut stage.module_mut().entry_points[0];
        entry_point.name += "_vertices";
        (entry_point.stage, entry_point.workgroup_size) = (ShaderStage::Compute, [LANES, 1, 1]);
        Ok(())
    }
}

/// Which function of the library gives an input of the vertex stage.
enum VertexInput {
    PerVertex(&'static str),
    PerDraw(&'static str),
    Zero,
}

fn source_of(input: &Leaf) -> Result<VertexInput> {
    let (kind, problem, note) = match input.port() {
        Port::BuiltIn(BuiltIn::VertexIndex) => return Ok(VertexInput::PerVertex("vertex_index")),
        Port::BuiltIn(BuiltIn::InstanceIndex) => {
            return Ok(VertexInput::PerVertex("instance_index"));
        }
        Port::BuiltIn(BuiltIn::BaseVertex) => return Ok(VertexInput::PerDraw("base_vertex")),
        Port::BuiltIn(BuiltIn::BaseInstance) => return Ok(VertexInput::PerDraw("first_instance")),
        // Each draw is one of its own.
        Port::BuiltIn(BuiltIn::DrawIndex) => return Ok(VertexInput::Zero),
        Port::Location { .. } => (
            ErrorKind::VertexLayout,
            "has no vertex buffer",
            "before tessellation or a geometry stage, vertices are pulled, so give the pipeline their layouts",
        ),
        _ => (
            ErrorKind::Unsupported,
            "is not supported before tessellation or a geometry stage",
            "the vertex stage runs in a compute pass there",
        ),
    };
    Err(Error::new(kind, format!("`{}` {problem}", input.port()))
        .label(input.place(), "read here")
        .note(note))
}

/// A step that only calls the library's `function`.
pub(super) fn library_step(function: &str, shape: &Shape, part: Part) -> Result<Stage> {
    let mut module = Module::default();
    let library = Library::link(&mut module, shape, part)?;
    Ok(kernel(module, function.to_owned(), LANES, |b, wrapper| {
        library.run(b, function, &group_and_lane(b, wrapper));
    }))
}

/// The invocations in a workgroup of the control stage. Patches share one, unless the stage relies
/// on having it to itself.
pub(super) fn control_lanes(control: &Source<'_>, tessellation: &Tessellation) -> u32 {
    if needs_own_workgroup(&control.stage.module) { tessellation.output_points } else { LANES }
}

fn needs_own_workgroup(module: &Module) -> bool {
    let is_barrier = |_: &naga::Function, statement: &Statement| {
        matches!(statement, Statement::ControlBarrier(_) | Statement::MemoryBarrier(_))
    };
    module.global_variables.iter().any(|(_, global)| global.space == AddressSpace::WorkGroup)
        || walk::find_statement(module, is_barrier).is_some()
}

/// Runs the control stage once for each control point that it gives, and fills the patch's record.
pub(super) fn control(
    control: &Source<'_>,
    shape: &Shape,
    tessellation: &Tessellation,
) -> Result<Stage> {
    let mut module = control.stage.module.clone();
    let library = &Library::link(&mut module, shape, Part::Control)?;
    let Tessellation { output_points, patch, point, .. } = tessellation;
    let name = format!("{}_control", control.stage.name);
    Ok(kernel(module, name, control_lanes(control, tessellation), |b, wrapper| {
        let [group, lane] = group_and_lane(b, wrapper);
        let (item, id, items) = if needs_own_workgroup(&control.stage.module) {
            (
                library.call(b, "group_number", &[group]),
                lane,
                library.call(b, "uniform_item_count", &[lane]),
            )
        } else {
            let (item, id) =
                split(b, library.call(b, "invocation_number", &[group, lane]), *output_points);
            (item, id, library.call(b, "item_count", &[]))
        };
        return_unless(b, b.less(item, items));
        let results = call_on_input(b, library, control, shape, item, id);

        let record = library.call(b, "record_address", &[item]);
        let own = b.add(record, b.add(LEVEL_WORDS + patch.words, b.multiply(id, point.words)));
        point.store(b, library, own, |port| results.vertex(b, port));
        b.if_then(b.equal(id, 0_u32), || {
            let [outer, inner] = results.levels(b);
            library.run(b, "store_levels", &[item, outer, inner]);
            let written = (0..4)
                .map(|edge| b.field(outer, edge))
                .chain((0..2).map(|axis| b.field(inner, axis)));
            for (word, level) in (LEVEL_WORDS / 2..).zip(written) {
                b.store(
                    library.word(b, record, word),
                    b.bitcast(level, TypeInner::Scalar(Scalar::U32)),
                );
            }
            patch.store(b, library, b.add(record, LEVEL_WORDS), |port| results.patch(b, port));
        });
    }))
}

/// Runs the geometry stage once for each invocation of each primitive, and stores what it emits.
pub(super) fn geometry(source: &Source<'_>, shape: &Shape, geometry: &Geometry) -> Result<Stage> {
    let mut module = source.stage.module.clone();
    let library = &Library::link(&mut module, shape, Part::Geometry)?;
    let Geometry { modes, emitted } = geometry;
    Ok(kernel(module, format!("{}_geometry", source.stage.name), LANES, |b, wrapper| {
        let item = library.call(b, "invocation_number", &group_and_lane(b, wrapper));
        return_unless(b, b.less(item, library.call(b, "item_count", &[])));
        let results =
            call_on_input(b, library, source, shape, item, split(b, item, modes.invocations).1);

        let [count, ends] = results.strips(b, modes.most_emitted);
        library.run(b, "store_places", &[item, count, ends]);
        let first = library.call(b, "emitted_address", &[item, b.value(0_u32)]);
        let arrays: Vec<_> =
            emitted.leaves().map(|leaf| (leaf.port(), results.vertex(b, leaf.port()))).collect();
        // A constant bound lets the driver unroll the loop, and keep the arrays in registers.
        count_up(b, modes.most_emitted, |vertex| {
            b.if_then(b.less(vertex, count), || {
                let output = |port| {
                    Some(b.element(arrays.iter().find(|(each, _)| *each == port)?.1?, vertex))
                };
                emitted.store(b, library, b.add(first, b.multiply(vertex, emitted.words)), output);
            });
        });
    }))
}

/// Calls a stage on the outputs of the vertex stage for the input primitive of `item`.
fn call_on_input<'a>(
    b: &Builder<'_>,
    library: &Library,
    source: &'a Source<'_>,
    shape: &Shape,
    item: Value,
    invocation_id: Value,
) -> super::source::Results<'a> {
    let address = |corner: u32| library.call(b, "input_address", &[item, b.value(corner)]);
    let addresses: Vec<_> = (0..shape.input_corners).map(address).collect();
    let vertex =
        |corner: u32, leaf: &Leaf| shape.vertex.load(b, library, addresses[corner as usize], leaf);
    let invocation = Invocation {
        primitive_id: Some(library.call(b, "primitive_id", &[item])),
        invocation_id: Some(invocation_id),
        ..Invocation::default()
    };
    source.call(b, source.stage.function, invocation, (shape.input_corners, vertex), |_| None)
}

fn kernel(
    module: Module,
    name: String,
    lanes: u32,
    write: impl FnOnce(&Builder<'_>, &mut Wrapper),
) -> Stage {
    let mut stage = Stage::empty(module, name, ShaderStage::Compute);
    stage.module_mut().entry_points[0].workgroup_size = [lanes, 1, 1];
    stage.edit(write);
    stage.generate();
    stage
}

fn group_and_lane(b: &Builder<'_>, wrapper: &mut Wrapper) -> [Value; 2] {
    [BuiltIn::WorkGroupId, BuiltIn::LocalInvocationIndex].map(|builtin| wrapper.builtin(b, builtin))
}

fn return_unless(b: &Builder<'_>, condition: Value) {
    b.if_then(b.not(condition), || b.push(Statement::Return { value: None }));
}

/// The quotient and the remainder.
pub(super) fn split(b: &Builder<'_>, value: Value, divisor: u32) -> (Value, Value) {
    (b.divide_by_constant(value, divisor), b.binary(naga::BinaryOperator::Modulo, value, divisor))
}

/// `for (var i = 0u; i < end; i++) { body(i) }`
fn count_up(b: &Builder<'_>, end: u32, body: impl FnOnce(Value)) {
    let counter = b.local("i", b.ty(TypeInner::Scalar(Scalar::U32)));
    let body = b.block(|| {
        let index = b.load(counter);
        b.if_else(b.less(index, end), || (), || b.push(Statement::Break));
        body(index);
    });
    let continuing = b.block(|| b.store(counter, b.add(b.load(counter), 1_u32)));
    b.push(Statement::Loop { body, continuing, break_if: None });
}
