// expect: error
// A map must have every resource: no slot is faked.
@group(0) @binding(0) var<uniform> a: f32;
@group(0) @binding(1) var<uniform> b: f32;
@fragment fn fs() -> @location(0) f32 { return a + b; }
