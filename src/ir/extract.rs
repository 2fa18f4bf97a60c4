//! Copying one entry point out of a module.

use naga::{
    Arena, ArraySize, Constant, EntryPoint, Expression, Function, GlobalVariable, Handle,
    MathFunction, Module, Override, Scalar, SpecialTypes, Type, TypeInner, UniqueArena,
};

use super::{
    Global, TypeCache, Value, types,
    walk::{self, Reference},
};

/// A module with `entry_point`, which is one of `module`'s, and only what that reaches.
///
/// It costs what the copied code costs, however large the rest is. Everything keeps its order and
/// its span. Aliases lose their names, because the writers take `array<i32, 4>` and an alias of it
/// for different types, though the validator lets one be stored in the other.
pub fn extract(module: &Module, entry_point: &EntryPoint) -> Module {
    let mut entry_point = entry_point.clone();
    let Reached { mut moves, mut function_copies, .. } = Reached::by(module, &mut entry_point);
    let mut new = Module::default();

    // Items refer to one another, so all are appended first, and their handles updated afterwards.
    // Only types are updated at once, because their arena cannot be changed.
    moves.overrides.copy(&module.overrides, &mut new.overrides);
    moves.copy_types(&module.types, &mut new.types);
    moves.constants.copy(&module.constants, &mut new.constants);
    moves.expressions.copy(&module.global_expressions, &mut new.global_expressions);
    moves.globals.copy(&module.global_variables, &mut new.global_variables);
    function_copies.sort_unstable_by_key(|&(handle, _)| handle);
    for (handle, function) in function_copies {
        let span = module.functions.get_span(handle);
        moves.functions.set(handle, new.functions.append(function, span));
    }

    for (_, expression) in new.global_expressions.iter_mut() {
        walk::expression(expression, |reference| moves.apply_at_module_scope(reference));
    }
    for (_, global) in new.global_variables.iter_mut() {
        moves.apply_to_declaration(&mut global.ty, global.init.as_mut());
    }
    for (_, constant) in new.constants.iter_mut() {
        moves.apply_to_declaration(&mut constant.ty, Some(&mut constant.init));
    }
    for (_, constant) in new.overrides.iter_mut() {
        moves.apply_to_declaration(&mut constant.ty, constant.init.as_mut());
    }
    if moves.show_in_functions() {
        let ordinary = new.functions.iter_mut().map(|(_, function)| function);
        for function in ordinary.chain([&mut entry_point.function]) {
            walk::function(function, |reference| moves.apply(reference));
        }
    }
    stage_references(&mut entry_point, |reference| moves.apply_at_module_scope(reference));

    new.special_types = moves.special_types(&module.special_types);
    new.diagnostic_filters = module.diagnostic_filters.clone();
    new.diagnostic_filter_leaf = module.diagnostic_filter_leaf;
    if entry_point.stage.mesh_like() {
        // The writers look this type up for these stages.
        types::intern(&mut new, TypeInner::Scalar(Scalar::U32));
    }
    new.entry_points.push(entry_point);
    new
}

fn type_references(inner: &mut TypeInner, mut visit: impl FnMut(Reference<'_>)) {
    match inner {
        TypeInner::Pointer { base, space: _ } => visit(Reference::Type(base)),
        TypeInner::Array { base, size, stride: _ } | TypeInner::BindingArray { base, size } => {
            visit(Reference::Type(base));
            if let ArraySize::Pending(length) = size {
                visit(Reference::Override(length));
            }
        }
        TypeInner::Struct { members, span: _ } => {
            members.iter_mut().for_each(|member| visit(Reference::Type(&mut member.ty)));
        }
        TypeInner::Scalar(_)
        | TypeInner::Vector { .. }
        | TypeInner::Matrix { .. }
        | TypeInner::CooperativeMatrix { .. }
        | TypeInner::Atomic(_)
        | TypeInner::ValuePointer { .. }
        | TypeInner::Image { .. }
        | TypeInner::Sampler { .. }
        | TypeInner::AccelerationStructure { .. }
        | TypeInner::RayQuery { .. }
        | TypeInner::HitObject => {}
    }
}

/// Visits the handles in an entry point's attributes, whose expressions are at module scope.
fn stage_references(entry_point: &mut EntryPoint, mut visit: impl FnMut(Reference<'_>)) {
    let EntryPoint {
        name: _,
        stage: _,
        early_depth_test: _,
        workgroup_size: _,
        workgroup_size_overrides,
        function: _,
        mesh_info,
        task_payload,
        incoming_ray_payload,
    } = entry_point;
    for size in workgroup_size_overrides.iter_mut().flatten().flatten() {
        visit(Reference::Operand(size));
    }
    for payload in [task_payload, incoming_ray_payload].into_iter().flatten() {
        visit(Reference::Global(payload));
    }
    if let Some(mesh) = mesh_info {
        visit(Reference::Global(&mut mesh.output_variable));
        visit(Reference::Type(&mut mesh.vertex_output_type));
        visit(Reference::Type(&mut mesh.primitive_output_type));
        let counts = [&mut mesh.max_vertices_override, &mut mesh.max_primitives_override];
        counts.into_iter().flatten().for_each(|count| visit(Reference::Operand(count)));
    }
}

/// Something that has been reached, and whose own references are still to be followed.
enum Item {
    Type(Handle<Type>),
    Constant(Handle<Constant>),
    Override(Handle<Override>),
    Global(Global),
    Expression(Value),
    Function(Handle<Function>),
}

struct Reached<'a> {
    module: &'a Module,
    /// The items that have been reached, still with their old handles.
    moves: Moves,
    waiting: Vec<Item>,
    function_copies: Vec<(Handle<Function>, Function)>,
}

impl<'a> Reached<'a> {
    fn by(module: &'a Module, entry_point: &mut EntryPoint) -> Self {
        let moves = Moves {
            types: Moved::none_of(module.types.len()),
            constants: Moved::none_of(module.constants.len()),
            overrides: Moved::none_of(module.overrides.len()),
            globals: Moved::none_of(module.global_variables.len()),
            expressions: Moved::none_of(module.global_expressions.len()),
            functions: Moved::none_of(module.functions.len()),
        };
        let waiting = Vec::with_capacity(module.types.len());
        let mut reached = Self { module, moves, waiting, function_copies: Vec::new() };
        stage_references(entry_point, |reference| reached.add_at_module_scope(reference));
        reached.follow_function(&mut entry_point.function);
        while let Some(item) = reached.waiting.pop() {
            reached.follow(item);
        }
        reached
    }

    fn follow(&mut self, item: Item) {
        let module = self.module;
        match item {
            Item::Type(handle) => self.follow_type(&module.types[handle].inner),
            Item::Constant(handle) => {
                let constant = &module.constants[handle];
                self.follow_declaration(constant.ty, Some(constant.init));
            }
            Item::Override(handle) => {
                let constant = &module.overrides[handle];
                self.follow_declaration(constant.ty, constant.init);
            }
            Item::Global(handle) => {
                let global = &module.global_variables[handle];
                self.follow_declaration(global.ty, global.init);
            }
            Item::Expression(handle) => {
                let mut expression = module.global_expressions[handle].clone();
                // These two have result types that no handle refers to.
                if let Expression::Math { fun: MathFunction::Modf | MathFunction::Frexp, .. } =
                    expression
                {
                    module
                        .special_types
                        .predeclared_types
                        .values()
                        .for_each(|&ty| self.add_type(ty));
                }
                walk::expression(&mut expression, |reference| self.add_at_module_scope(reference));
            }
            Item::Function(handle) => {
                let mut function = module.functions[handle].clone();
                self.follow_function(&mut function);
                self.function_copies.push((handle, function));
            }
        }
    }

    fn follow_declaration(&mut self, ty: Handle<Type>, initializer: Option<Value>) {
        self.add_type(ty);
        if let Some(value) = initializer {
            self.add_expression(value);
        }
    }

    fn follow_function(&mut self, function: &mut Function) {
        // Most references are operands, for which this saves a call.
        walk::function(function, |reference| match reference {
            Reference::Operand(_) => {}
            other => self.add(other),
        });
        if self.module.special_types.predeclared_types.is_empty() {
            return;
        }

        // These two have result types that no handle refers to.
        let mut types = TypeCache::default();
        for (value, expression) in function.expressions.iter() {
            if let Expression::Math { fun: MathFunction::Modf | MathFunction::Frexp, .. } =
                expression
                && let Some(ty) =
                    types.resolve(self.module, function, value).and_then(|ty| ty.handle())
            {
                self.add_type(ty);
            }
        }
    }

    fn follow_type(&mut self, inner: &TypeInner) {
        let special = &self.module.special_types;
        let implied = match inner {
            TypeInner::Struct { members, .. } => {
                // `type_references` would copy every member's name.
                return members.iter().for_each(|member| self.add_type(member.ty));
            }
            TypeInner::RayQuery { .. }
            | TypeInner::AccelerationStructure { .. }
            | TypeInner::HitObject => {
                [special.ray_desc, special.ray_intersection, special.ray_vertex_return]
            }
            _ if inner.is_external_image() => {
                [special.external_texture_params, special.external_texture_transfer_function, None]
            }
            _ => [None; 3],
        };
        implied.into_iter().flatten().for_each(|ty| self.add_type(ty));
        type_references(&mut inner.clone(), |reference| self.add(reference));
    }

    fn add_type(&mut self, ty: Handle<Type>) {
        self.waiting.extend(self.moves.types.reach(ty).map(Item::Type));
    }

    fn add_expression(&mut self, value: Value) {
        self.waiting.extend(self.moves.expressions.reach(value).map(Item::Expression));
    }

    fn add(&mut self, reference: Reference<'_>) {
        let moves = &mut self.moves;
        let new = match reference {
            Reference::Type(handle) => moves.types.reach(*handle).map(Item::Type),
            Reference::Constant(handle) => moves.constants.reach(*handle).map(Item::Constant),
            Reference::Override(handle) => moves.overrides.reach(*handle).map(Item::Override),
            Reference::Global(handle) => moves.globals.reach(*handle).map(Item::Global),
            Reference::Function(handle) => moves.functions.reach(*handle).map(Item::Function),
            Reference::Operand(_) | Reference::Result(_) | Reference::Local(_) => None,
        };
        if let Some(item) = new {
            self.waiting.push(item);
        }
    }

    fn add_at_module_scope(&mut self, reference: Reference<'_>) {
        match reference {
            Reference::Operand(handle) => self.add_expression(*handle),
            other => self.add(other),
        }
    }
}

/// Where each item of one arena goes, by its index. `None` for those that are not copied.
struct Moved<T>(Vec<Option<Handle<T>>>);

impl<T> Moved<T> {
    fn none_of(count: usize) -> Self {
        Self(vec![None; count])
    }

    /// Marks `handle` to be copied. Returns it on the first visit.
    fn reach(&mut self, handle: Handle<T>) -> Option<Handle<T>> {
        self.0[handle.index()].replace(handle).is_none().then_some(handle)
    }

    /// Whether everything has been reached. An arena is cloned faster than it is filled.
    fn is_whole(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    /// Fills `to`, which is empty, with what has been reached of `from`, in order.
    fn copy(&mut self, from: &Arena<T>, to: &mut Arena<T>)
    where
        T: Clone,
    {
        if self.is_whole() {
            return to.clone_from(from);
        }
        for handle in self.0.iter_mut().flatten() {
            *handle = to.append(from[*handle].clone(), from.get_span(*handle));
        }
    }

    fn set(&mut self, from: Handle<T>, to: Handle<T>) {
        self.0[from.index()] = Some(to);
    }

    fn get(&self, from: Handle<T>) -> Option<Handle<T>> {
        self.0[from.index()]
    }

    fn changes_a_handle(&self) -> bool {
        self.0.iter().enumerate().any(|(from, to)| to.is_some_and(|to| to.index() != from))
    }

    fn apply(&self, handle: &mut Handle<T>) {
        *handle = self.get(*handle).unwrap_or(*handle);
    }
}

struct Moves {
    types: Moved<Type>,
    constants: Moved<Constant>,
    overrides: Moved<Override>,
    globals: Moved<GlobalVariable>,
    expressions: Moved<Expression>,
    functions: Moved<Function>,
}

impl Moves {
    fn copy_types(&mut self, from: &UniqueArena<Type>, to: &mut UniqueArena<Type>) {
        let is_alias =
            |ty: &Type| ty.name.is_some() && !matches!(ty.inner, TypeInner::Struct { .. });
        if self.types.is_whole()
            && !self.overrides.changes_a_handle()
            && !from.iter().any(|(_, ty)| is_alias(ty))
        {
            return to.clone_from(from);
        }
        for index in 0..from.len() {
            let Some(handle) = self.types.0[index] else { continue };
            let original = &from[handle];
            let name = if is_alias(original) { None } else { original.name.clone() };
            let mut ty = Type { name, inner: original.inner.clone() };
            type_references(&mut ty.inner, |reference| self.apply(reference));
            self.types.set(handle, to.insert(ty, from.get_span(handle)));
        }
    }

    /// Whether any handle that a function may hold has changed.
    fn show_in_functions(&self) -> bool {
        let Self { types, constants, overrides, globals, expressions: _, functions } = self;
        types.changes_a_handle()
            || constants.changes_a_handle()
            || overrides.changes_a_handle()
            || globals.changes_a_handle()
            || functions.changes_a_handle()
    }

    #[inline]
    fn apply(&self, reference: Reference<'_>) {
        match reference {
            Reference::Type(handle) => self.types.apply(handle),
            Reference::Constant(handle) => self.constants.apply(handle),
            Reference::Override(handle) => self.overrides.apply(handle),
            Reference::Global(handle) => self.globals.apply(handle),
            Reference::Function(handle) => self.functions.apply(handle),
            Reference::Operand(_) | Reference::Result(_) | Reference::Local(_) => {}
        }
    }

    fn apply_at_module_scope(&self, reference: Reference<'_>) {
        match reference {
            Reference::Operand(handle) => self.expressions.apply(handle),
            other => self.apply(other),
        }
    }

    fn apply_to_declaration(&self, ty: &mut Handle<Type>, initializer: Option<&mut Value>) {
        self.types.apply(ty);
        initializer.into_iter().for_each(|value| self.expressions.apply(value));
    }

    fn special_types(&self, old: &SpecialTypes) -> SpecialTypes {
        let moved = |ty: Option<Handle<Type>>| self.types.get(ty?);
        let predeclared = old.predeclared_types.iter();
        SpecialTypes {
            ray_desc: moved(old.ray_desc),
            ray_intersection: moved(old.ray_intersection),
            ray_vertex_return: moved(old.ray_vertex_return),
            external_texture_params: moved(old.external_texture_params),
            external_texture_transfer_function: moved(old.external_texture_transfer_function),
            predeclared_types: predeclared
                .filter_map(|(kind, &ty)| Some((kind.clone(), self.types.get(ty)?)))
                .collect(),
        }
    }
}
