//! How large an input may be. Past a limit the answer is a quick [`ErrorKind::Limit`] error.

pub(crate) mod module;
pub(crate) mod names;
pub(crate) mod output;
pub(crate) mod stack;

use naga::Span;

use crate::{Error, ErrorKind};

/// Bytes of WGSL or SPIR-V in one shader.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;

/// Functions of one shader, entry points included. The same number of global variables is allowed.
pub const MAX_FUNCTIONS: usize = 8192;

/// Declarations of any kind at the top level of WGSL.
pub const MAX_DECLARATIONS: usize = 32_768;

/// Words (names, keywords and numbers) and operators in one WGSL function. As many are allowed
/// outside all functions.
pub const MAX_FUNCTION_LENGTH: usize = 160_000;

/// Words of WGSL, with each use of a constant or a type counted as its whole definition.
pub const MAX_EXPANDED_WORDS: usize = 1 << 22;

/// Bytes of one name or string in WGSL.
pub const MAX_NAME_BYTES: usize = 1024;

/// Bytes of one name in SPIR-V or in a module. A much longer one would not fit an instruction.
pub const MAX_MODULE_NAME_BYTES: usize = 65_536;

/// Arguments of one function, as in SPIR-V.
pub const MAX_ARGUMENTS: usize = 255;

/// Case values of one `switch`, as in SPIR-V.
pub const MAX_SWITCH_CASES: usize = 16_383;

/// Members of one struct, as in SPIR-V. Here those of the structs inside it count too, and so
/// does each column of a matrix.
pub const MAX_STRUCT_MEMBERS: usize = 16_383;

/// Numbers in one constant or initializer at module scope.
pub const MAX_CONSTANT_VALUES: usize = 1 << 20;

/// Brackets of any kind inside one another, in WGSL.
pub const MAX_BRACKET_DEPTH: usize = 160;

/// Operators and brackets on the longest path through one WGSL statement. A chain such as
/// `a + b + c` is as deep as it is long.
pub const MAX_EXPRESSION_DEPTH: usize = 2048;

/// Blocks inside one another. Each `else if` is one deeper than the last, and a `for` is two.
/// Metal's compiler stops at 256.
pub const MAX_BLOCK_DEPTH: usize = 200;

/// Inputs, or outputs, of one entry point, with arrays, matrices and structs flattened.
pub const MAX_INTERFACE_LEAVES: usize = 128;

/// Every `@location` is below this.
pub const MAX_LOCATIONS: u32 = 4096;

/// Arrays and structs inside one another.
pub const MAX_TYPE_DEPTH: usize = 64;

/// Vertex buffers of one pipeline, empty slots included.
pub const MAX_VERTEX_BUFFERS: usize = 32;

/// Vertex attributes of one pipeline.
pub const MAX_VERTEX_ATTRIBUTES: usize = 128;

/// Bytes from one vertex to the next.
pub const MAX_VERTEX_STRIDE: u64 = 65_536;

/// Control points of one patch, into or out of the control stage.
pub const MAX_PATCH_POINTS: u32 = 32;

/// Vertices that one invocation of a geometry stage emits.
pub const MAX_EMITTED_VERTICES: u32 = 1024;

/// Invocations of a geometry stage for one primitive.
pub const MAX_GEOMETRY_INVOCATIONS: u32 = 32;

/// Clip and cull distances of one stage, together.
pub const MAX_DISTANCES: u32 = 8;

/// Expressions in the copies of functions that are given a pointer to a part of a variable, which
/// SPIR-V cannot pass.
pub const MAX_SPECIALIZED_EXPRESSIONS: usize = 1 << 20;

/// Members and elements that one stage copies one by one, where a target cannot load or store a
/// whole struct or array of a buffer. A copy that is a loop counts one element.
pub const MAX_COPIED_MEMBERS: usize = 1 << 20;

/// Bytes of MSL, WGSL or SPIR-V for one stage.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;

/// The error for a shader that passes `limit` at `span`.
pub(crate) fn too_many(limit: usize, what: &str, span: Span) -> Error {
    Error::new(ErrorKind::Limit, format!("the shader has more than {limit} {what}"))
        .label(span, "the limit is passed here")
}
