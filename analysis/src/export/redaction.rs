//! Makes a plan fit to publish, both as written and as resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value as Json;
use snapback_shared::document::{Node, Value};
use snapback_shared::protocol::question::Form;
use snapback_study::plan::Design;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

/// Stands for a consent text or a debrief. Those name the lab and its people, and may give a code.
pub(super) const PAGE: &str = "(not published)";
const CODE: &str = "withheld";
/// A shorter code is looked for only under `[completion]`, since it could be any word or number.
const SHORTEST_CODE: usize = 4;
const SEPARATORS: [char; 2] = ['/', '\\'];

/// What a study's plans hold that no published file may.
#[derive(Default)]
pub(super) struct Secrets {
    /// Completion codes and addresses, and the codes within those addresses.
    codes: BTreeSet<String>,
    paths: BTreeSet<String>,
    /// Lists of choices, which may name wards, classes or diagnoses, and whether any answer from each is published.
    choices: BTreeMap<Vec<String>, bool>,
}

impl Secrets {
    /// Adds a session's. `is_published` tells whether the answers to the question with an id are.
    pub(super) fn add(&mut self, text: &str, design: &Design, is_published: impl Fn(&str) -> bool) {
        self.paths.extend(design.traces.keys().cloned());
        for (_, question) in design.flow.questions() {
            if let Form::Single(choices) | Form::Multiple(choices) = &question.form {
                let is_check = design.flow.details_of(question).expect.is_some();
                *self.choices.entry(words_of(choices)).or_default() |= is_check || is_published(&question.id);
            }
        }
        let Ok(root) = Node::parse("", text) else { return };
        self.paths.extend(snapback_study::plan::paths_in(&root).into_iter().map(String::from));
        let Some(Value::Table(endings)) = root.get("completion").map(|table| &table.value) else { return };
        for given in endings.iter().filter_map(|ending| ending.text().ok()).map(str::trim) {
            let within = given.split(['?', '&', '#']).filter_map(|pair| Some(pair.split_once('=')?.1));
            let path = given.split(['?', '#']).next().unwrap_or_default().split('/').skip(3);
            let in_path = path.filter(|part| has_digit(part) || !part.contains(char::is_lowercase));
            let codes = within.chain(in_path).chain([given]).filter(|code| code.len() >= SHORTEST_CODE);
            self.codes.extend(codes.map(String::from));
        }
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
}

/// A text without a code. One with a digit is no word, and so is looked for in either case.
fn without_code(text: &str, code: &str) -> String {
    let mut text = text.replace(code, CODE);
    if has_digit(code) {
        while let Some(at) = text.to_ascii_lowercase().find(&code.to_ascii_lowercase()) {
            text.replace_range(at..at + code.len(), CODE);
        }
    }
    text
}

/// Choices, however they were spaced.
fn words_of(choices: &[String]) -> Vec<String> {
    choices.iter().map(|choice| choice.split_whitespace().collect()).collect()
}

/// The parts of a path that are names.
fn names_in(path: &str) -> Vec<&str> {
    path.split(SEPARATORS).filter(|part| !["", ".", ".."].contains(part)).collect()
}

/// Takes a study's [`Secrets`] out of its plans.
pub(super) struct Redaction {
    /// The longest first, since one may hold another.
    codes: Vec<String>,
    /// Likewise, each with the name that stands for it.
    paths: Vec<(String, String)>,
    choices: BTreeMap<Vec<String>, bool>,
}

impl Redaction {
    pub(super) fn of(secrets: Secrets) -> Self {
        let (long, mut taken): (BTreeSet<_>, BTreeSet<_>) =
            secrets.paths.into_iter().partition(|path| names_in(path).len() > 1);
        let mut paths = Vec::new();
        for path in long {
            // Two traces of one name may be two conditions, and must stay two.
            let last = names_in(&path).pop().unwrap_or_default();
            let mut name = last.to_string();
            let mut count = 1;
            while !taken.insert(name.clone()) {
                count += 1;
                name = format!("{last} ({count})");
            }
            paths.push((path, name));
        }
        paths.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        let mut codes = Vec::from_iter(secrets.codes);
        codes.sort_by_key(|code| std::cmp::Reverse(code.len()));
        Self { codes, paths, choices: secrets.choices }
    }

    /// A text without codes, and with only the last part of each path.
    pub(super) fn text(&self, text: &str) -> String {
        let mut text = text.to_string();
        for (path, name) in &self.paths {
            text = text.replace(path, name);
        }
        // A key, an id or a setting's value stays, even if a code happens to be the same word or number.
        let is_prose = text.contains(|c: char| c.is_whitespace() || c.is_uppercase() || c == ':');
        if is_prose {
            for code in &self.codes {
                text = without_code(&text, code);
            }
        }
        text
    }

    /// What stands for these choices, if they are withheld.
    fn stand_ins(&self, choices: &[String]) -> Option<Vec<String>> {
        let is_withheld = self.choices.get(&words_of(choices)) == Some(&false);
        is_withheld.then(|| (1..=choices.len()).map(|number| format!("choice {number}")).collect())
    }

    /// A plan as resolved.
    pub(super) fn design(&self, design: &Design) -> serde_json::Result<Design> {
        let mut design = design.clone();
        let flow = &mut design.flow;
        for page in flow.consent.iter_mut().chain(&mut flow.debrief) {
            *page = PAGE.into();
        }
        let surveys = [&mut flow.background, &mut flow.after_round, &mut flow.after_block, &mut flow.closing];
        for question in surveys.into_iter().flatten() {
            if let Form::Single(choices) | Form::Multiple(choices) = &mut question.form
                && let Some(stand_ins) = self.stand_ins(choices)
            {
                *choices = stand_ins;
            }
        }
        // By way of JSON, so that no field is passed over.
        serde_json::from_value(self.json(serde_json::to_value(design)?))
    }

    fn json(&self, value: Json) -> Json {
        match value {
            Json::String(text) => self.text(&text).into(),
            Json::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Json::Object(fields) => {
                fields.into_iter().map(|(name, field)| (self.text(&name), self.json(field))).collect()
            }
            other => other,
        }
    }

    /// A plan as written. It is edited in place, since the order of its keys decides that of its conditions. Of a
    /// text that is no TOML, nothing is known to be safe.
    pub(super) fn plan_text(&self, text: &str) -> String {
        let Ok(root) = DeTable::parse(text) else { return String::new() };
        let mut edits = Vec::new();
        for (key, value) in root.get_ref() {
            let stand_in = match &**key.get_ref() {
                "consent" | "debrief" => Some(PAGE),
                "completion" => Some(CODE),
                _ => None,
            };
            self.find_edits(text, value, stand_in, &mut edits);
        }
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = text.to_string();
        for (span, new) in edits {
            text.replace_range(span, &new.to_string());
        }
        self.without_comments(&text)
    }

    /// Finds the values to replace: every one if there is a `stand_in`, and otherwise the choices that are withheld.
    fn find_edits(
        &self,
        text: &str,
        value: &Spanned<DeValue>,
        stand_in: Option<&str>,
        edits: &mut Vec<(Range<usize>, toml::Value)>,
    ) {
        match value.get_ref() {
            DeValue::Table(table) => {
                for (key, inner) in table {
                    let choices = (key.get_ref() == "choices").then(|| &text[inner.span()]);
                    match choices.and_then(items_of).and_then(|choices| self.stand_ins(&choices)) {
                        Some(stand_ins) => edits.push((inner.span(), stand_ins.into())),
                        None => self.find_edits(text, inner, stand_in, edits),
                    }
                }
            }
            DeValue::Array(items) => {
                for item in items.iter() {
                    self.find_edits(text, item, stand_in, edits);
                }
            }
            _ => {
                if let Some(new) = stand_in {
                    edits.push((value.span(), new.into()));
                }
            }
        }
    }

    /// TOML without its comments, and with each quoted key or value put through [`Self::text`].
    fn without_comments(&self, text: &str) -> String {
        let mut kept = String::new();
        let mut line_was_comment = false;
        for token in toml_parser::Source::new(text).lex() {
            let written = &text[token.span().start()..token.span().end()];
            match token.kind() {
                TokenKind::Comment => {
                    kept.truncate(kept.trim_end_matches([' ', '\t']).len());
                    line_was_comment = kept.is_empty() || kept.ends_with('\n');
                }
                TokenKind::Newline if line_was_comment => line_was_comment = false,
                kind if kind.encoding().is_some() => kept += &self.quoted(written),
                _ => kept += written,
            }
        }
        kept
    }

    fn quoted(&self, written: &str) -> String {
        let Ok(toml::Value::String(text)) = written.parse() else { return format!("\"{CODE}\"") };
        let redacted = self.text(&text);
        if redacted == text { written.into() } else { toml::Value::from(redacted).to_string() }
    }
}

/// The items of a list, as a plan's reader has them.
fn items_of(list: &str) -> Option<Vec<String>> {
    let root = Node::parse("", &format!("list = {list}")).ok()?;
    root.items_of("list").iter().map(|item| item.text().ok().map(String::from)).collect()
}
