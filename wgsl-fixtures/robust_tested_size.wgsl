// expect: msl
// The entry point tests the buffer's size once, so the clamp need not guard its subtraction.
// The counter is loaded once in the loop's body, and again after it has changed.
struct Lights { count: u32, all: array<vec4f> }
@group(0) @binding(0) var<storage> lights: Lights;

@fragment
fn fs() -> @location(0) vec4f {
    var sum = vec4f();
    for (var i = 0u; i < lights.count; i++) {
        sum += lights.all[i] * f32(i);
    }
    return sum;
}
