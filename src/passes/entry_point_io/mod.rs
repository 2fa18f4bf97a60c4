//! Canonical entry points: a flat wrapper around an ordinary function.
//!
//! [`canonicalize`] is the pass. [`Interface`] and [`edit_wrapper`] are what it is made of, and
//! what every other pass uses to change a stage's inputs and outputs.

mod body;
mod builtins;
mod composites;
mod interface;
mod leaf;
mod wrapper;

use indexmap::IndexMap;
use naga::{Binding, BuiltIn, Module, ShaderStage};

pub(crate) use body::has_wrapper;
pub use builtins::name as builtin_name;
pub use interface::Interface;
pub use leaf::{Leaf, LeafType, Port};
pub use wrapper::{Outputs, Wrapper, edit_wrapper};

use crate::{
    Error, ErrorKind, Result,
    ir::{Global, types},
};

/// Which builtin inputs [`canonicalize`] stores in globals.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// What happens to those that the shader declares.
    pub declared: Declared,
    /// Hoisted in every stage that has them, whether or not its shader declares them.
    pub requested: Vec<BuiltIn>,
}

/// What happens to the builtin inputs that a shader declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Declared {
    /// Each is stored in a global.
    #[default]
    Hoist,
    /// They only reach the inner function, for a caller who will read no global.
    PassOn,
}

/// What [`canonicalize`] made.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The `var<private>` that holds each hoisted builtin. A position is never `invariant` here.
    pub builtins: IndexMap<BuiltIn, Global>,
}

/// Splits every vertex, fragment and compute entry point into a wrapper and an inner function.
///
/// ```wgsl
/// // before
/// struct In { @builtin(vertex_index) n: u32, @location(1) uv: vec2f }
/// @vertex fn vs(in: In, @location(0) p: vec4f) -> @builtin(position) vec4f { ... }
///
/// // after
/// struct In { n: u32, uv: vec2f }
/// struct vs_outputs { @builtin(position) position: vec4f }
/// var<private> vertex_index: u32;
/// fn vs_inner(in: In, p: vec4f) -> vec4f { ... }
/// @vertex fn vs(@location(0) p: vec4f, @location(1) uv: vec2f, @builtin(vertex_index) n: u32)
///     -> vs_outputs {
///     vertex_index = n;
///     return vs_outputs(vs_inner(In(n, uv), p));
/// }
/// ```
///
/// The inner function gets the wrapper's arguments, not the globals: to a WGSL compiler, a value
/// read back from a private variable is not uniform. For the same reason, compute code that needs
/// a uniform `workgroup_id` (to index a binding array, or for cooperative matrices) stays in its
/// entry point.
pub fn canonicalize(module: &mut Module, config: &Config) -> Result<Report> {
    let mut stages = Vec::new();
    for (index, entry_point) in module.entry_points.iter().enumerate() {
        if is_wrappable(entry_point.stage) {
            let interface = Interface::of(module, entry_point)?;
            let hoisted = hoisted_builtins(&interface, entry_point, config);
            if !(hoisted.is_empty() && body::needs_own_arguments(module, entry_point)) {
                stages.push((index, interface, hoisted));
            }
        }
    }
    for &builtin in &config.requested {
        if !stages
            .iter()
            .any(|(.., hoisted)| hoisted.iter().any(|&each| Port::from(each) == builtin.into()))
        {
            let message = format!("no entry point can take `{}` as an input", Port::from(builtin));
            return Err(Error::new(ErrorKind::Interface, message));
        }
    }

    let mut report = Report::default();
    for (index, interface, hoisted) in stages {
        edit_wrapper(module, index, interface, |b, wrapper| {
            for builtin in hoisted {
                let global = *report.builtins.entry(builtin).or_insert_with(|| {
                    b.with_module(|module| {
                        let ty = builtins::ty(builtin).intern(module);
                        types::declare_private(module, builtins::name(builtin), ty)
                    })
                });
                b.store(b.global(global), wrapper.builtin(b, builtin));
            }
        });
    }
    Ok(report)
}

/// Whether entry points of `stage` get a wrapper. The others pass through as they are.
pub(crate) fn is_wrappable(stage: ShaderStage) -> bool {
    matches!(stage, ShaderStage::Vertex | ShaderStage::Fragment | ShaderStage::Compute)
}

fn hoisted_builtins(
    interface: &Interface,
    entry_point: &naga::EntryPoint,
    config: &Config,
) -> Vec<BuiltIn> {
    let declared = interface.inputs.iter().filter_map(|leaf| match leaf.binding {
        Binding::BuiltIn(builtin) if config.declared == Declared::Hoist => Some(builtin),
        _ => None,
    });
    // naga refuses a second kind of barycentrics, and subgroup ids in a workgroup of several rows.
    let fits = |builtin: &BuiltIn| match *builtin {
        BuiltIn::Barycentric { perspective } => {
            interface.input(BuiltIn::Barycentric { perspective: !perspective }).is_none()
                && (perspective
                    || !config.requested.contains(&BuiltIn::Barycentric { perspective: true }))
        }
        BuiltIn::SubgroupId | BuiltIn::SubgroupInvocationId => {
            entry_point.workgroup_size[1..].iter().all(|&size| size <= 1)
        }
        _ => true,
    };
    let requested = config.requested.iter().copied();
    let requested =
        requested.filter(|&builtin| builtins::is_input_of(entry_point.stage, builtin)).filter(fits);
    let plain = |builtin| match builtin {
        BuiltIn::Position { .. } => BuiltIn::Position { invariant: false },
        other => other,
    };
    let mut hoisted: Vec<_> = declared.chain(requested).map(plain).collect();
    hoisted.sort_unstable();
    hoisted.dedup();
    hoisted
}
