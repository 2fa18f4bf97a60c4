//! Primitive input.
