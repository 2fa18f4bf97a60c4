//! Tessellation and geometry stages, lowered to compute and vertex stages.
