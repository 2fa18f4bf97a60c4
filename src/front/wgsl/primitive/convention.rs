//! Checks a function's parameters and result, which say what they are by their names.

use naga::{
    ArraySize, BuiltIn, Expression, Function, FunctionArgument, Handle, Module, Scalar,
    ShaderStage, Span, Type, TypeInner,
};

use super::{Parameter, Returned, StageFunction, Varyings, VaryingsArray};
use crate::{
    Error, ErrorKind, Place, Result,
    front::primitive::{INDEX, INNER_LEVELS, OUTER_LEVELS, describe_input, stand_in},
    ir::{self, types},
    limits::MAX_DISTANCES,
    limits::{MAX_EMITTED_VERTICES, MAX_PATCH_POINTS},
    stage::{
        ExtraBuiltIn, Interface, Leaf, LeafType, Port,
        primitive::{
            PrimitiveInput as Input,
            PrimitiveKind::{self, Control, Evaluation, Geometry},
            PrimitiveOutput as Output,
        },
    },
};

const VARYINGS: &str = "a struct whose members have `@location` or `@builtin`";

impl<'a> StageFunction<'a> {
    /// The function `name` of `module`, if it can be a stage of this `kind`.
    pub(crate) fn find(module: &'a Module, kind: PrimitiveKind, name: &str) -> Result<Self> {
        let found = module.functions.iter().find_map(|(handle, function)| {
            Some((handle, function, function.name.as_deref().filter(|&own| own == name)?))
        });
        let (handle, function, name) = found.ok_or_else(|| not_found(module, kind, name))?;
        let checker = Checker { module, kind, name, span: module.functions.get_span(handle) };

        let parameters = (0..).zip(&function.arguments).map(|(index, argument)| {
            let own = Expression::FunctionArgument(index);
            let value = function.expressions.fetch_if(|expression| *expression == own);
            let span = value.map_or(checker.span, |value| function.expressions.get_span(value));
            let name = argument.name.as_deref().unwrap_or_default();
            checker.parameter(&Declaration { name, ty: argument.ty, place: span.into() })
        });
        let parameters: Vec<_> = parameters.collect::<Result<_>>()?;
        if kind == Geometry && !parameters.iter().any(|it| matches!(it, Parameter::Vertices(_))) {
            let error = checker.error("it has no parameter `vertices`", checker.span);
            return Err(error.note(parameter_rule(kind)));
        }
        let results = checker.results(function)?;
        Ok(Self { name, module, kind, function: handle, parameters, results })
    }
}

fn not_found(module: &Module, kind: PrimitiveKind, name: &str) -> Error {
    let message = match module.entry_points.iter().find(|entry| entry.name == name) {
        Some(entry) => format!("`{name}` is a {} entry point", ir::stage_name(entry.stage)),
        None => format!("the shader has no function called `{name}`"),
    };
    Error::new(ErrorKind::EntryPoint, message)
        .note(format!("a {kind} stage is an ordinary function, without a stage attribute"))
}

fn parameter_rule(kind: PrimitiveKind) -> String {
    let parameters = match kind {
        Control => {
            "`points: array<V, N>`, `invocation_id: u32`, `primitive_id: u32` and \
                    `patch_vertices: u32`"
        }
        Evaluation => {
            "`points: array<V, N>`, `tess_coord: vec3f`, `per_patch: V`, `outer: vec4f`, \
                       `inner: vec2f`, `primitive_id: u32` and `patch_vertices: u32`"
        }
        Geometry => {
            "`vertices: array<V, N>` (required), `invocation_id: u32` and `primitive_id: u32`"
        }
    };
    format!("a {kind} stage can take {parameters}, where `V` is {VARYINGS}")
}

fn result_rule(kind: PrimitiveKind) -> String {
    let result = match kind {
        Control => {
            "a struct of `outer: vec4f` (required), `inner: vec2f`, `point: V` and \
                    `per_patch: V`"
        }
        Evaluation => "a `V`",
        Geometry => {
            "a struct of `vertices: array<V, N>` (required), `count: u32`, \
                     `ends: array<bool, N>`, `layer: u32` and `viewport_index: u32`"
        }
    };
    format!("a {kind} stage returns {result}, where `V` is {VARYINGS}")
}

/// A parameter, a result, or a member of a result.
struct Declaration<'a> {
    name: &'a str,
    ty: Handle<Type>,
    place: Place,
}

/// Which builtins a struct of varyings may hold.
#[derive(Clone, Copy, PartialEq)]
enum Builtins {
    None,
    OfVertex,
    OfEmittedVertex,
}

struct Checker<'a> {
    module: &'a Module,
    kind: PrimitiveKind,
    /// The function's name and span.
    name: &'a str,
    span: Span,
}

impl Checker<'_> {
    fn error(&self, reason: &str, place: impl Into<Place>) -> Error {
        let message = format!("`{}` cannot be a {} stage: {reason}", self.name, self.kind);
        Error::new(ErrorKind::Interface, message).label(place, "declared here")
    }

    fn wrong_type(&self, declared: &Declaration<'_>, wanted: &str) -> Error {
        self.error(&format!("`{}` must be {wanted}", declared.name), declared.place.clone())
    }

    fn parameter(&self, declared: &Declaration<'_>) -> Result<Parameter> {
        let input = match (declared.name, self.kind) {
            ("points", Control | Evaluation) => {
                let points = self.array(declared, Builtins::OfVertex, MAX_PATCH_POINTS)?;
                return Ok(Parameter::Vertices(points));
            }
            ("vertices", Geometry) => {
                let vertices = self.array(declared, Builtins::OfVertex, u32::MAX)?;
                if !matches!(vertices.length, 1..=4 | 6) {
                    let wanted = "an array of 1, 2 or 3 vertices, or with adjacency of 4 or 6";
                    return Err(self.wrong_type(declared, wanted));
                }
                return Ok(Parameter::Vertices(vertices));
            }
            ("per_patch", Evaluation) => {
                return self.varyings(declared, Builtins::None).map(Parameter::Patch);
            }
            ("tess_coord", Evaluation) => Input::TessCoord,
            ("outer", Evaluation) => Input::OuterLevels,
            ("inner", Evaluation) => Input::InnerLevels,
            ("primitive_id", _) => Input::PrimitiveId,
            ("invocation_id", Control | Geometry) => Input::InvocationId,
            ("patch_vertices", Control | Evaluation) => Input::PatchVertices,
            (name, kind) => {
                let reason = format!("nothing supplies the parameter `{name}`");
                return Err(self.error(&reason, declared.place.clone()).note(parameter_rule(kind)));
            }
        };
        self.expect(declared, describe_input(&input).1)?;
        Ok(Parameter::Plain(input))
    }

    fn results(&self, function: &Function) -> Result<Vec<Returned>> {
        let misfit = |reason: &str| self.error(reason, self.span).note(result_rule(self.kind));
        let ty = function.result.as_ref().map(|result| result.ty);
        let members = |ty: Handle<Type>| types::members(&self.module.types[ty].inner);
        let ty = ty.filter(|&ty| !members(ty).is_empty());
        let ty = ty.ok_or_else(|| misfit("it does not return a struct"))?;
        let required = match self.kind {
            Control => "outer",
            Geometry => "vertices",
            Evaluation => {
                let declared = Declaration { name: "result", ty, place: self.span.into() };
                return Ok(vec![Returned::Vertex(self.varyings(&declared, Builtins::OfVertex)?)]);
            }
        };

        let declarations: Vec<_> = (members(ty).iter())
            .map(|member| Declaration {
                name: member.name.as_deref().unwrap_or_default(),
                ty: member.ty,
                place: Place::member(self.module.types.get_span(ty), member.name.clone()),
            })
            .collect();
        let required = (declarations.iter().find(|each| each.name == required))
            .ok_or_else(|| misfit(&format!("its result has no member `{required}`")))?;
        let emitted = match self.kind {
            Geometry => self.emitted(required)?.length,
            Control | Evaluation => 0,
        };
        declarations.iter().map(|declared| self.member(declared, emitted)).collect()
    }

    fn emitted(&self, declared: &Declaration<'_>) -> Result<VaryingsArray> {
        self.array(declared, Builtins::OfEmittedVertex, MAX_EMITTED_VERTICES)
    }

    fn member(&self, declared: &Declaration<'_>, emitted: u32) -> Result<Returned> {
        let plain = |output, ty| self.expect(declared, ty).map(|()| Returned::Plain(output));
        let alike = |builtin| {
            let leaf = Leaf { span: declared.place.span(), ..Leaf::extra(builtin) };
            self.expect(declared, INDEX).map(|()| Returned::EmittedAlike(leaf))
        };
        match (declared.name, self.kind) {
            ("point", Control) => self.varyings(declared, Builtins::OfVertex).map(Returned::Vertex),
            ("per_patch", Control) => self.varyings(declared, Builtins::None).map(Returned::Patch),
            ("outer", Control) => plain(Output::OuterLevels, OUTER_LEVELS),
            ("inner", Control) => plain(Output::InnerLevels, INNER_LEVELS),
            ("vertices", Geometry) => self.emitted(declared).map(Returned::Emitted),
            ("count", Geometry) => plain(Output::EmittedCount, INDEX),
            ("ends", Geometry) => {
                let length = emitted.try_into().ok();
                plain(Output::StripEnds, LeafType { length, ..LeafType::scalar(Scalar::BOOL) })
            }
            ("layer", Geometry) => alike(ExtraBuiltIn::Layer),
            ("viewport_index", Geometry) => alike(ExtraBuiltIn::ViewportIndex),
            (name, kind) => {
                let reason = format!("nothing takes the member `{name}` of its result");
                Err(self.error(&reason, declared.place.clone()).note(result_rule(kind)))
            }
        }
    }

    fn expect(&self, declared: &Declaration<'_>, wanted: LeafType) -> Result<()> {
        let (element, length) = match self.module.types[declared.ty].inner {
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                (base, Some(length))
            }
            _ => (declared.ty, None),
        };
        let shape = self.module.types[element].inner.vector_size_and_scalar();
        if shape == Some((wanted.size, wanted.scalar)) && length == wanted.length {
            return Ok(());
        }
        Err(self.wrong_type(declared, &format!("of the type `{wanted}`")))
    }

    fn array(
        &self,
        declared: &Declaration<'_>,
        builtins: Builtins,
        max_length: u32,
    ) -> Result<VaryingsArray> {
        let types = &self.module.types;
        match types[declared.ty].inner {
            TypeInner::Array { size: ArraySize::Constant(length), .. }
                if length.get() > max_length =>
            {
                Err(self.wrong_type(declared, &format!("at most {max_length} long")))
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), .. }
                if matches!(types[base].inner, TypeInner::Struct { .. }) =>
            {
                let element = Declaration { ty: base, place: declared.place.clone(), ..*declared };
                let element = self.varyings(&element, builtins)?;
                Ok(VaryingsArray { ty: declared.ty, element, length: length.get() })
            }
            _ => {
                Err(self
                    .wrong_type(declared, &format!("an `array<V, N>`, where `V` is {VARYINGS}")))
            }
        }
    }

    fn varyings(&self, declared: &Declaration<'_>, builtins: Builtins) -> Result<Varyings> {
        let ty = declared.ty;
        if types::members(&self.module.types[ty].inner).is_empty() {
            return Err(self.wrong_type(declared, VARYINGS));
        }
        // The leaves are those that a fragment stage would see, with the default interpolation.
        let arguments = vec![FunctionArgument { name: None, ty, binding: None }];
        let reader = stand_in(
            self.name,
            ShaderStage::Fragment,
            Function { arguments, ..Function::default() },
        );
        let leaves = Interface::of(self.module, &reader)?.inputs;
        leaves.iter().try_for_each(|leaf| self.check_leaf(leaf, builtins))?;
        Ok(Varyings { ty, leaves })
    }

    fn check_leaf(&self, leaf: &Leaf, builtins: Builtins) -> Result<()> {
        let (port, name) = (leaf.port(), &leaf.name);
        let wanted = match port {
            Port::Location { blend_src: None, .. } if leaf.ty.length.is_none() => return Ok(()),
            Port::BuiltIn(builtin @ (BuiltIn::Position { .. } | BuiltIn::PointSize))
                if builtins != Builtins::None =>
            {
                Leaf::builtin(builtin).ty
            }
            Port::BuiltIn(BuiltIn::ClipDistances | BuiltIn::CullDistance)
                if builtins != Builtins::None =>
            {
                let length = leaf.ty.length.map_or(1, |length| length.get().min(MAX_DISTANCES));
                LeafType { length: length.try_into().ok(), ..LeafType::scalar(Scalar::F32) }
            }
            Port::BuiltIn(BuiltIn::PrimitiveIndex) if builtins == Builtins::OfEmittedVertex => {
                INDEX
            }
            _ => {
                let reason = format!("`{name}` cannot pass between these stages as `{port}`");
                return Err(self.error(&reason, leaf.place()).note(
                    "a vertex has `@location`s, `position` and `clip_distances`, and an emitted \
                     one also `primitive_index`; `per_patch` has only `@location`s",
                ));
            }
        };
        if leaf.ty == wanted {
            return Ok(());
        }
        Err(self.error(&format!("`{name}` must be of the type `{wanted}`"), leaf.place()))
    }
}
