// expect: error
// The matrix takes locations 0 to 2.
struct In { @location(0) frame: mat3x3f, @location(2) uv: vec2f }
@fragment fn fs(in: In) {}
