// out: 1 2 3 4 5 6 7
@group(0) @binding(0) var<storage> n: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> o: array<i32, 64>;
fn seven() -> i32 @diagnostic(off, derivative_uniformity) { return 7; }
@compute @workgroup_size(1) fn main() {
    @diagnostic(off, derivative_uniformity) if n[1] > 0 @diagnostic(info, derivative_uniformity) {
        o[0] = 1;
    } else @diagnostic(off, subgroup_uniformity) {}
    @diagnostic(off, derivative_uniformity) @diagnostic(warning, some.rule) { o[1] = 2; }
    @diagnostic(off, derivative_uniformity) switch n[3] @diagnostic(off, derivative_uniformity) {
        case 3, @diagnostic(off, derivative_uniformity) { o[2] = 3; }
        default: @diagnostic(off, derivative_uniformity) {}
    }
    var i = 0;
    @diagnostic(off, derivative_uniformity) loop @diagnostic(off, derivative_uniformity) {
        continuing @diagnostic(off, derivative_uniformity) { i++; o[3] = i; break if i == 4; }
    }
    @diagnostic(off, derivative_uniformity,) while o[4] > 5 @diagnostic(off, a.b) { o[4]--; }
    @diagnostic(error, derivative_uniformity) for (; o[5] > 6; o[5]--) @diagnostic(off, a.b) {}
    o[6] = seven();
}
