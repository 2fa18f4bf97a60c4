//! Standard WGSL that naga alone refuses or misreads.
