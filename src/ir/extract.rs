//! Copying one entry point out of a module.

use naga::{
    ArraySize, Constant, EntryPoint, Expression, Function, GlobalVariable, Handle, MathFunction,
    Module, Override, Scalar, SpecialTypes, Type, TypeInner,
};

use super::{
    TypeCache, Value, types,
    walk::{self, Reference},
};

/// A module with `entry_point`, which is one of `module`'s, and only what that reaches.
///
/// It costs what the copied code costs, however large the rest is. Everything keeps its order and
/// its span. Aliases lose their names, because the writers take `array<i32, 4>` and an alias of it
/// for different types, though the validator lets one be stored in the other.
pub fn extract(module: &Module, entry_point: &EntryPoint) -> Module {
    let mut entry_point = entry_point.clone();
    let mut reached = Reached::from_entry_point(module, &mut entry_point);
    let mut new = Module::default();
    let mut moves = Moves::default();

    // Each kind refers to the others, so first every item is appended and then it is corrected.
    // Types alone are final at once: they cannot be changed in their arena.
    for handle in reached.overrides.sorted() {
        let span = module.overrides.get_span(handle);
        moves.overrides.set(handle, new.overrides.append(module.overrides[handle].clone(), span));
    }
    for handle in reached.types.sorted() {
        let Type { name, inner } = &module.types[handle];
        let name = matches!(inner, TypeInner::Struct { .. }).then(|| name.clone()).flatten();
        let mut ty = Type { name, inner: inner.clone() };
        type_references(&mut ty.inner, |reference| moves.apply(reference));
        moves.types.set(handle, new.types.insert(ty, module.types.get_span(handle)));
    }
    for handle in reached.constants.sorted() {
        let span = module.constants.get_span(handle);
        moves.constants.set(handle, new.constants.append(module.constants[handle].clone(), span));
    }
    for handle in reached.expressions.sorted() {
        let span = module.global_expressions.get_span(handle);
        let mut expression = module.global_expressions[handle].clone();
        walk::expression(&mut expression, |reference| moves.apply_at_module_scope(reference));
        moves.expressions.set(handle, new.global_expressions.append(expression, span));
    }
    for handle in reached.globals.sorted() {
        let span = module.global_variables.get_span(handle);
        let mut global = module.global_variables[handle].clone();
        moves.apply_to_declaration(&mut global.ty, global.init.as_mut());
        moves.globals.set(handle, new.global_variables.append(global, span));
    }
    for (_, constant) in new.constants.iter_mut() {
        moves.apply_to_declaration(&mut constant.ty, Some(&mut constant.init));
    }
    for (_, constant) in new.overrides.iter_mut() {
        moves.apply_to_declaration(&mut constant.ty, constant.init.as_mut());
    }
    reached.function_copies.sort_unstable_by_key(|&(handle, _)| handle);
    for (handle, mut function) in reached.function_copies {
        walk::function(&mut function, |reference| moves.apply(reference));
        let span = module.functions.get_span(handle);
        moves.functions.set(handle, new.functions.append(function, span));
    }
    walk::function(&mut entry_point.function, |reference| moves.apply(reference));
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

/// The handles of one arena that have been reached, and how far they have been followed.
struct Worklist<T> {
    seen: Vec<bool>,
    handles: Vec<Handle<T>>,
    followed: usize,
}

impl<T> Worklist<T> {
    fn new(arena_length: usize) -> Self {
        Self { seen: vec![false; arena_length], handles: Vec::new(), followed: 0 }
    }

    fn add(&mut self, handle: Handle<T>) {
        if !std::mem::replace(&mut self.seen[handle.index()], true) {
            self.handles.push(handle);
        }
    }

    fn next(&mut self) -> Option<Handle<T>> {
        let handle = *self.handles.get(self.followed)?;
        self.followed += 1;
        Some(handle)
    }

    fn sorted(mut self) -> Vec<Handle<T>> {
        self.handles.sort_unstable();
        self.handles
    }
}

struct Reached<'a> {
    module: &'a Module,
    types: Worklist<Type>,
    constants: Worklist<Constant>,
    overrides: Worklist<Override>,
    globals: Worklist<GlobalVariable>,
    expressions: Worklist<Expression>,
    functions: Worklist<Function>,
    function_copies: Vec<(Handle<Function>, Function)>,
}

impl<'a> Reached<'a> {
    fn from_entry_point(module: &'a Module, entry_point: &mut EntryPoint) -> Self {
        let mut reached = Self {
            module,
            types: Worklist::new(module.types.len()),
            constants: Worklist::new(module.constants.len()),
            overrides: Worklist::new(module.overrides.len()),
            globals: Worklist::new(module.global_variables.len()),
            expressions: Worklist::new(module.global_expressions.len()),
            functions: Worklist::new(module.functions.len()),
            function_copies: Vec::new(),
        };
        stage_references(entry_point, |reference| reached.add_at_module_scope(reference));
        reached.follow_function(&mut entry_point.function);
        while reached.follow_next().is_some() {}
        reached
    }

    fn follow_next(&mut self) -> Option<()> {
        let module = self.module;
        if let Some(handle) = self.functions.next() {
            let mut function = module.functions[handle].clone();
            self.follow_function(&mut function);
            self.function_copies.push((handle, function));
        } else if let Some(handle) = self.globals.next() {
            let global = &module.global_variables[handle];
            self.follow_declaration(global.ty, global.init);
        } else if let Some(handle) = self.constants.next() {
            let constant = &module.constants[handle];
            self.follow_declaration(constant.ty, Some(constant.init));
        } else if let Some(handle) = self.overrides.next() {
            let constant = &module.overrides[handle];
            self.follow_declaration(constant.ty, constant.init);
        } else if let Some(handle) = self.expressions.next() {
            let mut expression = module.global_expressions[handle].clone();
            walk::expression(&mut expression, |reference| self.add_at_module_scope(reference));
        } else {
            let handle = self.types.next()?;
            self.follow_type(&module.types[handle].inner);
        }
        Some(())
    }

    fn follow_declaration(&mut self, ty: Handle<Type>, initializer: Option<Value>) {
        self.types.add(ty);
        initializer.into_iter().for_each(|value| self.expressions.add(value));
    }

    fn follow_function(&mut self, function: &mut Function) {
        walk::function(function, |reference| self.add(reference));

        // These two have result types that no handle names.
        let mut types = TypeCache::default();
        for (value, expression) in function.expressions.iter() {
            if let Expression::Math { fun: MathFunction::Modf | MathFunction::Frexp, .. } =
                expression
                && let Some(ty) =
                    types.resolve(self.module, function, value).and_then(|ty| ty.handle())
            {
                self.types.add(ty);
            }
        }
    }

    fn follow_type(&mut self, inner: &TypeInner) {
        let special = &self.module.special_types;
        let implied = match inner {
            TypeInner::Struct { members, .. } => {
                // Spares `type_references` a copy of every member's name.
                return members.iter().for_each(|member| self.types.add(member.ty));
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
        implied.into_iter().flatten().for_each(|ty| self.types.add(ty));
        type_references(&mut inner.clone(), |reference| self.add(reference));
    }

    fn add(&mut self, reference: Reference<'_>) {
        match reference {
            Reference::Type(handle) => self.types.add(*handle),
            Reference::Constant(handle) => self.constants.add(*handle),
            Reference::Override(handle) => self.overrides.add(*handle),
            Reference::Global(handle) => self.globals.add(*handle),
            Reference::Function(handle) => self.functions.add(*handle),
            Reference::Operand(_) | Reference::Result(_) | Reference::Local(_) => {}
        }
    }

    fn add_at_module_scope(&mut self, reference: Reference<'_>) {
        match reference {
            Reference::Operand(handle) => self.expressions.add(*handle),
            other => self.add(other),
        }
    }
}

/// Where the items of one arena went.
struct Moved<T>(Vec<Option<Handle<T>>>);

impl<T> Default for Moved<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Moved<T> {
    /// Items move in their order.
    fn set(&mut self, from: Handle<T>, to: Handle<T>) {
        self.0.resize(from.index(), None);
        self.0.push(Some(to));
    }

    fn get(&self, from: Handle<T>) -> Option<Handle<T>> {
        *self.0.get(from.index())?
    }

    fn apply(&self, handle: &mut Handle<T>) {
        *handle = self.get(*handle).unwrap_or(*handle);
    }
}

#[derive(Default)]
struct Moves {
    types: Moved<Type>,
    constants: Moved<Constant>,
    overrides: Moved<Override>,
    globals: Moved<GlobalVariable>,
    expressions: Moved<Expression>,
    functions: Moved<Function>,
}

impl Moves {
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
