//! How many of the loops in some shaders keep a counter.

use std::sync::Mutex;

use naga_pipeline::{
    Shader, SingleStage, SpirvTarget,
    ir::{self, walk},
    naga::{Module, Statement},
    passes::safety::COUNTER_NAME,
};

use crate::Result;

/// Prints each entry point that has a counter, and the totals. A file is WGSL or SPIR-V.
pub fn print(paths: &[String]) {
    let (mut loops, mut counters, mut refused) = (0, 0, 0);
    for path in paths {
        match count(path) {
            Ok([own_loops, own_counters]) => {
                loops += own_loops;
                counters += own_counters;
            }
            Err(error) => {
                refused += 1;
                println!("{path}: {}", error.to_string().lines().next().unwrap_or_default());
            }
        }
    }
    let share = 100.0 * (loops - counters) as f64 / loops.max(1) as f64;
    println!("\n{} of {loops} loops have no counter: {share:.0}%", loops - counters);
    println!("{refused} of {} files did not compile, and are not counted", paths.len());
}

/// The loops and the counters in a file's entry points.
fn count(path: &str) -> Result<[usize; 2]> {
    let bytes = std::fs::read(path)?;
    let shader = match path.ends_with(".spv") {
        #[cfg(feature = "spv-in")]
        true => Shader::from_spirv(&bytes)?,
        _ => Shader::from_wgsl(std::str::from_utf8(&bytes)?)?,
    };
    let mut totals = [0; 2];
    for entry in shader.entries() {
        // A loop that zeroes workgroup memory is not the shader's own.
        let found = Mutex::new([0; 2]);
        let inspect = |pass: &str, module: &Module| {
            let functions = || ir::functions(module).map(|(_, function)| function);
            let loops = (functions().flat_map(|function| walk::statements(&function.body)))
                .filter(|statement| matches!(statement, Statement::Loop { .. }));
            let named = |name| {
                let variables = functions().flat_map(|function| function.local_variables.iter());
                variables.filter(|(_, each)| each.name.as_deref() == Some(name)).count()
            };
            if let (Ok(mut found), "robustness") = (found.lock(), pass) {
                *found = [loops.count() - named("first_zeroed"), named(COUNTER_NAME)];
            }
        };
        SingleStage::new(entry).inspect(&inspect).to_spirv(&SpirvTarget::default())?;
        let [loops, counters] = found.into_inner()?;
        if counters > 0 {
            println!("{path}, `{}`: a counter in {counters} of {loops} loops", entry.name());
        }
        totals = [totals[0] + loops, totals[1] + counters];
    }
    Ok(totals)
}
