//! How a key of a plan is declared. The reader and the schema both go by these declarations.

use std::ops::RangeInclusive;

use snapback_shared::document::{self, Node, Problem};

use super::question::tidy;

/// One key of one of a plan's tables.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub name: &'static str,
    /// What it means. The schema adds its range, its words and its default.
    pub help: &'static str,
    pub takes: Takes,
    /// Whether its table must always have it.
    pub is_needed: bool,
}

/// What a key takes. Where that depends on other keys, it is the most that they can allow.
#[derive(Clone, Debug)]
pub(super) enum Takes {
    /// Any single value.
    Text,
    /// Text for participants, of so many characters.
    Wording(RangeInclusive<usize>),
    /// A name that is fit to be part of a column's.
    Identifier,
    /// True or false, and which of them holds if the key is left out.
    Flag(bool),
    /// True or false, where the rest of the plan decides what holds if the key is left out.
    FlagWithoutDefault,
    Whole(RangeInclusive<i32>),
    /// A whole number, and the one that holds if the key is left out.
    WholeOr(RangeInclusive<i32>, i32),
    /// A whole number with no fixed upper limit.
    WholeFrom(i32),
    Number(RangeInclusive<f64>),
    /// One of these words.
    Words(fn() -> Vec<&'static str>),
    /// A list of these. A lone one is a list of one.
    List(&'static Takes),
    /// A table with these keys.
    Table(fn() -> Vec<Key>),
    /// A table with these keys, or else the other.
    TableOr(fn() -> Vec<Key>, &'static Takes),
    /// A table whose keys the plan's author chooses, each with one of these.
    Named(&'static Takes),
    /// A table of settings.
    Settings(SettingsTable),
    /// The key of a setting or a label.
    SettingKey,
    /// A question, or a questionnaire.
    SurveyEntry,
    /// A question within a questionnaire.
    Item,
    /// A table with these keys, and any of the lines that the game says.
    Lines(fn() -> Vec<Key>),
}

/// The kinds of table in which settings stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SettingsTable {
    Defaults,
    /// A `[[round]]` or a `[[practice]]`.
    Round,
    /// `[factors]` or `[between]`.
    Factors,
    When,
    /// A step of a script.
    Step,
}

impl Key {
    pub(super) const fn new(name: &'static str, takes: Takes, help: &'static str) -> Self {
        Self { name, help, takes, is_needed: false }
    }

    pub(super) const fn needed(self) -> Self {
        Self { is_needed: true, ..self }
    }

    /// Reads its entry in `table` with `read`, such as [`Key::whole`], if it is there.
    pub(super) fn optional<T>(&self, table: &Node, read: Read<T>) -> Result<Option<T>, Problem> {
        table.optional(self.name, |node| read(self, node))
    }

    /// The same, for an entry that must be there.
    pub(super) fn need<T>(&self, table: &Node, read: Read<T>) -> Result<T, Problem> {
        read(self, table.need(self.name)?)
    }

    /// Its flag in `table`, or the usual one.
    pub(super) fn flag_in(&self, table: &Node) -> Result<bool, Problem> {
        let Takes::Flag(usual) = self.takes else { self.misread() };
        table.flag_or(self.name, usual)
    }

    /// Its whole number in `table`, or the usual one.
    pub(super) fn whole_in(&self, table: &Node) -> Result<i32, Problem> {
        let Takes::WholeOr(range, usual) = &self.takes else { self.misread() };
        table.int_or(self.name, *usual, range.clone())
    }

    pub(super) fn whole(&self, value: &Node) -> Result<i32, Problem> {
        let Takes::Whole(range) = self.each_value() else { self.misread() };
        value.int(range.clone())
    }

    pub(super) fn number(&self, value: &Node) -> Result<f64, Problem> {
        let Takes::Number(range) = self.each_value() else { self.misread() };
        value.read(|text| document::number(text, range.clone()))
    }

    pub(super) fn wording(&self, value: &Node) -> Result<String, Problem> {
        let Takes::Wording(chars) = self.each_value() else { self.misread() };
        value.read(|text| tidy(text, *chars.start(), *chars.end()))
    }

    /// What it takes or, if that is a list, what each item is.
    fn each_value(&self) -> &Takes {
        match &self.takes {
            Takes::List(item) => item,
            lone => lone,
        }
    }

    /// No plan can cause this, only a reader that disagrees with its own declaration.
    fn misread(&self) -> ! {
        panic!("`{}` is declared as {:?}, and read as something else", self.name, self.takes)
    }
}

/// Reads one of a key's values.
type Read<T> = fn(&Key, &Node) -> Result<T, Problem>;

pub(super) fn names(keys: &[Key]) -> Vec<&'static str> {
    keys.iter().map(|key| key.name).collect()
}

/// Whether one of `keys` has this name.
pub(super) fn has(keys: &[Key], name: &str) -> bool {
    keys.iter().any(|key| key.name == name)
}

/// The words of the choices that [`document::choice`] is given.
pub(super) fn words<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
    choices.iter().map(|(word, _)| *word).collect()
}
