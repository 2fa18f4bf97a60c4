// expect: error
// There is no length to clamp to.
enable wgpu_binding_array;
@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
@fragment fn fs(@location(0) @interpolate(flat) i: u32) -> @location(0) vec4f { return textureLoad(images[i], vec2u(), 0); }
