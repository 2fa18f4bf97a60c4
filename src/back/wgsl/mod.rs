//! WGSL.

mod attributes;
mod bitcasts;
mod browser;
mod constant_operands;
mod enables;
mod literals;
mod missing_operations;
mod names;
mod nesting;
mod non_finite;
mod plain_barriers;
mod result_structs;
mod static_uses;
mod unsupported;

use naga::{
    Module,
    back::wgsl,
    valid::{Capabilities, ModuleInfo},
};

use super::{
    Backend, Lengths, Platform, PointSize, StorageLayers, Traits, WriterChecks,
    fixes::{
        self,
        padding::{Gaps, pad_buffers},
    },
};
use crate::{
    Result, intrinsics, ir, limits::output::CappedText, passes::inverse::expand_inverse,
    reflection::StageReflection,
};

/// How to write WGSL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WgslTarget {
    /// Writes for a browser instead of wgpu. Off by default.
    ///
    /// The text then has `enable subgroups;` if it needs that, which naga and wgpu cannot parse.
    /// A shader that needs one of wgpu's own extensions is an error.
    pub for_browser: bool,
}

impl Backend for WgslTarget {
    type Code = String;

    fn traits(&self) -> Traits<'_> {
        Traits {
            name: "WGSL",
            capabilities: wgsl::supported_capabilities() - Capabilities::CULL_DISTANCE,
            point_size: PointSize::Optional,
            storage_layers: StorageLayers::LeftToWgpu,
            checks: WriterChecks::NONE,
            platform: Platform::Other,
            lengths: Lengths::Native,
        }
    }

    fn keeps_unused_resources(&self) -> bool {
        true
    }

    fn prepare(&self, module: &mut Module) -> Result<()> {
        intrinsics::lower_to_ir(module, "WGSL")?;
        unsupported::check(module)?;
        fixes::fall_through::lower(module);
        fixes::final_return::add(module);
        fixes::signed_texels::convert(module);
        fixes::pointer_arguments::pass_whole_variables(module)?;
        fixes::half_parts::widen(module);
        bitcasts::lower(module);
        browser::add_ballot_predicates(module);
        plain_barriers::spell_out(module);
        expand_inverse(module);
        missing_operations::lower(module);
        result_structs::declare(module);
        let made_at_run_time = non_finite::make_at_run_time(module);
        let padded = pad_buffers(module, |_| Some(Gaps::Explicit))?;
        if made_at_run_time || padded {
            // The writer would still declare the constants and types that were replaced.
            *module = ir::extract(module, &module.entry_points[0]);
        }

        // These look at the code as it will be written.
        constant_operands::bind_with_let(module);
        nesting::limit(module)?;
        enables::declare_types(module);
        fixes::cooperative_types::declare(module);
        names::rename_stage_variables(module);
        if self.for_browser {
            browser::refuse_wgpu_extensions(module)?;
        }
        Ok(())
    }

    fn write(
        &self,
        module: Module,
        info: &ModuleInfo,
        stage: &mut StageReflection,
    ) -> Result<String> {
        let mut output = CappedText::default();
        let written =
            wgsl::Writer::new(&mut output, wgsl::WriterFlags::empty()).write(&module, info);
        written.map_err(|cause| output.explain(&cause))?;
        let mut code = output.text;
        stage.entry_point = names::entry_point(&module);
        literals::keep_in_range(&mut code);
        static_uses::restore(&mut code, &module, info, &stage.entry_point);
        attributes::restore(&mut code, &module, &stage.entry_point);
        if self.for_browser {
            browser::enable_subgroups(&mut code, &module, stage);
        }
        Ok(code)
    }
}
