//! Suggests a correction for a misspelt key or value.

/// How alike two words must be, from 0 to 1, for one to be taken as a typo of the other.
const ALIKE: f64 = 0.85;

/// Splits serde's "unknown field `x`, expected one of `a`, `b`" into the problem and the way out.
pub fn explain(message: &str) -> (String, Option<String>) {
    let Some((problem, expected)) =
        message.split_once(", expected ").filter(|_| message.starts_with("unknown "))
    else {
        return (message.to_owned(), None);
    };
    let written = plain(problem.split('`').nth(1).unwrap_or_default());
    let choices = expected.split('`').skip(1).step_by(2);
    let likeliest = choices
        .map(|choice| (strsim::jaro_winkler(&written, &plain(choice)), choice))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match likeliest {
        Some((1.0, choice)) => format!("it is spelt `{choice}`"),
        Some((ALIKE.., choice)) => format!("did you mean `{choice}`? Expected {expected}"),
        _ => format!("expected {expected}"),
    };
    (
        problem.replacen("unknown field", "unknown key", 1).replacen(
            "unknown variant",
            "unknown value",
            1,
        ),
        Some(hint),
    )
}

/// `word` without case and separators, in which Rust's and WebGPU's spellings differ.
fn plain(word: &str) -> String {
    word.replace(['_', '-', ' '], "").to_lowercase()
}
