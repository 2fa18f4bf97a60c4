// expect: error
// Sixteen million varyings are refused at once.
@fragment fn fs(@location(0) many: array<f32, 16000000>) {}
