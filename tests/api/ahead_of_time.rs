//! Ahead of time.
