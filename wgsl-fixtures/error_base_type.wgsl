// expect: error
// An integer format cannot feed a float, here a struct's member.
struct In { @location(1) sub_corner: f32, @location(0) corner: vec3f }
@vertex fn vs(in: In) -> @builtin(position) vec4f { return vec4f(in.corner, in.sub_corner); }
