// out: 5 -2147483648 7 0 6 7 3 2 -2147483648 4 0
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
struct Box { content: i32 }
@compute @workgroup_size(1) fn main() {
    let i = 2;
    let negative = -1;
    var a = array(1, 5);
    if i < 2 { o[0] = a[i] + a[negative] + a[u32(i)]; } else { o[0] = 5; }
    let big = 2147483647;
    o[1] = big + 1;
    let zero = 0;
    o[2] = 7 / zero;
    o[3] = n[7] % zero;
    let count = 33u;
    o[4] = n[3] << count;
    let quotients = vec2(n[7], 6) / vec2(zero, 2);
    o[5] = quotients.x;
    o[6] = quotients.y;
    o[7] = (vec2(n[4]) >> vec2(count)).y;
    let least = -2147483648;
    o[8] = least / -1;
    const length = 4i;
    let copy = length;
    let picked = array(length, 1)[0];
    let unboxed = Box(length).content;
    var b: array<i32, length>;
    o[9] = (copy + picked + unboxed) / 3 + b[length - 1];
    o[10] = (vec2(n[1]) % vec2(n[2], 0)).y;
}
