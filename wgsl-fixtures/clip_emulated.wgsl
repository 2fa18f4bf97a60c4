// expect: wgsl msl
// A clipped fragment runs on with its writes switched off, and is discarded at the end.
enable clip_distances;
struct Out { @builtin(position) position: vec4f, @builtin(clip_distances) d: array<f32, 2> }
@vertex fn vs(@location(0) p: vec4f) -> Out { return Out(p, array(p.x, p.y)); }
@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
@fragment fn fs() -> @location(0) u32 { return atomicAdd(&count, 1u); }
