// expect: wgsl msl
// The builtin stays, and a carrier serves the fragment stage. A uniform switches the planes.
enable clip_distances;
struct Out { @builtin(position) position: vec4f, @builtin(clip_distances) d: array<f32, 2> }
@vertex fn vs(@location(0) p: vec4f) -> Out { return Out(p, array(p.x, p.y)); }
struct Scene { planes_on: i32 }
@group(0) @binding(0) var<uniform> scene: Scene;
@fragment fn fs(@builtin(clip_distances) d: array<f32, 2>, @builtin(position) at: vec4f) -> @location(0) f32 { return d[u32(at.x)]; }
