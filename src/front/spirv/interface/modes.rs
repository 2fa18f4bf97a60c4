//! Execution modes.

use naga::{ConservativeDepth, EarlyDepthTest, ShaderStage};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode as Mode, ExecutionModel};

use super::Stage;
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Entry, Id, Type},
        constants::lengths::Evaluator,
        errors::{malformed, unsupported},
    },
};

pub(in crate::front::spirv) fn check_signature(binary: &Binary, entry: &Entry) -> Result<()> {
    let function = binary.function(entry.function)?;
    if !function.parameters.is_empty() || binary.ty(function.result)? != Type::Void {
        return Err(malformed(format!(
            "the entry point `{}` takes or returns a value",
            entry.name
        )));
    }
    Ok(())
}

pub(super) fn stage(binary: &Binary, entry: &Entry, evaluator: &mut Evaluator) -> Result<Stage> {
    check_signature(binary, entry)?;
    let mut stage = Stage {
        name: entry.name.clone(),
        kind: match entry.model {
            ExecutionModel::Vertex => ShaderStage::Vertex,
            ExecutionModel::Fragment => ShaderStage::Fragment,
            _ => ShaderStage::Compute,
        },
        function: entry.function,
        early_depth_test: None,
        workgroup_size: [0; 3],
        inputs: Vec::new(),
        outputs: Vec::new(),
        extra_inputs: Vec::new(),
        per_sample: false,
        demoted: None,
    };

    let mut evaluate = |[x, y, z]: [Id; 3]| {
        let mut one = |id| evaluator.evaluate(binary, id);
        Ok::<_, crate::Error>([one(x)?, one(y)?, one(z)?])
    };
    for (mode, operands) in &entry.modes {
        let mut set_conservative = |conservative| {
            stage.early_depth_test.get_or_insert(EarlyDepthTest::Allow { conservative });
        };
        match (mode, operands.as_slice()) {
            (Mode::OriginUpperLeft | Mode::DepthReplacing, _) => {}
            (Mode::DepthGreater, _) => set_conservative(ConservativeDepth::GreaterEqual),
            (Mode::DepthLess, _) => set_conservative(ConservativeDepth::LessEqual),
            (Mode::DepthUnchanged, _) => set_conservative(ConservativeDepth::Unchanged),
            (Mode::EarlyFragmentTests, _) => stage.early_depth_test = Some(EarlyDepthTest::Force),
            (Mode::LocalSize, &[x, y, z]) => stage.workgroup_size = [x, y, z],
            (Mode::LocalSizeId, &[x, y, z]) => stage.workgroup_size = evaluate([x, y, z])?,
            (Mode::OriginLowerLeft, _) => {
                return Err(unsupported("a lower-left origin (`OriginLowerLeft`)")
                    .note("compile for Vulkan (`glslangValidator -V`), not for OpenGL"));
            }
            (Mode::Xfb, _) => return Err(unsupported("transform feedback")),
            (other, _) => return Err(unsupported(format!("the execution mode `{other:?}`"))),
        }
    }

    // This constant, which the reader ignores, takes precedence.
    let is_size = |id: &&Id| {
        binary.decoration(**id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
    };
    if let (Some(&size), ShaderStage::Compute) = (binary.globals.iter().find(is_size), stage.kind)
        && let &[x, y, z] = binary.definition(size)?.operands.as_slice()
    {
        stage.workgroup_size = evaluate([x, y, z])?;
    }
    Ok(stage)
}
