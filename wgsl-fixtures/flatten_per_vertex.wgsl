// expect: wgsl
// Each leaf of a per-vertex input is an array over the three vertices.
enable wgpu_per_vertex;
@fragment fn fs(@location(0) @interpolate(per_vertex) pairs: array<array<f32, 2>, 3>) -> @location(0) f32 {
    return pairs[2][1];
}
