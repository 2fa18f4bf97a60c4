//! Ray queries, which naga's IR has and its reader lacks.
//!
//! The reader is given a texture for each acceleration structure, and a call for each instruction.
//! [`statements`] replaces those afterwards.

mod order;
mod statements;

use std::collections::HashMap;

use indexmap::IndexMap;
use naga::Module;
use rspirv::spirv::{Dim, Op, Word};

use super::{
    Handles,
    binary::{Binary, Code, Edit, Id, Instruction, NO_ID, Numeric},
    errors::{too_large, unsupported},
};
use crate::Result;

const MAX_QUERIES: usize = 64;

/// What an instruction does with a query.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Initialize,
    Proceed,
    Terminate,
    Confirm,
    Generate,
    /// Reads this member of naga's `RayDesc`.
    Ray(u32),
    Candidate(Property),
    Committed(Property),
}

/// Something of an intersection.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Property {
    Kind,
    /// This member of naga's `RayIntersection`.
    Member(u32),
    ObjectRayOrigin,
    ObjectRayDirection,
}

const RAY_ORIGIN: u32 = 4;
const RAY_DIRECTION: u32 = 5;
const WORLD_TO_OBJECT: u32 = 10;

impl Operation {
    /// The operation of `instruction`, and its query. The reader refuses those that are left.
    fn of(binary: &Binary, instruction: &Instruction) -> Option<(Self, Id)> {
        use Property::*;
        let (op, &[query, ref rest @ ..]) = instruction.parts() else { return None };
        let of_intersection = |property| {
            let is_committed = binary.constant_value(*rest.first()?)? == 1;
            Some(if is_committed { Self::Committed(property) } else { Self::Candidate(property) })
        };
        let operation = match op {
            Op::RayQueryInitializeKHR => Self::Initialize,
            Op::RayQueryProceedKHR => Self::Proceed,
            Op::RayQueryTerminateKHR => Self::Terminate,
            Op::RayQueryConfirmIntersectionKHR => Self::Confirm,
            Op::RayQueryGenerateIntersectionKHR => Self::Generate,
            Op::RayQueryGetRayFlagsKHR => Self::Ray(0),
            Op::RayQueryGetRayTMinKHR => Self::Ray(2),
            Op::RayQueryGetWorldRayOriginKHR => Self::Ray(RAY_ORIGIN),
            Op::RayQueryGetWorldRayDirectionKHR => Self::Ray(RAY_DIRECTION),
            _ => of_intersection(match op {
                Op::RayQueryGetIntersectionTypeKHR => Kind,
                Op::RayQueryGetIntersectionTKHR => Member(1),
                Op::RayQueryGetIntersectionInstanceCustomIndexKHR => Member(2),
                Op::RayQueryGetIntersectionInstanceIdKHR => Member(3),
                Op::RayQueryGetIntersectionGeometryIndexKHR => Member(5),
                Op::RayQueryGetIntersectionPrimitiveIndexKHR => Member(6),
                Op::RayQueryGetIntersectionBarycentricsKHR => Member(7),
                Op::RayQueryGetIntersectionFrontFaceKHR => Member(8),
                Op::RayQueryGetIntersectionObjectToWorldKHR => Member(9),
                Op::RayQueryGetIntersectionWorldToObjectKHR => Member(WORLD_TO_OBJECT),
                Op::RayQueryGetIntersectionObjectRayOriginKHR => ObjectRayOrigin,
                Op::RayQueryGetIntersectionObjectRayDirectionKHR => ObjectRayDirection,
                _ => return None,
            })?,
        };
        Some((operation, query))
    }
}

/// The functions that stand in for each operation on each query.
#[derive(Default)]
pub(super) struct StandIns(IndexMap<(Operation, Id), Id>);

pub(super) fn fix(binary: &mut Binary) -> Result<StandIns> {
    let mut stand_ins = StandIns::default();
    if binary.globals_of(Op::TypeRayQueryKHR).is_empty() {
        return Ok(stand_ins);
    }
    let queries = find_queries(binary)?;
    let float = binary.numeric_type(Numeric::FLOAT);
    for ty in binary.globals_of(Op::TypeAccelerationStructureKHR) {
        let texture = [float, Dim::Dim2D as Word, 0, 0, 0, 1, 0];
        binary.define(Instruction::new(Op::TypeImage, NO_ID, ty.id, &texture));
    }
    binary.rewrite(|code, instruction| match Operation::of(code, instruction) {
        Some(key) => stand_ins.call(code, key, instruction),
        None => Ok(Edit::Keep),
    })?;
    for function in binary.functions.values_mut() {
        function.variables.retain(|variable| !queries.contains_key(&variable.id));
    }
    Ok(stand_ins)
}

/// Each query, with the one function that uses it. naga's are local variables.
fn find_queries(binary: &Binary) -> Result<IndexMap<Id, Id>> {
    let mut users = IndexMap::new();
    for (&user, function) in &binary.functions {
        for (_, query) in function.instructions().filter_map(|each| Operation::of(binary, each)) {
            if binary.definition(query)?.op != Op::Variable
                || users.insert(query, user).is_some_and(|other| other != user)
            {
                return Err(shared_query());
            }
        }
    }
    if users.len() > MAX_QUERIES {
        return Err(too_large("ray queries", MAX_QUERIES));
    }
    users.iter().try_for_each(|(&query, &user)| order::check(binary, query, user))?;
    Ok(users)
}

fn shared_query() -> crate::Error {
    unsupported("a ray query that is in an array, or outlives one call of a function,")
        .note("declare it in the function that uses it, or inline with `spirv-opt -O`")
}

impl StandIns {
    fn call(
        &mut self,
        code: &mut Code,
        key: (Operation, Id),
        instruction: &Instruction,
    ) -> Result<Edit> {
        let arguments = match (key.0, &instruction.operands[..]) {
            (Operation::Initialize, &[_, scene, flags, mask, origin, near, direction, far]) => {
                let scene = code.compute(Op::ImageQueryLevels, Numeric::UINT, &[scene]);
                let [flags, mask] = [flags, mask].map(|each| code.bitcast(each, Numeric::UINT));
                vec![scene, flags?, mask?, near, far, origin, direction]
            }
            (Operation::Generate, &[_, distance]) => vec![distance],
            _ => Vec::new(),
        };
        // naga's integers here are all unsigned.
        let integer = code.numeric(instruction.ty).ok().filter(|each| each.is_integer());
        let result = match instruction.ty {
            ty if ty == NO_ID || integer.is_some() => code.numeric_type(Numeric::UINT),
            ty => ty,
        };
        let function = match self.0.get(&key) {
            Some(&function) => function,
            None => code.declare_stand_in(result, &arguments)?,
        };
        self.0.insert(key, function);
        let value = code.op(Op::FunctionCall, result, &[vec![function], arguments].concat());
        Ok(match integer {
            _ if instruction.id == NO_ID => Edit::Remove,
            Some(wanted) => Edit::Becomes(code.bitcast(value, wanted)?),
            None => Edit::Becomes(value),
        })
    }

    pub(super) fn finish(self, module: &mut Module, handles: &Handles) {
        // One that only dead code called is gone.
        let functions = self.0.into_iter();
        let functions = functions.filter_map(|(key, id)| Some((handles.function(id).ok()?, key)));
        let functions: HashMap<_, _> = functions.collect();
        if !functions.is_empty() {
            statements::write(module, &functions);
        }
    }
}
