// expect: wgsl msl
// Structs and loose parameters become one interface: locations in order, then builtins.
struct Extra { @builtin(instance_index) instance: u32, @location(1) shift: vec2f }
@vertex fn vs(@builtin(vertex_index) n: u32, extra: Extra, @location(0) corner: vec2f) -> @builtin(position) @invariant vec4f {
    if n == extra.instance { return vec4f(); }
    return vec4f(corner + extra.shift, 0.0, 1.0);
}
