//! Tessellation and geometry stages, lowered to compute and vertex stages.

#[expect(dead_code, reason = "no lowering calls it yet")]
mod tessellator;
