// expect: wgsl
// Compiled apart, the stages meet at the last location.
enable clip_distances;
struct Out { @builtin(position) position: vec4f, @builtin(clip_distances) d: array<f32, 2> }
@vertex fn vs(@location(0) p: vec4f) -> Out { return Out(p, array(p.x, p.y)); }
@fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }
