//! Canonical entry points: a flat wrapper around an ordinary function.

use indexmap::IndexMap;
use naga::{Binding, BuiltIn, Module};

pub use crate::stage::{Interface, Leaf, LeafType, Outputs, Port, Wrapper, builtin_name};
use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Global, types},
    stage::{self, Origin, Stage},
};

/// Which builtin inputs [`canonicalize`] hoists into private variables.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// What happens to those that the shader declares.
    pub declared: DeclaredBuiltins,
    /// Hoisted in every stage that has them, whether or not its shader declares them.
    pub requested: Vec<BuiltIn>,
}

/// What happens to the builtin inputs that a shader declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeclaredBuiltins {
    /// Each is stored in a global.
    #[default]
    Hoist,
    /// They only reach the inner function, for a caller who will read no global.
    PassOn,
}

/// What [`canonicalize`] made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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
        if stage::has_interface(entry_point.stage) {
            let interface = Interface::of(module, entry_point)?;
            let hoisted = hoisted_builtins(&interface, entry_point, config);
            if !(hoisted.is_empty() && stage::needs_own_arguments(module, entry_point)) {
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
        let hoist = |b: &Builder<'_>, wrapper: &mut Wrapper| {
            for builtin in hoisted {
                let global = *report.builtins.entry(builtin).or_insert_with(|| {
                    let Leaf { name, ty, .. } = Leaf::builtin(builtin);
                    b.with_module(|module| {
                        let ty = ty.intern(module);
                        types::declare_private(module, name, ty)
                    })
                });
                b.store(b.global(global), wrapper.builtin(b, builtin));
            }
        };
        Stage::in_module(module, index, interface, Origin::User, |stage| stage.prepend(hoist));
    }
    Ok(report)
}

/// [`Stage::edit`] for the entry point at `index` of a plain module, outside any pipeline.
///
/// `interface` is the entry point's, from [`Interface::of`]. Each call wraps the entry point again.
///
/// ```
/// # use naga_pipeline::{naga::{self, BuiltIn}, passes::entry_point_io::*};
/// let mut module = naga::front::wgsl::parse_str("@fragment fn fs() {}")?;
/// let interface = Interface::of(&module, &module.entry_points[0])?;
/// edit_wrapper(&mut module, 0, interface, |b, wrapper| {
///     wrapper.run_shader(b).set(Leaf::builtin(BuiltIn::FragDepth), b.value(0.5));
/// });
/// naga_pipeline::ir::validate(&module)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn edit_wrapper<T>(
    module: &mut Module,
    index: usize,
    interface: Interface,
    edit: impl FnOnce(&Builder<'_>, &mut Wrapper) -> T,
) -> T {
    Stage::in_module(module, index, interface, Origin::User, |stage| stage.edit(edit))
}

fn hoisted_builtins(
    interface: &Interface,
    entry_point: &naga::EntryPoint,
    config: &Config,
) -> Vec<BuiltIn> {
    let declared = interface.inputs.iter().filter_map(|leaf| match leaf.binding {
        Binding::BuiltIn(builtin) if config.declared == DeclaredBuiltins::Hoist => Some(builtin),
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
        requested.filter(|&builtin| stage::is_input_of(entry_point.stage, builtin)).filter(fits);
    let plain = |builtin| match builtin {
        BuiltIn::Position { .. } => BuiltIn::Position { invariant: false },
        other => other,
    };
    let mut hoisted: Vec<_> = declared.chain(requested).map(plain).collect();
    hoisted.sort_unstable();
    hoisted.dedup();
    hoisted
}
