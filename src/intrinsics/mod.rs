//! Operations that naga's IR lacks, as calls to placeholder functions.
//!
//! A placeholder is an ordinary function whose name ends in ` (intrinsic)`. No identifier of WGSL
//! has a parenthesis, and the SPIR-V reader cuts names at one, so no shader can declare such a
//! function. The name outlives extraction and compaction.
//!
//! Its body stands in for the operation, so that naga's validator and our analyses draw the right
//! conclusions. [`msl`] and [`spirv`] put the real operation in its place. So a pass must keep a
//! placeholder's parameters and its calls, and guard a call where it would guard the operation.

pub(crate) mod msl;
mod placeholder;
pub(crate) mod spirv;
mod table;
mod textures;

use naga::{Binding, Function, Handle, Module, Span, Statement};

pub(crate) use self::{
    placeholder::{define, parameter},
    table::{Effects, ImageAtomic, Intrinsic, Level, Sample},
    textures::TextureTraits,
};
use crate::{
    Error, ErrorKind, Result,
    ir::{
        self, Builder, Global, Rules, Value,
        walk::{self, Reference},
    },
    stage::ExtraBuiltIn,
};

const SUFFIX: &str = " (intrinsic)";

impl Intrinsic {
    /// The operation that `function` is the placeholder of.
    pub(crate) fn of(function: &Function) -> Option<Self> {
        Self::named(function.name.as_deref()?)
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.strip_suffix(SUFFIX)?;
        Self::all().find(|each| each.row().name == name)
    }

    /// The operation that `statement` calls.
    pub(crate) fn called_by(module: &Module, statement: &Statement) -> Option<Self> {
        match *statement {
            Statement::Call { function, .. } => Self::of(&module.functions[function]),
            _ => None,
        }
    }

    pub(crate) fn effects(self) -> Effects {
        self.row().effects
    }
}

/// The placeholders of `module`.
pub(crate) fn placeholders(module: &Module) -> impl Iterator<Item = (Handle<Function>, Intrinsic)> {
    let functions = module.functions.iter();
    functions.filter_map(|(handle, function)| Some((handle, Intrinsic::of(function)?)))
}

/// The textures that intrinsics write. naga's validator takes those to be only read.
pub(crate) fn written_textures(module: &Module) -> impl Iterator<Item = Global> {
    let has_any = placeholders(module).any(|(_, each)| each.effects() == Effects::Writes);
    ir::functions(module).filter(move |_| has_any).flat_map(move |(_, function)| {
        walk::statements(&function.body).filter_map(move |statement| match statement {
            Statement::Call { arguments, .. }
                if Intrinsic::called_by(module, statement)?.effects() == Effects::Writes =>
            {
                ir::root_global(function, *arguments.first()?)
            }
            _ => None,
        })
    })
}

/// Calls `intrinsic`, and gives its result. For the rules of [`rewrite_where`].
pub(crate) fn call(b: &Builder<'_>, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
    let parameters = arguments.iter().map(|&value| parameter(b, value));
    let parameters = parameters.collect::<Option<Vec<_>>>()?;
    let function = b.with_module(|module| {
        let has_parameters = |function: &Function| {
            let [own, wanted] = [&function.arguments, &parameters]
                .map(|list| list.iter().map(|each| (each.ty, each.name.as_deref())));
            own.eq(wanted)
        };
        let existing = placeholders(module)
            .find(|&(handle, each)| each == intrinsic && has_parameters(&module.functions[handle]));
        existing.map(|(handle, _)| handle).or_else(|| {
            let function = define(module, intrinsic, parameters)?;
            Some(module.functions.append(function, Span::UNDEFINED))
        })
    })?;
    b.call(function, arguments.to_vec())
}

/// Like [`ir::rewrite_where`], for rules that use [`call`]. Changes the handles of functions.
pub(crate) fn rewrite_where(
    module: &mut Module,
    applies: impl Fn(&Module, &Function) -> bool,
    rules: &mut impl Rules,
) {
    let known = module.functions.len();
    let is_chosen =
        |module: &Module, each: &Function| Intrinsic::of(each).is_none() && applies(module, each);
    ir::rewrite_where(module, is_chosen, rules);
    if module.functions.len() == known {
        return;
    }
    // naga wants each function before its callers.
    let mut functions: Vec<_> = module.functions.drain().collect();
    functions.rotate_left(known);
    let mut moved: Vec<_> =
        functions.into_iter().map(|(_, each, span)| module.functions.append(each, span)).collect();
    moved.rotate_right(known);
    for function in ir::functions_mut(module) {
        walk::function(function, |reference| {
            if let Reference::Function(callee) = reference {
                *callee = moved[callee.index()];
            }
        });
    }
}

/// For a `target` that has only naga's IR: keeps the placeholders whose body is the operation
/// itself, as plain functions, and refuses the rest.
pub(crate) fn lower_to_ir(module: &mut Module, target: &str) -> Result<()> {
    let refuse = |feature: &str| {
        Error::new(ErrorKind::Unsupported, format!("{feature} cannot be written in {target}"))
            .note("MSL and SPIR-V have it")
    };
    for binding in module.entry_points.iter().flat_map(|each| bindings(module, &each.function)) {
        if let Binding::Location { location, .. } = *binding
            && let Some(builtin @ (ExtraBuiltIn::Layer | ExtraBuiltIn::ViewportIndex)) =
                ExtraBuiltIn::at(location)
        {
            return Err(refuse(&format!("the builtin `{builtin}`")));
        }
    }
    for (_, global) in module.global_variables.iter() {
        let (name, traits) = TextureTraits::split(global.name.as_deref().unwrap_or_default());
        if traits.is_texel_buffer {
            return Err(
                refuse(&format!("the texel buffer `{name}`")).note("use a storage buffer instead")
            );
        }
        if traits.has_no_format {
            return Err(refuse(&format!("`{name}`, a storage image without a format,")).note(
                "name one: `layout(rgba8)` in GLSL, `[[vk::image_format(\"rgba8\")]]` in HLSL and Slang",
            ));
        }
    }
    for (_, function) in module.functions.iter_mut() {
        let Some(row) = Intrinsic::of(function).map(Intrinsic::row) else { continue };
        if !row.is_in_ir {
            return Err(refuse(row.feature));
        }
        function.name = Some(row.name.to_owned());
    }
    Ok(())
}

/// The bindings of an entry point's inputs and outputs.
fn bindings<'a>(module: &'a Module, entry: &'a Function) -> impl Iterator<Item = &'a Binding> {
    let inputs = entry.arguments.iter().map(|each| (each.ty, &each.binding));
    inputs.chain(entry.result.iter().map(|each| (each.ty, &each.binding))).flat_map(|(ty, own)| {
        let members = ir::types::members(&module.types[ty].inner).iter();
        members.flat_map(|member| &member.binding).chain(own)
    })
}
