// expect: error
// No buffer has location 1.
@vertex fn vs(@location(0) corner: vec4f, @location(1) shift: vec4f, @builtin(instance_index) n: u32) -> @builtin(position) vec4f { return corner + shift * f32(n); }
