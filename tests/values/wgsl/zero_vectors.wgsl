// out: 0 2 1 3 0 0
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
const origin = vec3<i32>();
override three = 3;
@compute @workgroup_size(1) fn main() {
    o[0] = vec4(vec2i(), 1, 2).y;
    o[1] = vec4(vec2(), 1, 2).w;
    o[2] = vec4(origin, 1).w;
    o[3] = i32(vec3(vec2f(), f32(three)).z);
    o[4] = i32(vec3(vec2<bool>(), true).y);
    o[5] = vec4(origin, 1).yx.x;
}
