//! Drop in.
