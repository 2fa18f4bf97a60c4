//! Constant arrays that are indexed at run time.

use naga_pipeline::{
    naga::Module,
    passes::safety::{TableStorage, hoist_constant_tables},
};

use crate::{
    interpreter::{Datum, Machine, Strays},
    modules::{kernel, wgsl},
};

fn sum(module: &Module) -> Datum {
    let mut machine = Machine::new(module, Strays::Fail, 0);
    machine.call(&module.entry_points[0].function, vec![Datum::U32(1)]).unwrap();
    machine.memory[0].clone()
}

/// Runs `body` in a loop over `k`, and gives the module's text with tables as constants and as variables.
fn hoisted(body: &str) -> [String; 2] {
    let original = kernel(
        "var<private> sum: u32;
         const ROWS = array(array(1u, 2u), array(3u, 4u));
         fn change(p: ptr<function, array<u32, 2>>) { p[0] = 9u; }",
        &format!("var outer: array<u32, 2>; for (var k = 0u; k < 2u; k++) {{ {body} }}"),
    );
    [TableStorage::Constant, TableStorage::Variable].map(|storage| {
        let mut module = original.clone();
        hoist_constant_tables(&mut module, storage);
        assert_eq!(sum(&module), sum(&original), "{body}");
        wgsl(&module)
    })
}

#[test]
fn equal_tables_are_declared_once() {
    let [constant, variable] =
        hoisted("var a = array(5u, 7u); sum += a[k]; let b = array(5u, 7u); sum += b[k] * a[0];");
    for (text, declaration) in [(constant, "const a: array"), (variable, "var<private> a: array")] {
        assert!(text.contains(declaration), "{text}");
        assert_eq!(text.matches("(5u, 7u)").count(), 1, "{text}");
    }
}

#[test]
fn a_constant_becomes_a_variable_for_spirv() {
    let [constant, variable] = hoisted("sum += ROWS[k][i];");
    assert!(!constant.contains("var<private> ROWS"), "{constant}");
    assert!(
        variable.contains("var<private> ROWS:") && variable.contains("= ROWS[_e"),
        "{variable}"
    );
}

#[test]
fn a_variable_that_may_hold_something_else_stays() {
    for body in [
        "sum += outer[k]; outer = array(5u, 7u);",
        "if k == 1u { outer = array(5u, 7u); } sum += outer[k];",
        "outer = array(5u, 7u); outer[i] = 1u; sum += outer[k];",
        "outer = array(5u, 7u); change(&outer); sum += outer[k];",
        "outer = array(5u, k); sum += outer[k];",
        "outer = array(5u, 7u); sum += outer[k]; outer = array(1u, 2u); sum += outer[k];",
    ] {
        assert!(hoisted(body).iter().all(|text| text.contains("var outer")), "{body}");
    }
}
