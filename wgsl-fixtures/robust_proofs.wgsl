// expect: wgsl
// Only `grid[n]` can be out of range.
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> grid: array<u32, 32>;
@compute @workgroup_size(8, 4) fn cs(@builtin(local_invocation_id) lane: vec3u) {
    let n = data[0];
    grid[lane.y * 8 + lane.x] = grid[n & 31] + grid[n % 32] + grid[n >> 27] + grid[min(n, 31)];
    for (var i = 31; i >= 0; i--) { grid[i] = grid[n]; }
    if n >= arrayLength(&data) || n > 30 { return; }
    data[n] = grid[n + 1];
}
