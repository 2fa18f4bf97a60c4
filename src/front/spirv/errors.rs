//! The errors of SPIR-V input: malformed, too large and unsupported.

use std::fmt::Display;

use rspirv::{
    grammar::INSTRUCTION_TABLE,
    spirv::{Capability, Op},
};

use crate::{Error, ErrorKind};

/// The module violates a rule of SPIR-V.
pub(super) fn malformed(reason: impl Display) -> Error {
    Error::new(ErrorKind::InvalidShader, format!("the SPIR-V is malformed: {reason}"))
}

/// The module has more than `limit` of something.
pub(super) fn too_large(what: &str, limit: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("the SPIR-V has more than {limit} {what}"))
}

/// The module is valid, but uses a feature that would be lost.
pub(super) fn unsupported(feature: impl Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{feature} is not supported in SPIR-V input"))
}

/// Names the feature that `op` belongs to.
pub(super) fn unsupported_instruction(op: Op) -> Error {
    let feature = match (op, INSTRUCTION_TABLE.get(op).capabilities.first()) {
        (Op::TypeAccelerationStructureKHR, _) | (_, Some(Capability::RayQueryKHR)) => {
            "this use of a ray query".to_owned()
        }
        (_, Some(Capability::SparseResidency)) => "sparse residency".to_owned(),
        (_, Some(Capability::Addresses)) => "pointer arithmetic".to_owned(),
        (_, Some(capability)) => format!("the {capability:?} capability"),
        (_, None) => return unsupported(format!("the instruction `Op{op:?}`")),
    };
    unsupported(format!("{feature} (`Op{op:?}`)"))
}
