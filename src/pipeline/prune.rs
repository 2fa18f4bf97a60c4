//! Removes what no later stage reads, and the code behind it.
//!
//! ```wgsl
//! @vertex fn vs(..) -> Out { return Out(p, matrices[3] * n); }    // before
//! @fragment fn fs(@location(0) normal: vec4f) -> @location(0) vec4f { return vec4f(1); }
//!
//! @vertex fn vs(..) -> Out { return Out(p); }                     // after
//! @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }
//! ```

use std::collections::BTreeSet;

use naga::{AddressSpace, Binding, Expression, Module, Sampling, Span};

use crate::{
    Stage,
    intrinsics::Intrinsic,
    ir::{self, Global, types},
    passes::{
        optimize::{Usage, remove_dead_code},
        robustness::BindingArrayCounts,
    },
    reflection::{Immediates, Resource, StageReflection},
    stage::{Leaf, Port, Request},
};

/// Removes the dead code of a stage, and generates its entry point for that.
pub(super) fn dead_code(stage: &mut Stage) -> Usage {
    stage.generate();
    stage.compact_later();
    remove_dead_code(stage.module_mut(), |_, function| Intrinsic::of(function).is_some())
}

/// Removes the varyings that a fragment stage declares and does not need.
pub(super) fn unread_inputs(stage: &mut Stage) {
    let usage = dead_code(stage);
    let mut read = BTreeSet::new();
    for (index, argument) in stage.entry_point().function.arguments.iter().enumerate() {
        read.extend(argument.binding.iter().filter(|_| usage.reads_argument(index)).map(Port::of));
        let members = types::members(&stage.module().types[argument.ty].inner).iter().enumerate();
        let members = members.filter(|&(member, _)| usage.reads_member(index, member));
        read.extend(members.filter_map(|(_, member)| member.binding.as_ref().map(Port::of)));
    }
    // Declaring an input per sample turns on per-sample shading, whether or not it is read.
    let is_unread = |leaf: &&Leaf| {
        leaf.location().is_some()
            && !read.contains(&leaf.port())
            && !matches!(leaf.binding, Binding::Location { sampling: Some(Sampling::Sample), .. })
    };
    let unread: Vec<_> = stage.interface().inputs.iter().filter(is_unread).cloned().collect();
    if !unread.is_empty() {
        stage.edit(|b, wrapper| {
            for leaf in unread {
                wrapper.supply(leaf.port(), b.zero(b.with_module(|module| leaf.ty.intern(module))));
            }
        });
    }
}

/// Removes the varyings of a vertex stage that are not `read`. Returns whether there were any.
pub(super) fn unread_outputs(stage: &mut Stage, read: &BTreeSet<Port>) -> bool {
    let varyings = stage.interface().outputs.iter().filter(|leaf| leaf.location().is_some());
    let unread: Vec<_> = varyings.map(Leaf::port).filter(|port| !read.contains(port)).collect();
    if !unread.is_empty() {
        stage.edit(|b, wrapper| {
            let outputs = wrapper.run_shader(b);
            unread.iter().for_each(|&port| _ = outputs.remove(port));
        });
    }
    !unread.is_empty()
}

/// What a stage had bound for its dead code. It stays in the reflection, so that no slot or layout
/// depends on what was optimized away.
#[derive(Default)]
pub(super) struct UnusedResources {
    resources: Vec<Resource>,
    variables: Vec<Global>,
    immediates: Option<Immediates>,
}

impl UnusedResources {
    /// Finds the resources that no code of `module` refers to.
    pub(super) fn find(module: &Module, counts: &BindingArrayCounts) -> Self {
        let mut is_used = vec![false; module.global_variables.len()];
        for expression in ir::expressions(module) {
            if let Expression::GlobalVariable(global) = expression {
                is_used[global.index()] = true;
            }
        }
        let mut unused = Self::default();
        for (handle, global) in
            module.global_variables.iter().filter(|(each, _)| !is_used[each.index()])
        {
            if global.space == AddressSpace::Immediate {
                unused.immediates =
                    Some(Immediates { size: types::size_of(module, global.ty), slot: None });
            } else if let Some(resource) = Resource::of(module, global, counts)
                && !Request::is_placeholder(resource.resource_binding())
            {
                unused.resources.push(Resource { used: false, ..resource });
                unused.variables.push(handle);
            }
        }
        unused
    }

    /// Gives each a static use, as `_ = &buffer;` does.
    pub(super) fn keep_in(&self, module: &mut Module) {
        let function = &mut module.entry_points[0].function;
        for &variable in &self.variables {
            let value =
                function.expressions.append(Expression::GlobalVariable(variable), Span::UNDEFINED);
            function.named_expressions.insert(value, "phony".to_owned());
        }
    }

    pub(super) fn add_to(self, stage: &mut StageReflection) {
        stage.immediates = stage.immediates.or(self.immediates);
        for unused in self.resources {
            let at = unused.resource_binding();
            match stage.resources.binary_search_by_key(&at, Resource::resource_binding) {
                Ok(index) => stage.resources[index].used = false,
                Err(index) => stage.resources.insert(index, unused),
            }
        }
    }
}
