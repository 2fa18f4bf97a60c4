// expect: error
// The only location is taken.
enable clip_distances;
struct Out { @builtin(position) position: vec4f, @builtin(clip_distances) d: array<f32, 2>, @location(0) z: f32 }
@vertex fn vs(@location(0) p: vec4f) -> Out { return Out(p, array(p.x, p.y), p.z); }
