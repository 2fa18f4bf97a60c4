//! Demotion.
