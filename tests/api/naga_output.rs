//! `to_naga` gives a module that wgpu may hand to any of naga's writers.

use naga_pipeline::{
    Shader, SingleStage, ir,
    naga::{Expression, MathFunction, back::msl},
};

use crate::modules::parse;

#[test]
fn a_matrix_inverse_can_be_written_for_metal() {
    let mut module = parse(
        "@fragment fn fs(@location(0) v: vec4f) -> @location(0) vec2f {
             return transpose(mat2x2f(v.xy, v.zw))[0];
         }",
    );
    // WGSL cannot say it.
    for (_, expression) in module.entry_points[0].function.expressions.iter_mut() {
        if let Expression::Math { fun, .. } = expression {
            *fun = MathFunction::Inverse;
        }
    }
    let write = |module| {
        let info = ir::validate(module).unwrap();
        msl::write_string(module, &info, &Default::default(), &Default::default()).map(drop)
    };

    let shader = Shader::from_module(module).unwrap();
    assert!(write(shader.module()).is_err(), "naga now writes `inverse` itself");
    let compiled = SingleStage::new(shader.entry("fs").unwrap()).to_naga().unwrap();
    write(&compiled.stage.code).unwrap();
}
