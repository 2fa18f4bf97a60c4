// What every kernel is given. `src` holds whole numbers below 256, so all results are exact.
struct Params { n: u32, width: u32, height: u32, taps: u32 }
@group(0) @binding(0) var<storage> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<uniform> p: Params;
