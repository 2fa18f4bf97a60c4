// expect: wgsl msl reflection
// Components are dropped, or padded with (0, 0, 0, 1). Two attributes share a word.
@vertex fn vs(@location(0) a: vec2f, @location(1) b: vec4f, @location(2) c: vec4u, @location(3) d: f32) -> @builtin(position) vec4f {
  return b + vec4f(c) + vec4f(a, d, 0.0);
}
