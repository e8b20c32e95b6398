//! Small helpers for sentences.

/// "a, b and c", or "a, b, c, d and 5 more".
pub(crate) fn list(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 4;
    let join = |items: &[_]| items.iter().map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    match items.len() {
        0 | 1 => join(items),
        count if count <= SHOWN + 1 => {
            format!("{} and {}", join(&items[..count - 1]), items[count - 1].as_ref())
        }
        count => format!("{} and {} more", join(&items[..SHOWN]), count - SHOWN),
    }
}

/// "1 call", or "2 calls".
pub(crate) fn count(number: impl Into<u64>, noun: &str) -> String {
    let number: u64 = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "1,234,567".
pub(crate) fn digits(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", digits(number / 1000), number % 1000),
    }
}
