//! Tessellation and geometry stages, lowered to compute and vertex stages.

pub(crate) mod state;
#[expect(dead_code, reason = "no lowering calls it yet")]
pub(crate) mod tessellator;
