//! naga writes a float as the shortest decimal that rounds to it. For the largest `f32` that
//! decimal is out of range, and a browser refuses it. The IR has no other way to hold the value in
//! a constant, so the text is changed.

const ROUNDED_UP: &str = "340282350000000000000000000000000000000f";
const IN_RANGE: &str = "3.4028234e38f";

/// Respells each literal of the largest `f32`, and nothing in a name or a string.
pub(super) fn keep_in_range(code: &mut String) {
    if !code.contains(ROUNDED_UP) {
        return;
    }
    let mut respelt = String::with_capacity(code.len());
    for line in code.split_inclusive('\n') {
        // The only string is the first argument of `debugPrintf`.
        let (quoted, rest) = line.split_at(line.rfind('"').unwrap_or(0));
        respelt.push_str(quoted);
        for piece in rest.split_inclusive(['(', ')', '[', ']', ' ', ',', ';', '-']) {
            if let Some(delimiter) = piece.strip_prefix(ROUNDED_UP) {
                respelt.extend([IN_RANGE, delimiter]);
            } else {
                respelt.push_str(piece);
            }
        }
    }
    *code = respelt;
}
