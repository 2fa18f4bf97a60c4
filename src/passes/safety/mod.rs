//! Loop bounds, zeroed workgroup memory and checked division.
