//! Keeping texel addresses inside their texture.

use naga::{Expression, ImageQuery, TypeInner};

use super::StorageLayers;
use crate::ir::{self, Builder, Value};

/// The operands of a `textureLoad`.
pub(super) struct Load {
    pub(super) image: Value,
    pub(super) coordinate: Value,
    pub(super) array_index: Option<Value>,
    pub(super) sample: Option<Value>,
    pub(super) level: Option<Value>,
}

/// The same load, of the nearest texel that exists.
pub(super) fn clamped_load(b: &Builder<'_>, load: Load, storage_layers: StorageLayers) -> Value {
    let image = load.image;
    let leaves_layer = storage_layers == StorageLayers::LeftToWgpu
        && matches!(b.shape_of(image), Some(TypeInner::Image { class, .. }) if !class.is_mipmapped());
    // A negative number converts to a large one, so one `min` bounds both ends.
    let below = |value, query| {
        if b.inspect(|module, function| ir::constant_integer(module, function, value)) == Some(0) {
            return value;
        }
        let count = b.query(image, query);
        b.min(b.to_u32(value), b.subtract(count, b.splat(b.vector_size_of(count), 1_u32)))
    };
    // The size depends on the level, which must be valid to ask for it.
    let level = load.level.map(|level| below(level, ImageQuery::NumLevels));
    b.append(Expression::ImageLoad {
        image,
        coordinate: below(load.coordinate, ImageQuery::Size { level }),
        array_index: load
            .array_index
            .map(|layer| if leaves_layer { layer } else { below(layer, ImageQuery::NumLayers) }),
        sample: load.sample.map(|sample| below(sample, ImageQuery::NumSamples)),
        level,
    })
}

/// Whether a storage texture has the texel. A write is skipped if not: clamping would spoil another.
pub(super) fn has_texel(
    b: &Builder<'_>,
    image: Value,
    coordinate: Value,
    layer: Option<Value>,
) -> Value {
    let is_below = |value, query| b.all(b.less(b.to_u32(value), b.query(image, query)));
    let in_plane = is_below(coordinate, ImageQuery::Size { level: None });
    layer.map_or(in_plane, |layer| b.both(in_plane, is_below(layer, ImageQuery::NumLayers)))
}
