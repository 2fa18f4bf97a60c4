//! Where the samples of a pixel are.

use crate::{Error, ErrorKind, Result};

/// The standard sample positions of Vulkan, Metal and Direct3D, in pixels from the pixel's centre,
/// with y pointing down.
pub(crate) fn sample_offsets(count: u32) -> Result<Vec<[f32; 2]>> {
    let sixteenths: &[[i8; 2]] = match count {
        1 => &[[0, 0]],
        2 => &[[4, 4], [-4, -4]],
        4 => &[[-2, -6], [6, -2], [-6, 2], [2, 6]],
        8 => &[[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]],
        #[rustfmt::skip]
        16 => &[
            [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
            [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
        ],
        _ => {
            let message = format!("there are no standard sample positions for {count} samples");
            return Err(Error::new(ErrorKind::PipelineState, message)
                .note("the count must be 1, 2, 4, 8 or 16"));
        }
    };
    Ok(sixteenths.iter().map(|offset| offset.map(|each| f32::from(each) / 16.0)).collect())
}
