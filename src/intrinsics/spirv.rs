//! Intrinsics in SPIR-V.
