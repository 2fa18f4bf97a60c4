@group(0) @binding(0)
var<storage, read_write> data: array<u32>;
var<workgroup> grid: array<u32, 32>;

fn cs_inner(lane_1: vec3<u32>) {
    var i: i32 = 31i;
    var local: bool;

    let n = data[0];
    let _e35 = grid[(n & 31u)];
    let _e38 = grid[(n % 32u)];
    let _e42 = grid[(n >> 27u)];
    let _e46 = grid[min(n, 31u)];
    grid[((lane_1.y * 8u) + lane_1.x)] = (((_e35 + _e38) + _e42) + _e46);
    loop {
        let _e48 = i;
        if (_e48 >= 0i) {
        } else {
            break;
        }
        {
            let _e50 = i;
            let _e55 = grid[min(n, 31u)];
            grid[_e50] = _e55;
        }
        continuing {
            let _e56 = i;
            i = (_e56 - 1i);
        }
    }
    if !((n >= arrayLength((&data)))) {
        local = (n > 30u);
    } else {
        local = true;
    }
    let _e62 = local;
    if _e62 {
        return;
    }
    let _e66 = grid[(n + 1u)];
    data[n] = _e66;
    return;
}

@compute @workgroup_size(8, 4, 1)
fn cs(@builtin(local_invocation_id) lane: vec3<u32>) {
    cs_inner(lane);
    return;
}
