// expect: error
// A comment that says fn vs() is not where the error points.
@vertex
fn vs() -> @location(0) vec4f {
    return vec4f();
}
