// expect: wgsl
// Slot 0 is empty, 1 has stride 0, 2 is unused and 3 steps by instance, at a runtime offset.
enable f16;
@vertex fn vs(@location(0) normal: vec3h, @location(1) cell: vec2i) -> @builtin(position) vec4f {
    return vec4f(vec3f(normal), f32(cell.y));
}
