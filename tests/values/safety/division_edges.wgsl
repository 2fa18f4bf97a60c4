// out: -2147483648 0 -1 1 -1 -2147483648 -7 0 0 -1 5 0 2 1
// Overflow, zero in one component, and remainders of negative numbers.
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
@compute @workgroup_size(1) fn main() {
    let least = n[1] << 31u;
    o[0] = least / -n[1];
    o[1] = least % -n[1];
    o[2] = -n[7] % 3;
    o[3] = n[7] % -n[3];
    o[4] = -n[7] % -n[3];
    let quotient = vec2(least, -n[7]) / vec2(-n[1], n[0]);
    let remainder = vec3(least, -n[7], -n[7]) % vec3(-n[1], n[0], n[2]);
    o[5] = quotient.x; o[6] = quotient.y;
    o[7] = remainder.x; o[8] = remainder.y; o[9] = remainder.z;
    let five = u32(n[5]);
    o[10] = i32(five / u32(n[0]));
    o[11] = i32(five % u32(n[0]));
    o[12] = i32((vec2(five) % vec2(3u, 4u)).x);
    // Apple's compiler gets this one wrong.
    let x = u32(n[32]) * 16u;
    o[13] = n[((x * x) >> 16u) % 3u];
}
