//! The code that the generated stages share, written in WGSL and linked into their modules.

use naga::{FastHashMap, Function, Handle, Module, ResourceBinding};

use super::shape::Shape;
use crate::{
    Error, ErrorKind, Result,
    ir::{self, Builder, Global, Value},
};

/// The invocations in a workgroup, unless a control stage needs one workgroup for each patch.
pub(super) const LANES: u32 = 64;

/// The items, or positions in strips, that one invocation sums up.
pub(super) const BLOCK_ITEMS: u32 = 64;

/// Where the scratch buffer is until the pipeline's bindings are laid out.
pub(crate) const SCRATCH: ResourceBinding =
    ResourceBinding { group: u32::MAX - 1, binding: u32::MAX - 1 };

/// Likewise the index buffer.
pub(crate) const INDICES: ResourceBinding =
    ResourceBinding { group: u32::MAX - 1, binding: u32::MAX };

/// Which generated stage the code is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Vertices,
    Strips,
    Control,
    Geometry,
    PrefixSum,
    /// The vertex stage of the final draw, which may not write.
    Draw,
}

/// The shared functions, in some module.
#[derive(Clone, Debug)]
pub(super) struct Library {
    functions: FastHashMap<String, Handle<Function>>,
    scratch: Global,
}

impl Library {
    /// Adds to `module` what `part` needs.
    pub(super) fn link(module: &mut Module, shape: &Shape, part: Part) -> Result<Self> {
        let library = naga::front::wgsl::parse_str(&source(shape, part))
            .map_err(|cause| Error::from_cause(ErrorKind::Internal, &cause))?;
        let linked = ir::link(module, &library)?;
        let names =
            library.functions.iter().map(|(_, function)| function.name.clone().unwrap_or_default());
        let globals = &module.global_variables;
        let scratch = globals.fetch_if(|global| global.binding == Some(SCRATCH));
        Ok(Self {
            functions: names.zip(linked.functions).collect(),
            scratch: scratch
                .ok_or_else(|| Error::new(ErrorKind::Internal, "there is no scratch buffer"))?,
        })
    }

    /// The result of the function `name`.
    pub(super) fn call(&self, b: &Builder<'_>, name: &str, arguments: &[Value]) -> Value {
        b.call(self.functions[name], arguments.to_vec()).expect("the function has a result")
    }

    /// Calls the function `name`, which has no result.
    pub(super) fn run(&self, b: &Builder<'_>, name: &str, arguments: &[Value]) {
        b.call(self.functions[name], arguments.to_vec());
    }

    /// A pointer to the word of the scratch buffer that is `offset` behind `address`.
    pub(super) fn word(&self, b: &Builder<'_>, address: Value, offset: u32) -> Value {
        b.element(
            b.global(self.scratch),
            if offset == 0 { address } else { b.add(address, offset) },
        )
    }
}

fn source(shape: &Shape, part: Part) -> String {
    let declare = |at: ResourceBinding, access: &str, name: &str| {
        format!(
            "@group({}u) @binding({}u) var<storage, {access}> {name}: array<u32>;\n",
            at.group, at.binding
        )
    };
    let mut source = shape.wgsl_constants() + include_str!("draw.wgsl");
    if part == Part::Draw {
        source += &declare(SCRATCH, "read", "scratch");
    } else {
        source += &declare(SCRATCH, "read_write", "scratch");
        source += &declare(INDICES, "read", "indices");
        source += include_str!("compute.wgsl");
    }
    if let (Part::Control | Part::Draw, Some(tessellation)) = (part, &shape.tessellation) {
        source += &tessellation.modes.wgsl();
        source += if part == Part::Draw {
            include_str!("evaluation.wgsl")
        } else {
            include_str!("control.wgsl")
        };
    }
    if matches!(part, Part::Geometry | Part::Draw) && shape.geometry.is_some() {
        source += include_str!("emitted.wgsl");
    }
    source
        + match part {
            Part::Strips => include_str!("strips.wgsl"),
            Part::Geometry => include_str!("geometry.wgsl"),
            Part::PrefixSum => include_str!("prefix_sum.wgsl"),
            Part::Vertices | Part::Control | Part::Draw => "",
        }
}
