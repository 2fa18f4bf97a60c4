//! What expressions and statements need of Metal.

use naga::{
    AddressSpace, AtomicFunction, Expression, ImageDimension, MathFunction, Module, Scalar,
    ShaderStage, Statement, TypeInner,
    valid::{FunctionInfo, ModuleInfo},
};

use super::{DEBUG_PRINTF, Language, Need, RAY_PIPELINES, VERTEX_SUBGROUPS, types::need_of_scalar};
use crate::{
    Result,
    back::memory_barriers,
    ir::{self, Value, walk},
};

pub(super) fn check(
    module: &Module,
    info: &ModuleInfo,
    stage: ShaderStage,
    language: &mut Language,
) -> Result<()> {
    // Without such a type, the most common operations need no check of their operands.
    let has_rare_types = ir::types::has_type(module, |ty| {
        matches!(ty, TypeInner::Atomic(Scalar::U64) | TypeInner::CooperativeMatrix { .. })
    });
    let (mut blocks, mut has_memory_barrier) = (Vec::new(), false);
    for (id, function) in ir::functions(module) {
        let code = Code { module, info: id.info(info), stage, has_rare_types };
        for (value, expression) in function.expressions.iter() {
            if let need @ Some(_) = code.expression(expression) {
                language.meet(need, || function.expressions.get_span(value))?;
            }
        }
        blocks.push(&function.body);
        while let Some(block) = blocks.pop() {
            for (statement, span) in block.span_iter() {
                has_memory_barrier |= matches!(statement, Statement::MemoryBarrier(_));
                match code.statement(statement) {
                    None if walk::has_blocks(statement) => blocks.extend(walk::blocks(statement)),
                    None => {}
                    need => language.meet(need, || *span)?,
                }
            }
        }
    }
    let unpaired = has_memory_barrier.then(|| memory_barriers::find_unpaired(module)).flatten();
    let need = Need::Never(memory_barriers::WHAT, memory_barriers::WAY_OUT);
    unpaired.map_or(Ok(()), |span| language.meet(Some(need), || span))
}

const WIDE_ATOMIC: Need = Need::Never(
    "this use of a 64-bit atomic",
    "Metal has only `atomicMin` and `atomicMax` of a storage buffer, with no result",
);

struct Code<'a> {
    module: &'a Module,
    info: &'a FunctionInfo,
    stage: ShaderStage,
    has_rare_types: bool,
}

impl Code<'_> {
    fn expression(&self, expression: &Expression) -> Option<Need> {
        match *expression {
            Expression::Literal(literal) => need_of_scalar(literal.scalar()),
            Expression::As { target, .. } => need_of_scalar(target),
            Expression::Math { fun: MathFunction::Outer, .. } => {
                Some(Need::Never("an outer product", "build the matrix column by column"))
            }
            Expression::Binary { left, right, .. } if self.has_rare_types => [left, right]
                .iter()
                .any(|&operand| matches!(self.shape(operand), TypeInner::CooperativeMatrix { .. }))
                .then_some(Need::Never(
                    "an operator on a cooperative matrix",
                    "Metal has only `coopMultiplyAdd`",
                )),
            Expression::CooperativeLoad { data, .. } => self.cooperative_memory(data.pointer),
            Expression::Load { pointer } => self.is_wide_atomic(pointer).then_some(WIDE_ATOMIC),
            Expression::ImageSample { image, offset: Some(_), .. } => {
                matches!(self.shape(image), TypeInner::Image { dim: ImageDimension::D1, .. })
                    .then_some(Need::Never(
                        "an offset into a 1D texture",
                        "add it to the coordinate",
                    ))
            }
            _ => None,
        }
    }

    fn statement(&self, statement: &Statement) -> Option<Need> {
        match *statement {
            Statement::Store { pointer, .. } | Statement::WorkGroupUniformLoad { pointer, .. } => {
                self.is_wide_atomic(pointer).then_some(WIDE_ATOMIC)
            }
            Statement::Atomic { pointer, fun, result, .. } if self.is_wide_atomic(pointer) => {
                let is_in_buffer =
                    self.shape(pointer).pointer_space() != Some(AddressSpace::WorkGroup);
                let is_extreme = matches!(fun, AtomicFunction::Min | AtomicFunction::Max);
                (!is_in_buffer || !is_extreme || result.is_some()).then_some(WIDE_ATOMIC)
            }
            Statement::ImageAtomic { array_index: Some(_), .. } => Some(Need::Never(
                "a 64-bit atomic on a texture array",
                "use a 3D texture, or bind one layer as a 2D texture",
            )),
            Statement::SubgroupGather { argument, .. }
            | Statement::SubgroupCollectiveOperation { argument, .. } => {
                Some(match self.shape(argument).scalar_width() {
                    Some(8) => {
                        Need::Never("a subgroup operation on 64 bits", "use two 32-bit halves")
                    }
                    _ => self.subgroups(),
                })
            }
            Statement::SubgroupBallot { .. } => Some(self.subgroups()),
            Statement::CooperativeStore { data, .. } => self.cooperative_memory(data.pointer),
            Statement::DebugPrintf { .. } => Some(Need::Since("`debugPrintf`", DEBUG_PRINTF)),
            Statement::RayPipelineFunction(_) | Statement::HitObject { .. } => Some(RAY_PIPELINES),
            _ => None,
        }
    }

    fn cooperative_memory(&self, pointer: Value) -> Option<Need> {
        let element = self.shape(pointer).pointer_base_type()?;
        matches!(element.inner_with(&self.module.types), TypeInner::Vector { .. }).then_some(
            Need::Never("a cooperative matrix in an array of vectors", "use an array of scalars"),
        )
    }

    fn subgroups(&self) -> Need {
        match self.stage {
            ShaderStage::Vertex => VERTEX_SUBGROUPS,
            _ => Need::Since("a subgroup operation", (2, 3)),
        }
    }

    fn shape(&self, value: Value) -> &TypeInner {
        self.info[value].ty.inner_with(&self.module.types)
    }

    fn is_wide_atomic(&self, pointer: Value) -> bool {
        self.has_rare_types
            && matches!(*self.shape(pointer), TypeInner::Pointer { base, .. }
            if matches!(self.module.types[base].inner, TypeInner::Atomic(Scalar::U64)))
    }
}
