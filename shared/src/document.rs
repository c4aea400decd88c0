//! TOML that people write, read so that every mistake is reported with its file, line and cause.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The file, as the user named it.
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// The cause, and the remedy where there is one.
    pub cause: String,
}

impl Problem {
    /// A problem on one line.
    pub fn at(file: &str, line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::in_file(file, cause) }
    }

    /// A problem with the file as a whole.
    pub fn in_file(file: &str, cause: impl Into<String>) -> Self {
        Self { file: file.into(), line: None, cause: cause.into() }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for Problem {}

/// Says that `name` is no known `what`, and offers the nearest one, or all of them if none is near.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let name: String = name.chars().take(60).collect();
    let lower = name.to_lowercase();
    let likeness = |other: &str| {
        strsim::jaro_winkler(&lower, other) + strsim::normalized_damerau_levenshtein(&lower, other)
    };
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 1.15 => {
            format!("unknown {what} `{name}`; did you mean `{nearest}`?")
        }
        Some(_) => format!("unknown {what} `{name}`; the choices are {}", known.join(", ")),
        None => format!("unknown {what} `{name}`"),
    }
}

/// Reads a number in `range`.
pub fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let value = text.trim().parse::<f64>().map_err(|_| format!("must be a number, not `{text}`"))?;
    if !range.contains(&value) {
        return Err(format!("must be from {} to {}, not {text}", range.start(), range.end()));
    }
    // Adding zero turns -0 into 0.
    Ok(value + 0.0)
}

/// Reads a whole number in `range`. `100.0` is one.
pub fn whole(text: &str, range: RangeInclusive<i64>) -> Result<i64, String> {
    let value = number(text, *range.start() as f64..=*range.end() as f64)?;
    if value.fract() != 0.0 {
        return Err(format!("must be a whole number, not {text}"));
    }
    // A large integer is exact only if it is read as one.
    Ok(text.trim().parse().unwrap_or(value as i64))
}

/// Reads true or false, as people write them.
pub fn flag(text: &str) -> Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" => Ok(true),
        "false" | "off" | "no" => Ok(false),
        _ => Err(format!("must be true or false, not `{text}`")),
    }
}

/// Reads one of the named `choices`, in any letter case.
pub fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let wanted = text.trim().replace(['_', ' '], "-");
    let found = choices.iter().find(|(name, _)| name.replace('_', "-").eq_ignore_ascii_case(&wanted));
    match found {
        Some(&(_, value)) => Ok(value),
        None => Err(format!("has an {}", unknown("value", text, choices.iter().map(|&(name, _)| name)))),
    }
}

/// A value in a document, which remembers where it was written.
#[derive(Clone, Debug)]
pub struct Node {
    file: Arc<str>,
    /// The line on which the value, or the text inside its quotes, starts.
    pub line: usize,
    /// The key that it stands under. A list's items share their list's.
    pub key: String,
    /// The value.
    pub value: Value,
}

/// The shapes of a [`Node`]. Numbers and flags are kept as text, which is also how `--set` gives them.
#[derive(Clone, Debug)]
pub enum Value {
    /// Text, a number, a flag or a date.
    Scalar(String),
    /// `[a, b]`, or tables under `[[name]]`.
    List(Vec<Node>),
    /// Entries in the order written.
    Table(Vec<Node>),
}

struct Source<'a> {
    file: Arc<str>,
    text: &'a str,
    line_ends: Vec<usize>,
}

impl Source<'_> {
    fn line(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    fn entries(&self, table: &DeTable) -> Value {
        Value::Table(table.iter().map(|(key, value)| self.node(key.get_ref(), value)).collect())
    }

    fn node(&self, key: &str, spanned: &toml::Spanned<DeValue>) -> Node {
        let start = spanned.span().start;
        let raw = self.text.get(start..).unwrap_or_default();
        let starts_below = raw.starts_with("'''\n") || raw.starts_with("\"\"\"\n");
        let value = match spanned.get_ref() {
            DeValue::String(text) => Value::Scalar(text.to_string()),
            DeValue::Integer(int) => Value::Scalar(
                i128::from_str_radix(int.as_str(), int.radix())
                    .map_or_else(|_| int.to_string(), |n| n.to_string()),
            ),
            DeValue::Float(float) => Value::Scalar(float.as_str().into()),
            DeValue::Boolean(flag) => Value::Scalar(flag.to_string()),
            DeValue::Datetime(date) => Value::Scalar(date.to_string()),
            DeValue::Array(items) => Value::List(items.iter().map(|item| self.node(key, item)).collect()),
            DeValue::Table(table) => self.entries(table),
        };
        Node {
            file: self.file.clone(),
            line: self.line(start) + usize::from(starts_below),
            key: key.into(),
            value,
        }
    }
}

impl Node {
    /// Parses a whole document.
    pub fn parse(file: &str, text: &str) -> Result<Self, Problem> {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let source = Source { file: file.into(), text, line_ends };
        let table = DeTable::parse(text).map_err(|error| {
            let line = source.line(error.span().map_or(0, |span| span.start));
            let written: String =
                text.lines().nth(line - 1).unwrap_or_default().trim().chars().take(80).collect();
            let hint = match written.chars().find(|&c| "“”‘’\u{a0}".contains(c)) {
                Some('\u{a0}') => " (replace the no-break space with a plain one)",
                Some(_) => " (use straight quotes)",
                None => "",
            };
            Problem::at(file, line, format!("{}{hint}: {written}", error.message().trim()))
        })?;
        Ok(Self {
            file: source.file.clone(),
            line: 1,
            key: String::new(),
            value: source.entries(table.get_ref()),
        })
    }

    /// A problem at this value.
    pub fn problem(&self, cause: impl Into<String>) -> Problem {
        self.problem_below(0, cause)
    }

    /// A problem this many lines into a text of several lines.
    pub fn problem_below(&self, lines: usize, cause: impl Into<String>) -> Problem {
        Problem::at(&self.file, self.line + lines, cause)
    }

    /// A problem whose cause follows this value's key, as in "`clip` must be ...".
    pub fn complaint(&self, cause: impl Display) -> Problem {
        self.problem(format!("`{}` {cause}", self.key))
    }

    /// The entries of a table with any keys.
    pub fn entries(&self) -> Result<&[Node], Problem> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.complaint(format!("must be a table, as in [{}]", self.key))),
        }
    }

    /// Checks that this is a table with no key outside `known`.
    pub fn only(&self, known: &[&str]) -> Result<&Self, Problem> {
        match self.entries()?.iter().find(|entry| !known.contains(&entry.key.as_str())) {
            Some(stray) => Err(stray.problem(unknown("key", &stray.key, known.iter().copied()))),
            None => Ok(self),
        }
    }

    /// A table's entry.
    pub fn get(&self, key: &str) -> Option<&Node> {
        match &self.value {
            Value::Table(entries) => entries.iter().find(|entry| entry.key == key),
            _ => None,
        }
    }

    /// A table's entry that must be there.
    pub fn need(&self, key: &str) -> Result<&Node, Problem> {
        self.get(key).ok_or_else(|| match self.key.as_str() {
            "" => self.problem(format!("the key `{key}` is missing")),
            _ => self.complaint(format!("needs the key `{key}`")),
        })
    }

    /// Reads an entry with `read` if it is there.
    pub fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(key).map(read).transpose()
    }

    /// A list's items. A lone value is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The items under `key`, or none.
    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// A single value, as text.
    pub fn text(&self) -> Result<&str, Problem> {
        match &self.value {
            Value::Scalar(text) => Ok(text),
            _ => Err(self.complaint("must be a single value, not a list or a table")),
        }
    }

    /// A single value, through one of this module's readers.
    pub fn read<T>(&self, reader: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Problem> {
        reader(self.text()?).map_err(|cause| self.complaint(cause))
    }

    /// A whole number in `range`.
    pub fn int(&self, range: RangeInclusive<i32>) -> Result<i32, Problem> {
        self.read(|text| whole(text, (*range.start()).into()..=(*range.end()).into()))
            .map(|value| value as i32)
    }

    /// The whole number under `key`, or `default`.
    pub fn int_or(&self, key: &str, default: i32, range: RangeInclusive<i32>) -> Result<i32, Problem> {
        self.get(key).map_or(Ok(default), |node| node.int(range))
    }

    /// The flag under `key`, or `default`.
    pub fn flag_or(&self, key: &str, default: bool) -> Result<bool, Problem> {
        self.get(key).map_or(Ok(default), |node| node.read(flag))
    }

    /// Two whole numbers, as in `[12, 32]`.
    pub fn pair(&self, range: RangeInclusive<i32>) -> Result<(i32, i32), Problem> {
        match self.items() {
            [x, y] => Ok((x.int(range.clone())?, y.int(range)?)),
            _ => Err(self.complaint("must be two numbers, as in [12, 32]")),
        }
    }

    /// The position among `names` of the name written here, in any letter case.
    pub fn one_of<'a>(
        &self,
        what: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize, Problem> {
        let text = self.text()?.trim();
        let found = names.clone().position(|name| name.eq_ignore_ascii_case(text));
        found.ok_or_else(|| self.problem(unknown(what, text, names)))
    }

    /// Checks that `name` is fit to be part of a column's name.
    pub fn identifier(&self, name: &str) -> Result<String, Problem> {
        let fit = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        if (1..=40).contains(&name.len()) && name.chars().all(fit) {
            return Ok(name.into());
        }
        Err(self
            .problem(format!("the name `{name}` must be 1 to 40 lower-case letters, digits or underscores")))
    }
}
