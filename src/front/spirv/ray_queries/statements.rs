//! Replaces the calls that stand in for ray queries with naga's own statements.

use std::collections::HashMap;

use naga::{
    Expression, Function, Handle, Module, RayQueryFunction, RayQueryIntersection, Scalar,
    Statement, Type, TypeInner,
};

use super::{Operation, Property, RAY_DIRECTION, RAY_ORIGIN, WORLD_TO_OBJECT};
use crate::{
    front::spirv::binary::Id,
    ir::{self, Builder, Global, Rules, Value, types, walk},
};

type StandIns = HashMap<Handle<Function>, (Operation, Id)>;

pub(super) fn write(module: &mut Module, stand_ins: &StandIns) {
    let ray = module.generate_ray_desc_type();
    module.generate_ray_intersection_type();
    let is_call = |statement: &Statement| matches!(statement, Statement::Call { function, .. } if stand_ins.contains_key(function));
    let users = ir::functions(module).filter(|(_, it)| walk::statements(&it.body).any(is_call));
    let mut scenes = Vec::new();
    for user in users.map(|(id, _)| id).collect::<Vec<_>>() {
        let mut rules = Replace { stand_ins, ray, queries: HashMap::new(), scenes: &mut scenes };
        ir::rewrite(module, user, &mut rules);
    }

    let base = types::intern(module, TypeInner::AccelerationStructure { vertex_return: false });
    for scene in scenes {
        module.global_variables[scene].ty =
            match module.types[module.global_variables[scene].ty].inner {
                TypeInner::BindingArray { size, .. } => {
                    types::intern(module, TypeInner::BindingArray { base, size })
                }
                _ => base,
            };
    }
}

struct Replace<'a> {
    stand_ins: &'a StandIns,
    ray: Handle<Type>,
    queries: HashMap<Id, Query>,
    /// The acceleration structures, which are still textures.
    scenes: &'a mut Vec<Global>,
}

/// Pointers to the variables of one query.
#[derive(Clone, Copy)]
struct Query {
    query: Value,
    ray: Value,
    is_traversing: Value,
}

impl Rules for Replace<'_> {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if let Statement::Call { function, ref arguments, .. } = statement
            && let Some(&(operation, id)) = self.stand_ins.get(&function)
        {
            let query = *self.queries.entry(id).or_insert_with(|| Query {
                query: b.local("query", b.ty(TypeInner::RayQuery { vertex_return: false })),
                ray: b.local("ray", self.ray),
                is_traversing: b.local("is_traversing", b.ty(TypeInner::Scalar(Scalar::BOOL))),
            });
            return self.replace(b, query, operation, arguments);
        }
        b.push(statement);
        None
    }
}

impl Replace<'_> {
    fn replace(
        &mut self,
        b: &Builder<'_>,
        query: Query,
        operation: Operation,
        arguments: &[Value],
    ) -> Option<Value> {
        match operation {
            Operation::Initialize => {
                let (&levels, ray) = arguments.split_first()?;
                let acceleration_structure = b.inspect(|_, function| {
                    let Expression::ImageQuery { image, .. } = function.expressions[levels] else {
                        return None;
                    };
                    self.scenes.push(ir::root_global(function, image)?);
                    Some(image)
                })?;
                let descriptor = b.compose(self.ray, ray.to_vec());
                b.store(query.ray, descriptor);
                b.store(query.is_traversing, true);
                query.run(b, RayQueryFunction::Begin);
                query.run(b, RayQueryFunction::Initialize { acceleration_structure, descriptor });
            }
            Operation::Proceed => {
                b.if_then(b.load(query.is_traversing), || query.proceed(b));
                return Some(b.load(query.is_traversing));
            }
            Operation::Terminate => query.finish(b),
            Operation::Confirm => query.run(b, RayQueryFunction::ConfirmIntersection),
            Operation::Generate => {
                query.run(b, RayQueryFunction::GenerateIntersection { hit_t: *arguments.first()? });
            }
            Operation::Ray(member) => return Some(b.load(b.field(query.ray, member))),
            Operation::Candidate(property) => return Some(query.read(b, false, property)),
            Operation::Committed(property) => {
                query.finish(b);
                return Some(query.read(b, true, property));
            }
        }
        None
    }
}

impl Query {
    fn run(self, b: &Builder<'_>, fun: RayQueryFunction) {
        b.push(Statement::RayQuery { query: self.query, fun });
    }

    fn proceed(self, b: &Builder<'_>) {
        let result = b.append(Expression::RayQueryProceedResult);
        self.run(b, RayQueryFunction::Proceed { result });
        b.store(self.is_traversing, result);
    }

    /// naga gives no committed intersection until it has seen the traversal end.
    fn finish(self, b: &Builder<'_>) {
        b.if_then(b.load(self.is_traversing), || {
            self.run(b, RayQueryFunction::Terminate);
            self.proceed(b);
        });
    }

    fn read(self, b: &Builder<'_>, committed: bool, property: Property) -> Value {
        let hit = b.append(Expression::RayQueryGetIntersection { query: self.query, committed });
        let in_object_space = |member, w: f32| {
            let xyz = b.load(b.field(self.ray, member));
            let components = (0..3).map(|index| b.field(xyz, index)).chain([b.value(w)]);
            let world = b.vector(Scalar::F32, components.collect());
            b.multiply(b.field(hit, WORLD_TO_OBJECT), world)
        };
        match property {
            // SPIR-V numbers a committed intersection's kinds as naga does, but not a candidate's.
            Property::Kind if committed => b.field(hit, 0),
            Property::Kind => b.to_u32(b.equal(b.field(hit, 0), RayQueryIntersection::Aabb as u32)),
            Property::Member(member) => b.field(hit, member),
            Property::ObjectRayOrigin => in_object_space(RAY_ORIGIN, 1.0),
            Property::ObjectRayDirection => in_object_space(RAY_DIRECTION, 0.0),
        }
    }
}
