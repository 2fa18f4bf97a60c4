//! Loop bounds, zeroed workgroup memory and checked division, and the work that is left out.

mod barriers;
mod division;
mod loops;
mod tables;
mod workgroup;

use naga_pipeline::{
    naga::Module,
    passes::safety::{Config, add_checks},
};

use crate::modules::run;

fn checked(original: &Module, config: &Config<'_>) -> Module {
    let mut module = original.clone();
    run(&mut module, |module| add_checks(module, config)).unwrap();
    module
}
