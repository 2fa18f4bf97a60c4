// expect: wgsl
// One struct is a varying, a helper's parameter and a buffer's type, whose layout stays.
struct Data {
    @builtin(position) position: vec4f,
    @location(1) @interpolate(linear, centroid) uv: vec2f,
    @location(0) @interpolate(flat, either) id: u32,
}
@group(0) @binding(0) var<uniform> stored: Data;
fn id_of(data: Data) -> u32 { return data.id; }
@vertex fn vs() -> Data { return stored; }
@fragment fn fs(data: Data) -> @location(0) u32 { return id_of(data); }
