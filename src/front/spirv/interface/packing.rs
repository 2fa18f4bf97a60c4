//! Variables that share a location, by `Component`, become one vector.
//!
//! ```glsl
//! layout(location = 0, component = 0) in vec2 a;   // before
//! layout(location = 0, component = 3) in float b;
//! layout(location = 0) in vec4 a_b;                // after: `a` is its xy, and `b` its w
//! ```

use std::{collections::BTreeMap, num::NonZeroU32, ops::Range};

use naga::{Binding, BuiltIn, Span};

use super::{Piece, Slot};
use crate::{
    Error, ErrorKind, Result,
    ir::types,
    stage::{ExtraBuiltIn, Leaf, LeafType, Port},
};

const VERTICES_OF_A_TRIANGLE: Option<NonZeroU32> = NonZeroU32::new(3);

/// An input or output of the wrapper, and the pieces that it carries.
pub(in crate::front::spirv) struct Pack<'a> {
    pub leaf: Leaf,
    pub pieces: Vec<&'a Piece>,
}

impl Piece {
    /// Which components of its pack it is.
    pub(super) fn components(&self) -> Range<u32> {
        let first = match self.slot {
            Slot::Location { component, .. } => component,
            Slot::BuiltIn(_) => 0,
        };
        first..first.saturating_add(self.ty.components())
    }

    fn binding(&self, is_dual_source: bool) -> Binding {
        match self.slot {
            Slot::BuiltIn(builtin) => Binding::BuiltIn(builtin),
            Slot::Location { location, blend_src, interpolation, sampling, .. } => {
                let blend_src = is_dual_source.then_some(blend_src);
                Binding::Location {
                    location,
                    interpolation,
                    sampling,
                    blend_src,
                    per_primitive: false,
                }
            }
        }
    }
}

pub(in crate::front::spirv) fn pack(pieces: &[Piece]) -> Result<Vec<Pack<'_>>> {
    let is_dual_source =
        pieces.iter().any(|piece| matches!(piece.slot, Slot::Location { blend_src: 1.., .. }));
    let mut packs: BTreeMap<Port, Pack> = BTreeMap::new();
    for piece in pieces {
        let ty = match piece.slot {
            Slot::BuiltIn(BuiltIn::ClipDistances | BuiltIn::CullDistance) => piece.ty,
            Slot::BuiltIn(builtin) => Leaf::builtin(builtin).ty,
            Slot::Location { location, .. } => {
                let own =
                    LeafType { length: piece.ty.length.and(VERTICES_OF_A_TRIANGLE), ..piece.ty };
                ExtraBuiltIn::at(location).map_or(own, ExtraBuiltIn::ty)
            }
        };
        let leaf = Leaf {
            name: piece.name.clone(),
            ty,
            binding: piece.binding(is_dual_source),
            span: Span::UNDEFINED,
        };
        let pack =
            packs.entry(leaf.port()).or_insert(Pack { leaf: leaf.clone(), pieces: Vec::new() });
        if leaf.location().is_some() {
            pack.make_room(piece, &leaf)?;
        }
        pack.pieces.push(piece);
    }
    let mut packs: Vec<_> = packs.into_values().collect();
    if is_dual_source {
        match_blend_sources(&mut packs);
    }
    Ok(packs)
}

/// naga requires both blend sources, with the same type. What the shader leaves out is zero.
fn match_blend_sources(packs: &mut Vec<Pack<'_>>) {
    let mut sources: Vec<_> = packs.iter_mut().filter(|it| it.leaf.location() == Some(0)).collect();
    let components = sources.iter().map(|it| it.leaf.ty.components()).max().unwrap_or(1);
    for source in &mut sources {
        source.leaf.ty.size = types::vector_size(components as usize);
    }
    if let [second] = sources.as_slice() {
        let mut leaf = Leaf { name: "unwritten".to_owned(), ..second.leaf.clone() };
        if let Binding::Location { blend_src: Some(source @ 1), .. } = &mut leaf.binding {
            *source = 0;
            packs.insert(0, Pack { leaf, pieces: Vec::new() });
        }
    }
}

impl Pack<'_> {
    /// Widens the leaf for `piece`, whose leaf would be `own` if it shared no location.
    fn make_room(&mut self, piece: &Piece, own: &Leaf) -> Result<()> {
        let error = |message: String| Error::new(ErrorKind::Interface, message);
        let (port, name, wanted) = (own.port(), &piece.name, piece.components());
        if wanted.end > 4 {
            return Err(error(format!("`{name}` reaches past the last component of `{port}`")));
        }
        for other in &self.pieces {
            let (taken, both) = (other.components(), format!("`{}` and `{name}`", other.name));
            if taken.start < wanted.end && wanted.start < taken.end {
                return Err(error(format!("{both} overlap at `{port}`")));
            }
            if own.binding != self.leaf.binding || own.ty.scalar != self.leaf.ty.scalar {
                return Err(error(format!(
                    "{both} share `{port}`, but not their type and qualifiers"
                )));
            }
        }
        if !self.pieces.is_empty() {
            self.leaf.name = format!("{}_{name}", self.leaf.name);
        }
        self.leaf.ty.size = types::vector_size(wanted.end.max(self.leaf.ty.components()) as usize);
        Ok(())
    }
}
