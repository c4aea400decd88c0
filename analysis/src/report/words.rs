//! Settings, factors and lists as words for a sentence.

use snapback_shared::settings::{Domain, SETTINGS};
use snapback_study::plan::Condition;

/// Starts the name of a factor that is the other seats' value of a setting.
pub(super) const PARTNER: &str = "partner_";

/// Items in a sentence.
pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// A number with its unit, if it has one.
pub(super) fn with_unit(number: &str, unit: &str) -> String {
    if matches!(unit, "" | "%") { format!("{number}{unit}") } else { format!("{number} {unit}") }
}

/// The column of an answer, `q_ID`, for a sentence.
pub(super) fn of_answer(column: &str) -> String {
    column.strip_prefix("q_").unwrap_or(column).replace('_', " ")
}

/// The same words with a capital letter.
pub(super) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// Names settings as a plan means them. That depends on what its `latency_ms` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Words {
    Added,
    Total,
    /// Each of those in some rounds.
    Either,
}

impl Words {
    pub(super) fn of(conditions: &[Condition]) -> Self {
        let seats = || conditions.iter().flatten();
        if seats().all(|seat| !seat.latency_is_total) {
            Self::Added
        } else if seats().all(|seat| seat.latency_is_total) {
            Self::Total
        } else {
            Self::Either
        }
    }

    /// The name of a setting or a factor, without its unit.
    pub(super) fn name(self, key: &str) -> String {
        if let Some(key) = key.strip_prefix(PARTNER) {
            return format!("partner's {}", self.name(key));
        }
        if let Some(param) = key.strip_prefix("param_") {
            return format!("parameter {param}");
        } else if let Some(label) = key.strip_prefix("label_") {
            return label.replace('_', " ");
        }
        let setting = SETTINGS.iter().find(|setting| setting.key == key);
        let listed = match (key, self) {
            ("latency_ms", Self::Added) => Some("added latency"),
            ("latency_ms", Self::Total) => Some("total latency"),
            _ => setting.and_then(|setting| setting.traits.name),
        };
        let has_unit = setting.is_some_and(|setting| !setting.unit.is_empty());
        let stem = key.rsplit_once('_').filter(|_| has_unit).map_or(key, |(stem, _)| stem);
        listed.unwrap_or(stem).replace('_', " ")
    }

    /// A setting with its value, as in "added latency 200 ms".
    pub(super) fn setting(self, key: &str, level: &str) -> String {
        format!("{} {}", self.name(key), value(key, level))
    }
}

/// A value of a setting or a factor, with its unit.
pub(super) fn value(key: &str, value: &str) -> String {
    let key = key.strip_prefix(PARTNER).unwrap_or(key);
    let Some(setting) = SETTINGS.iter().find(|setting| setting.key == key) else { return value.into() };
    match (value, (setting.domain)()) {
        ("0", _) if setting.is_unlimited_at_zero() && !setting.unit.is_empty() => "none".into(),
        ("true", _) => "on".into(),
        ("false", _) => "off".into(),
        (_, Domain::Name) => format!("“{value}”"),
        _ if value.ends_with(|letter: char| letter.is_ascii_digit()) => with_unit(value, setting.unit),
        _ => value.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_said_once() {
        let setting = |key, level| Words::Added.setting(key, level);
        assert_eq!(setting("partner_latency_ms", "200"), "partner's added latency 200 ms");
        assert_eq!(setting("aim_assist_pct", "40"), "aim assist 40%");
        assert_eq!(setting("input_buffer_ms", "auto"), "input buffer auto");
        assert_eq!(setting("conceal", "true"), "concealment on");
    }
}
