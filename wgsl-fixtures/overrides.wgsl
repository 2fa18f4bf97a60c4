// expect: wgsl
// Overrides become constants, and what only other entry points use is left out.
override width = 4u;
@id(7) override gain: f32;
override unused: f32;
var<workgroup> tile: array<f32, width * 2>;
fn other_helper() -> f32 { return unused; }
@compute @workgroup_size(1) fn other() { _ = other_helper(); }
@compute @workgroup_size(width) fn cs(@builtin(local_invocation_index) i: u32) { tile[i * 2] = gain; }
