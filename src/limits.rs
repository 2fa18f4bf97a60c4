//! How large an input may be. Past a limit the answer is a quick [`ErrorKind::Limit`] error.
//!
//! [`ErrorKind::Limit`]: crate::ErrorKind::Limit

/// Bytes of WGSL or SPIR-V in one shader.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;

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
