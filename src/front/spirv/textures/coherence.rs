//! `coherent` and `volatile` storage images, which naga's validator rejects.
//!
//! The qualifiers order one invocation's write before another's read. So they mean nothing for an
//! image that a shader only reads, only writes or only changes atomically, and are dropped there.

use std::collections::HashSet;

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::source;
use crate::{
    Result,
    front::spirv::{binary::Binary, errors::unsupported},
};

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let (mut read, mut written) = (HashSet::new(), HashSet::new());
    for instruction in binary.instructions() {
        match instruction.parts() {
            (Op::ImageRead, &[image, ..]) => read.insert(source(binary, image)?.root),
            (Op::ImageWrite, &[image, ..]) => written.insert(source(binary, image)?.root),
            (Op::ImageTexelPointer, &[image, ..]) => written.insert(binary.place(image)?.root),
            _ => continue,
        };
    }
    for (variable, _) in binary.variables(StorageClass::UniformConstant)? {
        // An image that is only queried may allow neither access, and naga's MSL writer panics.
        if binary.has(variable, Decoration::NonReadable) {
            binary.undecorate(variable, Decoration::NonWritable);
        }
        for decoration in [Decoration::Coherent, Decoration::Volatile] {
            if binary.has(variable, decoration)
                && read.contains(&variable)
                && written.contains(&variable)
            {
                let name = binary.describe(variable);
                return Err(unsupported(format!(
                    "{name}, a coherent image that is read and written,"
                ))
                .note("use a coherent storage buffer instead"));
            }
            binary.undecorate(variable, decoration);
        }
    }
    Ok(())
}
