// expect: error
// An override has neither a default nor a value.
override gain: f32;
@fragment fn fs() -> @location(0) f32 { return gain; }
