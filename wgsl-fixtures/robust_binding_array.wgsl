// expect: wgsl msl
// An unsized binding array takes its count from the pipeline, and each buffer has its own size.
enable wgpu_binding_array;
struct List { items: array<u32> }
@group(0) @binding(0) var<storage> lists: binding_array<List>;
@fragment fn fs(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 { return lists[i].items[i]; }
