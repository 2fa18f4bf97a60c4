//! How large an input may be. Past a limit the answer is a quick [`ErrorKind::Limit`] error.
//!
//! [`ErrorKind::Limit`]: crate::ErrorKind::Limit

pub(crate) mod module;
pub(crate) mod stack;

/// Bytes of WGSL or SPIR-V in one shader.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;

/// Functions of one shader, entry points included. The same number of global variables is allowed.
pub const MAX_FUNCTIONS: usize = 8192;

/// Declarations of any kind at the top level of WGSL.
pub const MAX_DECLARATIONS: usize = 32_768;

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

/// Clip and cull distances of one stage, together.
pub const MAX_DISTANCES: u32 = 8;

/// Expressions in the copies of functions that are given a pointer to a part of a variable, which
/// SPIR-V cannot pass.
pub const MAX_SPECIALIZED_EXPRESSIONS: usize = 1 << 20;

/// Members of a struct, nested ones too, that is read or written whole in a buffer whose layout
/// needs a type of its own.
pub const MAX_COPIED_MEMBERS: usize = 1 << 16;
