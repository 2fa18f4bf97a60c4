//! What the readers of tessellation and geometry stages share: writing the flat function, and
//! giving it a module of its own.

use std::num::NonZeroU32;

use naga::{
    AddressSpace, EntryPoint, Expression, Function, FunctionArgument, FunctionResult, Handle,
    Module, SampleLevel, Scalar, ShaderStage, Span, Statement, Type, VectorSize,
};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, Builder, Value, types, walk},
    passes::overrides::{Values, resolve_overrides},
    stage::{
        LeafType,
        primitive::{
            ExecutionModes, PrimitiveInput, PrimitiveKind, PrimitiveOutput, PrimitiveStage,
        },
    },
};

pub(super) const INDEX: LeafType = LeafType::scalar(Scalar::U32);
pub(super) const OUTER_LEVELS: LeafType = LeafType::vector(Scalar::F32, VectorSize::Quad);
pub(super) const INNER_LEVELS: LeafType = LeafType::vector(Scalar::F32, VectorSize::Bi);
const TESS_COORD: LeafType = LeafType::vector(Scalar::F32, VectorSize::Tri);

/// The parameters and the result of a flat function, while it is written.
pub(super) struct Signature {
    /// The length of the per-vertex inputs.
    vertices: NonZeroU32,
    /// The length of a geometry stage's outputs.
    emitted: NonZeroU32,
    inputs: Vec<(PrimitiveInput, Value)>,
    outputs: Vec<(PrimitiveOutput, Value)>,
}

impl Signature {
    pub(super) fn new(vertices: u32, emitted: u32) -> Self {
        let [vertices, emitted] =
            [vertices, emitted].map(|length| NonZeroU32::new(length).unwrap_or(NonZeroU32::MIN));
        Self { vertices, emitted, inputs: Vec::new(), outputs: Vec::new() }
    }

    /// The value of `input`, which becomes a parameter if it is not one yet.
    pub(super) fn input(&mut self, b: &Builder<'_>, input: PrimitiveInput) -> Value {
        if let Some(&(_, value)) = self.inputs.iter().find(|(other, _)| *other == input) {
            return value;
        }
        let (name, element) = describe_input(&input);
        let length = matches!(input, PrimitiveInput::Vertices(_)).then_some(self.vertices);
        let ty = intern(b, element, length);
        let value = b.argument(FunctionArgument { name: Some(name.to_owned()), ty, binding: None });
        self.inputs.push((input, value));
        value
    }

    /// Adds a member to the result.
    pub(super) fn output(&mut self, output: PrimitiveOutput, value: Value) {
        self.outputs.push((output, value));
    }

    /// The name and type of the result's member for `output`.
    pub(super) fn member(
        &self,
        b: &Builder<'_>,
        output: &PrimitiveOutput,
    ) -> (String, Handle<Type>) {
        let (name, element, length) = match output {
            PrimitiveOutput::Vertex(leaf) | PrimitiveOutput::Patch(leaf) => {
                (leaf.name.as_str(), leaf.ty, None)
            }
            PrimitiveOutput::OuterLevels => ("outer", OUTER_LEVELS, None),
            PrimitiveOutput::InnerLevels => ("inner", INNER_LEVELS, None),
            PrimitiveOutput::Emitted(leaf) => (leaf.name.as_str(), leaf.ty, Some(self.emitted)),
            PrimitiveOutput::EmittedCount => ("count", INDEX, None),
            PrimitiveOutput::StripEnds => {
                ("ends", LeafType::scalar(Scalar::BOOL), Some(self.emitted))
            }
        };
        (name.to_owned(), intern(b, element, length))
    }

    /// Returns the outputs from the function of `b`, and adds that to the module.
    pub(super) fn finish(mut self, b: Builder<'_>, name: &str) -> Flat {
        if self.outputs.is_empty() {
            // A struct needs a member.
            let position =
                crate::stage::Leaf::builtin(naga::BuiltIn::Position { invariant: false });
            let zero = b.zero(intern(&b, position.ty, None));
            self.output(PrimitiveOutput::Vertex(position), zero);
        }
        let (outputs, values): (Vec<_>, Vec<_>) = self.outputs.iter().cloned().unzip();
        let members = outputs.iter().map(|output| self.member(&b, output));
        let members: Vec<_> = members.map(|(name, ty)| (name, ty, None)).collect();
        let ty = b.with_module(|module| {
            types::structure(module, format!("{name}_outputs"), members, Span::UNDEFINED)
        });
        b.push(Statement::Return { value: Some(b.compose(ty, values)) });

        let (mut function, module) = b.finish_with_module();
        function.name = Some(format!("{name}_stage"));
        function.result = Some(FunctionResult { ty, binding: None });
        Flat {
            name: name.to_owned(),
            function: module.functions.append(function, Span::UNDEFINED),
            inputs: self.inputs.into_iter().map(|(input, _)| input).collect(),
            outputs,
        }
    }
}

/// A finished flat function.
pub(super) struct Flat {
    name: String,
    function: Handle<Function>,
    inputs: Vec<PrimitiveInput>,
    outputs: Vec<PrimitiveOutput>,
}

impl Flat {
    pub(super) fn into_stage(self, module: Module, modes: ExecutionModes) -> PrimitiveStage {
        let Self { name, function, inputs, outputs } = self;
        PrimitiveStage { name, module, function, inputs, outputs, modes }
    }
}

/// The name and type of `input`, or of one vertex's element of it.
pub(super) fn describe_input(input: &PrimitiveInput) -> (&str, LeafType) {
    match input {
        PrimitiveInput::Vertices(leaf) | PrimitiveInput::Patch(leaf) => (&leaf.name, leaf.ty),
        PrimitiveInput::OuterLevels => ("outer", OUTER_LEVELS),
        PrimitiveInput::InnerLevels => ("inner", INNER_LEVELS),
        PrimitiveInput::TessCoord => ("tess_coord", TESS_COORD),
        PrimitiveInput::PrimitiveId => ("primitive_id", INDEX),
        PrimitiveInput::InvocationId => ("invocation_id", INDEX),
        PrimitiveInput::PatchVertices => ("patch_vertices", INDEX),
    }
}

fn intern(b: &Builder<'_>, element: LeafType, length: Option<NonZeroU32>) -> Handle<Type> {
    b.with_module(|module| {
        let element = element.intern(module);
        length.map_or(element, |length| types::array(module, element, Some(length)))
    })
}

impl PrimitiveStage {
    /// Drops what the function does not reach, and turns its overrides into constants.
    pub(crate) fn isolate(mut self, kind: PrimitiveKind, overrides: &Values) -> Result<Self> {
        // Both steps start from an entry point, so one stands in for the caller.
        let caller = self.caller();
        let mut module = ir::extract(&self.module, &caller);
        check_operations(&module, kind, &self.name)?;
        resolve_overrides(&mut module, overrides)?;
        module.entry_points.clear();
        // A function comes after all that it calls.
        let function = module.functions.iter().next_back().map_or(self.function, |(last, _)| last);
        Ok(Self { module, function, ..self })
    }

    fn caller(&mut self) -> EntryPoint {
        let arguments = self.module.functions[self.function].arguments.clone();
        let b = Builder::new(&mut self.module, Function::default());
        b.call(self.function, arguments.iter().map(|argument| b.zero(argument.ty)).collect());
        stand_in(&self.name, ShaderStage::Compute, b.finish())
    }
}

/// An entry point for code that asks for one. It never joins a finished module.
pub(super) fn stand_in(name: &str, stage: ShaderStage, function: Function) -> EntryPoint {
    EntryPoint {
        name: name.to_owned(),
        stage,
        early_depth_test: None,
        workgroup_size: [1; 3],
        workgroup_size_overrides: None,
        function,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    }
}

/// Refuses what belongs to other stages. naga checks this only for entry points.
fn check_operations(module: &Module, kind: PrimitiveKind, name: &str) -> Result<()> {
    const FRAGMENT: &str = "only a fragment stage can";
    const GROUP: &str =
        "only the invocations of a compute or tessellation control stage work together";
    let refuse = |action: &str, span: Span, rule: &str| {
        Err(Error::new(ErrorKind::InvalidShader, format!("the {kind} stage `{name}` {action}"))
            .label(span, "here")
            .note(rule))
    };
    let is_alone = kind != PrimitiveKind::Control;
    for (handle, function) in module.functions.iter() {
        for (value, expression) in function.expressions.iter() {
            let span = function.expressions.get_span(value);
            match *expression {
                Expression::Derivative { .. } => {
                    return refuse("takes a derivative", span, FRAGMENT);
                }
                Expression::ImageSample {
                    level: SampleLevel::Auto | SampleLevel::Bias(_), ..
                } => {
                    let rule = format!("{FRAGMENT}; give the level, as with `textureSampleLevel`");
                    return refuse("samples a texture at an implicit level", span, &rule);
                }
                Expression::GlobalVariable(global)
                    if is_alone
                        && module.global_variables[global].space == AddressSpace::WorkGroup =>
                {
                    let span = module.global_variables.get_span(global);
                    return refuse("uses workgroup memory", span, GROUP);
                }
                _ => {}
            }
        }
        let span = module.functions.get_span(handle);
        for statement in walk::statements(&function.body) {
            match statement {
                Statement::Kill => return refuse("discards", span, FRAGMENT),
                Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) if is_alone => {
                    return refuse("has a barrier", span, GROUP);
                }
                _ => {}
            }
        }
    }
    Ok(())
}
