// expect: wgsl msl
// A matrix attribute is pulled column by column; an array of structs inherits `flat`.
struct Lamp { gain: f32, id: u32 }
struct Varyings {
    @builtin(position) position: vec4f,
    @location(1) @interpolate(flat) lamps: array<Lamp, 2>,
}
@vertex fn vs(@location(0) turn: mat2x2f) -> Varyings {
    return Varyings(vec4f(turn[0], turn[1]), array(Lamp(1.0, 1u), Lamp(0.5, 0u)));
}
@fragment fn fs(in: Varyings) -> @location(0) array<f32, 2> {
    return array(in.lamps[in.lamps[0].id].gain, 0.0);
}
