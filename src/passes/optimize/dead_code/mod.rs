//! Dead code elimination, by mark and sweep: everything is dead until something live needs it.

mod analysis;
mod graph;
mod members;
mod sweep;
mod zeros;

use naga::{Function, Handle, Module, Statement};

use crate::ir::{self, FunctionId, Global, types, walk};
use analysis::Analysis;

/// What a module still uses after [`remove_dead_code`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usage {
    /// Each argument of the first entry point that is read, with the member if it is a struct.
    inputs: Vec<(usize, Option<usize>)>,
    globals: Vec<bool>,
}

impl Usage {
    /// Whether the module's first entry point reads its argument at this index, or any member of it.
    /// If not, no expression refers to the argument, and it can be taken out of the signature.
    pub fn reads_argument(&self, argument: usize) -> bool {
        self.inputs.iter().any(|&(each, _)| each == argument)
    }

    /// Whether the module's first entry point depends on this member of an argument that is a struct.
    pub fn reads_member(&self, argument: usize, member: usize) -> bool {
        self.inputs.contains(&(argument, Some(member)))
    }

    /// Whether any code refers to `global`. One that was declared after the pass counts as used.
    pub fn uses_global(&self, global: Global) -> bool {
        self.globals.get(global.index()).is_none_or(|&is_used| is_used)
    }

    /// Whether the module has a global variable that no code refers to.
    pub fn has_unused_globals(&self) -> bool {
        self.globals.contains(&false)
    }
}

/// Removes all code that neither an entry point's result nor a side effect depends on.
///
/// ```wgsl
/// fn shade(p: vec4f, n: vec4f) -> Out { return Out(p, matrices[3] * n); }    // before
/// @vertex fn vs(...) -> @builtin(position) vec4f { return shade(p, n).position; }
///
/// fn shade(p: vec4f) -> Out { return Out(p, vec4f()); }                      // after
/// @vertex fn vs(...) -> @builtin(position) vec4f { return shade(p).position; }
/// ```
///
/// Structs are followed member by member through calls, pointers, and local and private variables.
/// Functions lose unused parameters and results, and uncalled ones are removed, which changes the
/// handles of the others. Entry points keep their signatures. Globals, constants and types keep
/// their handles, so that bindings stay as they were; [`ir::extract`] drops the unused ones.
///
/// Side effects are stores to any memory but local and private variables, atomics, barriers,
/// `discard`, ray tracing, `debugPrintf`, and loads that may wait for another invocation: atomic,
/// volatile or coherent ones, and those of writable textures. So are calls to a function for which
/// `is_opaque` holds, such as a stand-in for an intrinsic. Such a function keeps its signature.
///
/// A loop with no live effect is removed even if it may never end. WGSL makes an endless loop a
/// dynamic error and Metal's compiler assumes that loops end, so no shader can rely on the hang.
/// Live code stays under the same conditions and jumps, so derivatives and subgroup operations see
/// the same active invocations.
pub fn remove_dead_code(
    module: &mut Module,
    is_opaque: impl Fn(Handle<Function>, &Function) -> bool,
) -> Usage {
    let is_called = called_functions(module);
    let mut analysis = Analysis::new(module);
    for (id, function) in ir::functions(module) {
        if matches!(id, FunctionId::Ordinary(handle) if !is_called[handle.index()]) {
            analysis.functions.push(None);
            continue;
        }
        let nodes = analysis.add_function(function);
        match id {
            FunctionId::EntryPoint(_) => analysis.keep_result(&nodes),
            FunctionId::Ordinary(handle) if is_opaque(handle, function) => {
                analysis.keep_calls(&nodes);
            }
            FunctionId::Ordinary(_) => {}
        }
        analysis.functions.push(Some(nodes));
    }
    let Analysis { graph, counts, globals, functions, .. } = analysis;
    let live = graph.solve();

    let globals = globals.iter().map(|global| live.has(global.node)).collect();
    let mut usage = Usage { inputs: Vec::new(), globals };
    for entry in &module.entry_points {
        let mesh_output = entry.mesh_info.as_ref().map(|mesh| mesh.output_variable);
        let named = [entry.task_payload, entry.incoming_ray_payload, mesh_output];
        named.into_iter().flatten().for_each(|global| usage.globals[global.index()] = true);
    }
    if let Some(Some(entry)) = functions.get(module.functions.len()) {
        let arguments = module.entry_points[0].function.arguments.iter().zip(&entry.parameters);
        for (index, (argument, parameter)) in arguments.enumerate() {
            usage.inputs.extend(live.has(parameter.node).then_some((index, None)));
            for member in 0..types::members(&module.types[argument.ty].inner).len() {
                let mut leaves = counts.member(module, parameter.leaves, member).nodes();
                usage.inputs.extend(leaves.any(|it| live.has(it)).then_some((index, Some(member))));
            }
        }
    }

    sweep::sweep(module, &functions, &live);
    usage
}

/// By function: whether an entry point can reach it. The side effects of the others do not count.
fn called_functions(module: &Module) -> Vec<bool> {
    let mut is_called = vec![false; module.functions.len()];
    if module.functions.is_empty() {
        return is_called;
    }
    for (id, function) in ir::functions(module).rev() {
        if matches!(id, FunctionId::Ordinary(handle) if !is_called[handle.index()]) {
            continue;
        }
        for statement in walk::statements(&function.body) {
            if let Statement::Call { function, .. } = statement {
                is_called[function.index()] = true;
            }
        }
    }
    is_called
}
