@group(0) @binding(0)
var<storage, read_write> data: array<u32>;
var<workgroup> grid: array<u32, 32>;

fn cs_inner(lane_1: vec3<u32>) {
    var i: i32 = 31i;
    var local: bool;

    let n = data[0];
    let _e24 = grid[(n & 31u)];
    let _e27 = grid[(n % 32u)];
    let _e31 = grid[(n >> 27u)];
    let _e35 = grid[min(n, 31u)];
    grid[((lane_1.y * 8u) + lane_1.x)] = (((_e24 + _e27) + _e31) + _e35);
    loop {
        let _e37 = i;
        if (_e37 >= 0i) {
        } else {
            break;
        }
        let _e43 = grid[min(n, 31u)];
        grid[_e37] = _e43;
        continuing {
            let _e44 = i;
            i = (_e44 - 1i);
        }
    }
    if !((n >= arrayLength((&data)))) {
        local = (n > 30u);
    } else {
        local = true;
    }
    let _e50 = local;
    if _e50 {
        return;
    }
    let _e54 = grid[(n + 1u)];
    data[n] = _e54;
    return;
}

@compute @workgroup_size(8, 4, 1)
fn cs(@builtin(local_invocation_id) lane: vec3<u32>) {
    cs_inner(lane);
    return;
}
