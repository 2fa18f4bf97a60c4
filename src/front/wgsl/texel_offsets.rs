//! The range of a texture function's `offset`, which naga does not check. Past it, what a device
//! does is undefined.

use std::ops::RangeInclusive;

use naga::{Expression, Literal, Module};

use crate::{Error, ErrorKind, Result, ir, passes::overrides::scalars};

const RANGE: RangeInclusive<i32> = -8..=7;

pub(super) fn check(module: &Module) -> Result<()> {
    for (_, function) in ir::functions(module) {
        for (sample, expression) in function.expressions.iter() {
            let Expression::ImageSample { offset: Some(offset), .. } = *expression else {
                continue;
            };
            for component in scalars::of(module, &function.expressions, offset) {
                let message = match component {
                    Some(Literal::I32(texels)) if !RANGE.contains(&texels) => {
                        format!("the texel offset {texels} is out of range")
                    }
                    None => "the texel offset is not a constant expression".to_owned(),
                    // The validator checks the type.
                    Some(_) => continue,
                };
                let (least, most) = RANGE.into_inner();
                return Err(Error::new(ErrorKind::InvalidShader, message)
                    .label(function.expressions.get_span(offset), "this offset")
                    .label(function.expressions.get_span(sample), "of this call")
                    .note(format!("each component must be a constant from {least} to {most}"))
                    .note("for any other offset, add it to the coordinates"));
            }
        }
    }
    Ok(())
}
