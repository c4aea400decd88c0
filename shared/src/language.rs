//! Every word that a participant reads, by its key. Each built-in language is a file in `languages/`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::document::{Node, Problem, Value, unknown};

/// The language that every other falls back on.
pub const ENGLISH: &str = "en";
/// Each built-in language's code and file.
pub const BUILT_IN: [(&str, &str); 2] =
    [(ENGLISH, include_str!("../languages/en.toml")), ("de", include_str!("../languages/de.toml"))];
const MAX_LINE_CHARS: usize = 400;

/// Lines by their keys, such as `consent.agree`.
pub type Lines = BTreeMap<String, String>;

static SHIPPED: LazyLock<[Lines; BUILT_IN.len()]> = LazyLock::new(|| {
    BUILT_IN.map(|(code, text)| {
        let root = Node::parse(code, text).expect("the built-in languages are sound");
        leaves(&root).into_iter().filter_map(|(key, node)| Some((key, node.text().ok()?.into()))).collect()
    })
});

/// The values in a table and in the tables within it, each with its dotted key.
fn leaves(table: &Node) -> Vec<(String, &Node)> {
    let mut found = Vec::new();
    for entry in table.entries().unwrap_or_default() {
        match entry.value {
            Value::Table(_) => {
                for (key, node) in leaves(entry) {
                    found.push((format!("{}.{key}", entry.key), node));
                }
            }
            _ => found.push((entry.key.clone(), entry)),
        }
    }
    found
}

/// The names between braces in a line, unless a brace has no partner.
fn placeholders(line: &str) -> Option<Vec<&str>> {
    let mut parts = line.split('{');
    if parts.next()?.contains('}') {
        return None;
    }
    let mut names = Vec::new();
    for part in parts {
        let (name, rest) = part.split_once('}')?;
        if rest.contains('}') {
            return None;
        }
        names.push(name);
    }
    Some(names)
}

fn check_line(line: &str, english: &str) -> Result<String, String> {
    let allowed = placeholders(english).unwrap_or_default();
    let used = placeholders(line).ok_or("has a brace without its partner")?;
    if let Some(name) = used.iter().find(|name| !allowed.contains(name)) {
        Err(format!("has nothing to put in for {{{name}}}; in English it is \"{english}\""))
    } else if !(1..=MAX_LINE_CHARS).contains(&line.trim().chars().count()) || line.trim().contains('\n') {
        Err(format!("must be one line of 1 to {MAX_LINE_CHARS} characters"))
    } else {
        Ok(line.trim().into())
    }
}

/// Whether most of a file's keys are those of lines.
pub fn is_file_of_lines(root: &Node) -> bool {
    let keys = leaves(root);
    2 * keys.iter().filter(|(key, _)| SHIPPED[0].contains_key(key)).count() > keys.len()
}

/// Reads a table of lines, in which the key `except` is none.
pub fn read_lines(table: &Node, except: &str) -> Result<Lines, Problem> {
    table.entries()?;
    let english = &SHIPPED[0];
    let mut lines = Lines::new();
    for (key, node) in leaves(table).into_iter().filter(|(key, _)| key != except) {
        let known = english.get(&key);
        let known =
            known.ok_or_else(|| node.problem(unknown("line", &key, english.keys().map(|key| &**key))))?;
        let line =
            check_line(node.text()?, known).map_err(|cause| node.problem(format!("`{key}` {cause}")))?;
        if key == "language.decimal_mark" && ![".", ","].contains(&&*line) {
            return Err(node.problem(format!("`{key}` must be a point or a comma")));
        } else if lines.insert(key.clone(), line).is_some() {
            return Err(node.problem(format!("`{key}` is given twice")));
        }
    }
    Ok(lines)
}

/// A study's language: its code, and the lines that its plan adds or rewords.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Language {
    /// Such as `de`.
    pub code: String,
    /// These beat the built-in ones.
    pub own: Lines,
}

impl Default for Language {
    fn default() -> Self {
        Self::built_in(ENGLISH)
    }
}

impl Language {
    /// With no lines of its own.
    pub fn built_in(code: &str) -> Self {
        Self { code: code.into(), own: Lines::new() }
    }

    /// The built-in lines of its code. `de-at` has those of `de`.
    pub fn shipped(&self) -> Option<&'static Lines> {
        let stem = self.code.split('-').next();
        BUILT_IN.iter().position(|(code, _)| Some(*code) == stem).map(|index| &SHIPPED[index])
    }

    /// The keys that would be shown in English, for want of a line.
    pub fn missing(&self) -> Vec<&'static str> {
        let has = |key: &str| {
            self.own.contains_key(key) || self.shipped().is_some_and(|lines| lines.contains_key(key))
        };
        SHIPPED[0].keys().map(|key| &**key).filter(|key| !has(key)).collect()
    }

    /// All its lines.
    pub fn catalogue(&self) -> Catalogue {
        let layers = [Some(&SHIPPED[0]), self.shipped(), Some(&self.own)].into_iter().flatten().flatten();
        Catalogue(Arc::new(layers.map(|(key, line)| (key.clone(), line.as_str().into())).collect()))
    }
}

/// A line for every key. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Catalogue(Arc<BTreeMap<String, Arc<str>>>);

impl Default for Catalogue {
    fn default() -> Self {
        Language::default().catalogue()
    }
}

impl Catalogue {
    /// A line that has nothing to be put in.
    pub fn line(&self, key: &str) -> Arc<str> {
        debug_assert!(self.0.contains_key(key), "no language has the line `{key}`");
        self.0.get(key).cloned().unwrap_or_else(|| key.into())
    }

    /// A line, with each value in the place of its `{name}`.
    pub fn fill(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let line = self.line(key);
        let mut filled = String::new();
        for (index, piece) in line.split(['{', '}']).enumerate() {
            let is_name = index % 2 == 1;
            match values.iter().find(|(name, _)| is_name && *name == piece) {
                Some((_, value)) => filled.push_str(&value.to_string()),
                None => filled.push_str(piece),
            }
        }
        filled
    }

    /// The line of `table` whose English is `text`, or else `text`. This is for names that come from elsewhere: a
    /// key's, or a level's title, which is a plan's own text if it is not the built-in one.
    pub fn translated(&self, table: &str, text: &str) -> Arc<str> {
        let in_table = |key: &str| key.strip_prefix(table).is_some_and(|rest| rest.starts_with('.'));
        let known = SHIPPED[0].iter().find(|(key, english)| *english == text && in_table(key));
        known.map_or_else(|| text.into(), |(key, _)| self.line(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_language_has_every_line_and_the_same_placeholders() {
        for (code, text) in BUILT_IN {
            let lines = read_lines(&Node::parse(code, text).unwrap(), "").unwrap();
            assert_eq!(Language::built_in(code).missing(), [""; 0], "{code}");
            for (key, line) in &lines {
                let names = |line| placeholders(line).map(std::collections::BTreeSet::from_iter);
                assert_eq!(names(line), names(&SHIPPED[0][key]), "{code}: {key}");
            }
        }
    }

    #[test]
    fn a_plans_line_beats_its_languages_which_beats_english() {
        let own = Lines::from([("consent.agree".into(), "Ja, gern".into())]);
        let german = Language { code: "de-at".into(), own: own.clone() }.catalogue();
        assert_eq!(
            [&*german.line("consent.agree"), &*german.line("survey.closing")],
            ["Ja, gern", "Letzte Fragen"]
        );
        let other = Language { code: "xx".into(), own };
        assert_eq!(&*other.catalogue().line("survey.closing"), "Last questions");
        assert_eq!(other.missing().len(), SHIPPED[0].len() - 1);
    }
}
