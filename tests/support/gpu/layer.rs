//! What the validation layer says. It calls back on the thread that made the faulty call, so each
//! test sees its own messages only.

use std::cell::RefCell;

/// What the layer says of the SPIR-V that wgpu itself writes for `sample_mask`.
pub const SCALAR_SAMPLE_MASK: &str = "VUID-SampleMask-SampleMask-04359";

/// What older layers say of wgpu's SPIR-V for WGSL text, whose `OpSource` they do not know.
pub const WGSL_SOURCE: &str = "Invalid source language operand";

thread_local! {
    static MESSAGES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Collector;

impl log::Log for Collector {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("wgpu_hal::vulkan")
    }

    fn log(&self, record: &log::Record<'_>) {
        let message = record.args().to_string();
        if self.enabled(record.metadata()) && message.starts_with("VALIDATION") {
            MESSAGES.with_borrow_mut(|messages| messages.push(message));
        }
    }

    fn flush(&self) {}
}

pub(super) fn listen() {
    log::set_logger(&Collector).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
}

pub(super) fn take_messages() -> Vec<String> {
    MESSAGES.take()
}

#[track_caller]
pub(super) fn assert_silent() {
    let messages = take_messages();
    assert!(messages.is_empty(), "the validation layer says:\n{}", messages.join("\n"));
}

/// Runs `action`, and forgets those of its messages that contain `text`.
pub fn tolerating<T>(text: &str, action: impl FnOnce() -> T) -> T {
    let mut earlier = take_messages();
    let result = action();
    earlier.extend(take_messages().into_iter().filter(|message| !message.contains(text)));
    MESSAGES.set(earlier);
    result
}
