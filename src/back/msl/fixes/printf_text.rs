//! naga puts the format of `debugPrintf` between quotes as it is, so a quote or a line break in it
//! would end the string, and what follows would be code.

use naga::{Module, Statement};

use super::functions_mut;
use crate::ir::walk;

/// Escapes each format as C++ does.
pub(super) fn escape(module: &mut Module) {
    for function in functions_mut(module) {
        walk::statements_mut(&mut function.body, |statement| {
            if let Statement::DebugPrintf { format, .. } = statement {
                *format = format.chars().map(escaped).collect();
            }
        });
    }
}

fn escaped(character: char) -> String {
    match character {
        // `??/` is a trigraph for the backslash.
        '"' | '\\' | '?' => format!("\\{character}"),
        _ if character.is_ascii_control() => format!("\\{:03o}", u32::from(character)),
        _ => character.into(),
    }
}
