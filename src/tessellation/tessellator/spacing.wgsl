// Divides the interval from 0 to 1 into segments.
//
// Levels and coordinates are 16.16 fixed point. That makes x and 1 - x both exact, and gives the
// same bits on every device, whatever its compiler does to floats.

const ONE = 0x10000;
const HALF = 0x8000;

// How an interval is divided. Fractional spacing blends n - 2 equal segments into n.
//   bits 24 to 30: n, the number of segments
//   bits 17 to 22: the index of the growing segment, from either end
//   bits 0 to 16:  how far it has grown, up to ONE
alias Subdivision = i32;
const SEGMENTS_SHIFT = 24u;
const GROWING_SHIFT = 17u;

fn segments(subdivision: Subdivision) -> i32 {
    return subdivision >> SEGMENTS_SHIFT;
}

// `level > 0`, tested on the bits because fast math assumes that there is no NaN.
fn is_positive(level: f32) -> bool {
    let bits = bitcast<i32>(level);
    return (bits > 0) & (bits <= 0x7f800000);
}

fn are_positive(levels: vec2f) -> bool {
    return is_positive(levels.x) & is_positive(levels.y);
}

// Clamps a level to 1 ..= MAX_LEVEL, in fixed point. NaN counts as 1.
fn fixed_level(level: f32) -> i32 {
    // Positive floats are ordered like their bits.
    let bits = select(0, bitcast<i32>(level), is_positive(level));
    let clamped = bitcast<f32>(clamp(bits, bitcast<i32>(1f), bitcast<i32>(f32(MAX_LEVEL))));
    // A level just above an integer must stay above it, since it has more segments.
    return max(i32(round(clamped * ONE)), (i32(ceil(clamped)) - 1) * ONE + 1);
}

fn subdivide_equally(level: i32) -> Subdivision {
    return (((level + ONE - 1) >> 16) << SEGMENTS_SHIFT) | ONE;
}

// Applies the spacing mode to a result of `fixed_level`.
fn subdivide(level: i32) -> Subdivision {
    if !(FRACTIONAL_EVEN || FRACTIONAL_ODD) {
        return subdivide_equally(level);
    }
    let clamped = clamp(
        level,
        select(1, 2, FRACTIONAL_EVEN) * ONE,
        select(MAX_LEVEL, MAX_LEVEL - 1, FRACTIONAL_ODD) * ONE,
    );
    let whole = (clamped + ONE - 1) >> 16;
    let count = select((whole + 1) & ~1, whole | 1, FRACTIONAL_ODD);
    let growth = ((clamped + 1) >> 1) - (count - 2) * HALF;
    // As the level rises, each half splits its segments one by one from the end to the middle,
    // and starts again when their number has doubled.
    let others = (count >> 1) - 1;
    let growing = select(0, 2 * (others - power_of_two_below(others)) + 1, others > 0);
    return (count << SEGMENTS_SHIFT) | (growing << GROWING_SHIFT) | growth;
}

// The coordinate of the point that has `index` segments before it.
fn point_at(subdivision: Subdivision, index: i32) -> i32 {
    let count = segments(subdivision);
    // The second half mirrors the first.
    let from_end = min(index, count - index);
    var distance = from_end * segment_length(count);
    if FRACTIONAL_EVEN || FRACTIONAL_ODD {
        let growing = (subdivision >> GROWING_SHIFT) & 0x3f;
        let growth = subdivision & (2 * ONE - 1);
        let before = (from_end - i32(from_end > growing)) * segment_length(max(count - 2, 1));
        // Rounded lengths can add up to more than a half, and points must not cross.
        distance = min(before + (((distance - before) * growth + HALF) >> 16), HALF);
    }
    return select(select(distance, ONE - distance, 2 * index > count), HALF, 2 * index == count);
}

// The quotient is never near a tie, so an inexact division rounds to the same integer.
fn segment_length(count: i32) -> i32 {
    return i32(ONE / f32(max(count, 1)) + 0.5);
}

// The largest power of two that is at most `value`, or 1.
fn power_of_two_below(value: i32) -> i32 {
    return i32(bitcast<f32>(bitcast<i32>(f32(max(value, 1))) & 0x7f800000));
}

// Divides small integers. Float division is faster than integer division on GPUs and in SIMD,
// and the added half keeps its error from changing the result.
fn quotient(dividend: i32, divisor: i32) -> i32 {
    return i32((f32(dividend) + 0.5) / f32(max(divisor, 1)));
}
