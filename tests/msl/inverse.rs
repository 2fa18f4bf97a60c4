//! Metal has no `inverse`, so it is computed.

use naga_pipeline::{
    Robustness, Shader,
    naga::{self, Expression, MathFunction},
};

use crate::host::{Bindings, Stage};

#[test]
fn a_matrix_times_its_inverse_is_the_identity() {
    #[rustfmt::skip]
    let given = [
        2.0, 1.0, -3.0, 0.5,
        -1.0, 4.0, 2.0, 1.0,
        0.5, -2.0, 5.0, 3.0,
        7.0, 0.0, 1.0, -2.0_f32,
    ];
    for (n, columns) in [(2, "m[0].xy, m[1].xy"), (3, "m[0].xyz, m[1].xyz, m[2].xyz"), (4, "m")] {
        let mut module = naga::front::wgsl::parse_str(&format!(
            "@group(0) @binding(0) var<storage> m: mat4x4f;
             @group(0) @binding(1) var<storage, read_write> out: array<f32>;
             @compute @workgroup_size(1) fn main() {{
                 let a = mat{n}x{n}f({columns});
                 let product = a * transpose(a);
                 for (var i = 0; i < {n} * {n}; i++) {{ out[i] = product[i / {n}][i % {n}]; }}
             }}"
        ))
        .unwrap();
        // WGSL cannot say it.
        for (_, expression) in module.entry_points[0].function.expressions.iter_mut() {
            if let Expression::Math { fun, .. } = expression {
                *fun = MathFunction::Inverse;
            }
        }
        let kernel = Stage::kernel_of(&Shader::from_module(module).unwrap(), Robustness::On);
        let bindings =
            Bindings::default().words(0, given.map(f32::to_bits)).words(1, vec![0; n * n]);
        for (at, bits) in kernel.dispatch(&bindings, 1).unwrap().words(1).into_iter().enumerate() {
            let (seen, identity) = (f32::from_bits(bits), f32::from(at / n == at % n));
            assert!((seen - identity).abs() < 1e-6, "element {at} of {n} by {n} is {seen}");
        }
    }
}
