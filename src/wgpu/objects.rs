//! Making wgpu's layouts, and catching its errors.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use wgpu::{Backend, BindGroupLayout, Device, ErrorFilter, Label, PipelineLayout};

use super::Layout;
use crate::{Error, ErrorKind, Result};

impl Layout {
    /// The pipeline layout, and the layout of each group that is no gap.
    ///
    /// wgpu treats group layouts with equal entries as one, so these match the caller's.
    pub(super) fn create(
        &self,
        device: &Device,
        label: Label<'_>,
    ) -> (PipelineLayout, Vec<Option<BindGroupLayout>>) {
        let create = |entries: &Vec<_>| {
            let descriptor = wgpu::BindGroupLayoutDescriptor { label, entries };
            (!entries.is_empty()).then(|| device.create_bind_group_layout(&descriptor))
        };
        let groups: Vec<_> = self.groups.iter().map(create).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups.iter().map(Option::as_ref).collect::<Vec<_>>(),
            immediate_size: self.immediate_size,
        });
        (layout, groups)
    }
}

/// Runs `create`, and returns the first error that it causes on `device`.
///
/// A browser reports errors later, so there they go to the device's error handler.
pub(super) fn catch_errors<T>(device: &Device, create: impl FnOnce() -> Result<T>) -> Result<T> {
    if device.adapter_info().backend == Backend::BrowserWebGpu {
        return create();
    }
    let internal = device.push_error_scope(ErrorFilter::Internal);
    let validation = device.push_error_scope(ErrorFilter::Validation);
    let created = create();
    let [validation, internal] = [validation, internal].map(|scope| {
        match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(error) => error,
            Poll::Pending => None,
        }
    });
    let created = created?;
    let Some(cause) = validation.or(internal) else { return Ok(created) };
    let text = cause.to_string();
    let lines = text.lines().map(str::trim);
    let lines = lines.filter(|line| !["", "Validation Error", "Caused by:"].contains(line));
    Err(lines.fold(Error::new(ErrorKind::PipelineState, "wgpu rejects the pipeline"), Error::note))
}
