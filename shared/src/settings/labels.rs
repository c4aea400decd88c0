//! Values under keys of the researcher's own. A label is what they call a condition: the game ignores it, and no client is told, for a
//! placebo must stay hidden. A parameter is handled as one, but goes to the technique's script.

use std::collections::BTreeMap;

use super::{Domain, SETTINGS, Setting, Settings};

/// Starts a label's key, as in `label.device`.
pub const LABEL: &str = "label.";
/// Starts the key of a technique's parameter, as in `param.near_px`.
pub const PARAM: &str = "param.";
/// The key of a round's name.
pub const NAME: &str = "name";
/// The key of the visit that a round is played in, in a plan that has several.
pub const VISIT: &str = "visit";

const MOST_KEY_CHARS: usize = 32;
const MOST_VALUE_CHARS: usize = 60;

/// A seat's labels in one round, and the round's name, by their keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels(pub(super) BTreeMap<String, String>);

impl Labels {
    /// They are in no table.
    pub(super) fn rows() -> Vec<Setting> {
        Vec::new()
    }

    /// Each key and its value.
    pub fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        self.0.clone().into_iter()
    }

    pub(super) fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        check_key(key)?;
        let text = text.trim();
        if !(1..=MOST_VALUE_CHARS).contains(&text.chars().count()) || text.contains(char::is_control) {
            return Err(format!("`{key}` must be one line of 1 to {MOST_VALUE_CHARS} characters"));
        }
        // However a parameter's number is written, it is one level.
        let number = text.parse::<f64>().ok().filter(|number| key.starts_with(PARAM) && number.is_finite());
        self.0.insert(key.into(), number.map_or(text.into(), |number| (number + 0.0).to_string()));
        Ok(())
    }
}

/// Whether a key is meant as a label's or a parameter's, or is that of the name or the visit.
pub fn is_label(key: &str) -> bool {
    key == NAME || key == VISIT || key.starts_with(LABEL) || key.starts_with(PARAM)
}

pub(crate) fn check_key(key: &str) -> Result<(), String> {
    let word = key.strip_prefix(LABEL).or(key.strip_prefix(PARAM)).unwrap_or(key);
    let is_allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
    if word.ends_with("_z") {
        Err(format!("`{key}`: the report uses the ending _z for columns of its own; choose another name"))
    } else if word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.chars().all(is_allowed)
        && word.len() <= MOST_KEY_CHARS
    {
        Ok(())
    } else if key.starts_with(PARAM) {
        Err(format!(
            "`{key}`: a parameter is named by up to {MOST_KEY_CHARS} small letters, digits and _, as in param.near_px"
        ))
    } else {
        Err(format!(
            "`{key}`: a label is named by up to {MOST_KEY_CHARS} small letters, digits and _, as in label.device"
        ))
    }
}

/// Something that a seat has a value of in each round.
#[derive(Clone)]
pub enum Property {
    /// One of the game's settings.
    Setting(&'static Setting),
    /// A label, a parameter, the name or the visit, by its key.
    Label(String),
}

impl Property {
    /// The one with this key.
    pub fn named(key: &str) -> Result<Self, String> {
        if is_label(key) {
            check_key(key).map(|()| Self::Label(key.into()))
        } else if format!("{key}.") == LABEL {
            Err("a label needs a name of its own, as in label.device".into())
        } else {
            super::find(key).map(Self::Setting)
        }
    }

    /// The name and each label that any of these seats has, and then every setting.
    pub fn all<'a>(seats: impl IntoIterator<Item = &'a Settings>) -> Vec<Self> {
        let mut keys: Vec<&String> = seats.into_iter().flat_map(|seat| seat.labels.0.keys()).collect();
        keys.sort_by_key(|key| (*key != NAME, *key));
        keys.dedup();
        keys.into_iter().cloned().map(Self::Label).chain(SETTINGS.iter().map(Self::Setting)).collect()
    }

    /// As a plan writes it.
    pub fn key(&self) -> &str {
        match self {
            Self::Setting(setting) => setting.key,
            Self::Label(key) => key,
        }
    }

    /// As tables have it, where a label is `label_NAME`.
    pub fn column(&self) -> String {
        self.key().replace('.', "_")
    }

    /// The setting that it is, unless it is a label.
    pub fn setting(&self) -> Option<&'static Setting> {
        match self {
            Self::Setting(setting) => Some(setting),
            Self::Label(_) => None,
        }
    }

    /// Whether it is a technique's parameter.
    pub fn is_param(&self) -> bool {
        self.key().starts_with(PARAM)
    }

    /// Its value for a seat. That of a label which the seat lacks is empty.
    pub fn value(&self, seat: &Settings) -> String {
        match self {
            Self::Setting(setting) => (setting.get)(seat),
            Self::Label(key) => seat.labels.0.get(key).cloned().unwrap_or_default(),
        }
    }

    /// Puts its values in the order of a factor's levels: numbers rise, words are as the setting lists them, and others stay.
    pub fn sort(&self, values: &mut [String]) {
        let number = |value: &String| value.parse::<f64>().unwrap_or(0.0);
        match self.setting().map(|setting| (setting.domain)()) {
            Some(Domain::Number(_)) => values.sort_by(|a, b| number(a).total_cmp(&number(b))),
            Some(Domain::Words(words)) => {
                values.sort_by_key(|value| words.iter().position(|word| word == value))
            }
            None if self.is_param() => values.sort_by(|a, b| number(a).total_cmp(&number(b))),
            Some(Domain::Name) | None => {}
        }
    }
}
