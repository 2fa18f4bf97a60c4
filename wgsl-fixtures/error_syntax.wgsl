// expect: error
// naga's own diagnostics come through.
@fragment fn fs() -> @location(0) f32 { return missing; }
