//! Counts in sentences.

/// A count with its noun, which takes an s for any count but one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
