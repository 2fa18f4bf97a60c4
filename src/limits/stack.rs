//! Stack space for naga's recursion.

use crate::{Error, ErrorKind, Result};

/// An unoptimized naga needs up to this much stack for each level of nesting.
const BYTES_PER_LEVEL: usize = 48 << 10;

/// This many levels fit in half of a 2 MiB stack, the default for Rust's threads.
const LEVELS_ON_ANY_STACK: usize = (1 << 20) / BYTES_PER_LEVEL;

/// Runs `work`, which recurses up to `levels` deep: on a thread with a larger stack, if that is deep.
pub(crate) fn with_stack<T: Send>(
    levels: usize,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if levels <= LEVELS_ON_ANY_STACK || cfg!(target_family = "wasm") {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size((2 << 20) + levels * BYTES_PER_LEVEL);
        let running = thread.spawn_scoped(scope, work).map_err(|cause| {
            Error::new(
                ErrorKind::Limit,
                format!("there is no stack for a shader that nests this deep: {cause}"),
            )
        })?;
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
