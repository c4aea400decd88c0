//! Reads what a plan has participants read and answer.

use snapback_shared::document::{Node, Problem};
use snapback_shared::keys::Bindings;
use snapback_shared::language::{self, BUILT_IN, Language};

use super::declaration::{Key, Takes};
use super::files::Files;
use super::keys::{MAX_FAILED_CHECKS, TUTORIAL};
use super::selection::Span;
use super::{Flow, LOUD, Plan};

/// The one key of `[words]` that is no line.
pub(super) const WORDS_FILE: Key =
    Key::new("file", Takes::Text, "A file of translated lines, in the form that `snapback words` prints.");

/// The state of reading one plan's flow.
pub(super) struct Reading<'a> {
    /// With its rounds.
    pub plan: &'a Plan,
    /// Whether the command line has changed those.
    pub overridden: bool,
    pub files: Files<'a>,
    pub notes: Vec<String>,
    /// What has been read so far.
    pub flow: Flow,
    /// Of every question, even one that is dropped.
    pub ids: Vec<String>,
    pub subscales: Vec<String>,
}

fn language_code(text: &str) -> Result<String, String> {
    let code = text.trim().to_lowercase().replace('_', "-");
    let fit = (2..=20).contains(&code.len()) && code.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if fit { Ok(code) } else { Err(format!("must be a language's code, such as \"de\", not `{text}`")) }
}

impl Plan {
    /// Reads its flow, once it has its rounds. `overridden` says whether the command line has changed those.
    pub(super) fn take_flow(&mut self, root: &Node, files: Files, overridden: bool) -> Result<(), Problem> {
        let mut reading = Reading {
            plan: self,
            overridden,
            files,
            notes: Vec::new(),
            flow: Flow::default(),
            ids: Vec::new(),
            subscales: Vec::new(),
        };
        reading.read(root)?;
        let Reading { flow, files, notes, .. } = reading;
        self.files = files.read;
        self.flow = flow;
        self.notes.extend(notes);
        Ok(())
    }
}

impl Reading<'_> {
    /// Fills in `flow`.
    fn read(&mut self, root: &Node) -> Result<(), Problem> {
        self.flow.consent = root.optional("consent", |node| self.text_page(node))?;
        self.flow.background = self.survey(root, "background", Span::Session)?;
        self.flow.tutorial = TUTORIAL.flag_in(root)?;
        self.flow.after_round = self.survey(root, "after_round", Span::Round)?;
        self.flow.after_block = self.survey(root, "after_block", Span::Block)?;
        self.flow.closing = self.survey(root, "closing", Span::Session)?;
        self.flow.debrief = root.optional("debrief", |node| self.text_page(node))?;
        self.flow.pages = self.pages(root)?;
        self.flow.language = self.language(root)?;
        self.flow.max_failed_checks = root.optional(MAX_FAILED_CHECKS.name, |node| {
            if self.flow.details.values().all(|details| !details.is_attention_check()) {
                return Err(node.complaint("needs an attention check: a question with `expect`"));
            }
            Ok(MAX_FAILED_CHECKS.whole(node)? as u32)
        })?;
        self.flow.screening = root.optional("screening", super::screening::screening)?;
        self.flow.keys = root.optional("keys", Bindings::read)?.unwrap_or_default();
        self.note_scoring();
        self.note_limit_of_totals();
        Ok(())
    }

    /// Tells of the limit that total latencies set on people's networks, unless the plan has a tighter one.
    fn note_limit_of_totals(&mut self) {
        let Some(longest_ms) = self.plan.longest_real_round_trip_ms(0..self.plan.players) else { return };
        let written_ms = self.flow.screening.and_then(|screening| screening.max_rtt_ms);
        if written_ms.is_none_or(|ms| ms > longest_ms) {
            self.notes.push(format!(
                "someone whose real round trip is over {longest_ms} ms is screened out, since it cannot be shortened to the lowest total latency"
            ));
        }
    }

    /// Tells of a subscale or a rule that can hardly be meant.
    fn note_scoring(&mut self) {
        let flow = &self.flow;
        for lone in flow.subscales().into_iter().filter(|subscale| subscale.items.len() == 1) {
            let (item, _) = &lone.items[0];
            self.notes.push(format!("the subscale `{}` has only the item `{item}`", lone.name));
        }
        let checks = flow.questions().filter(|(_, question)| flow.details_of(question).is_attention_check());
        let times = checks.map(|(_, question)| match flow.span_of(&question.id) {
            Span::Round | Span::Practice => self.plan.counted_rounds(),
            Span::Block => self.plan.block_count(),
            Span::Session => 1,
        });
        let given: usize = times.sum();
        if let Some(most) = flow.max_failed_checks.filter(|&most| most as usize >= given) {
            self.notes.push(format!(
                "`max_failed_checks = {most}` excludes nobody, since a session has at most {given}"
            ));
        }
    }

    fn language(&mut self, root: &Node) -> Result<Language, Problem> {
        let code = root.optional("language", |node| node.read(language_code))?;
        let mut language = code.map_or_else(Language::default, |code| Language::built_in(&code));
        if let Some(words) = root.get("words") {
            if let Some(file) = words.get(WORDS_FILE.name) {
                language.own = language::read_lines(&self.files.document(file)?, "")?;
            }
            language.own.extend(language::read_lines(words, WORDS_FILE.name)?);
        }
        let code = &language.code;
        let missing = language.missing();
        if language.shipped().is_none() && language.own.is_empty() {
            return Err(root.need("language")?.problem(format!(
                "`{code}` is not built in (those are {}), and the plan has none of its {} lines. To add it, run \
                 `snapback words > {code}.toml`, translate that, and write file = \"{code}.toml\" under [words]",
                BUILT_IN.map(|(code, _)| code).join(" and "),
                missing.len()
            )));
        } else if !missing.is_empty() {
            let count = missing.len();
            let keys = missing.join(", ");
            self.notes.push(format!(
                "{LOUD}lines that are missing in `{code}` are shown in English ({count}): {keys}"
            ));
        }
        Ok(language)
    }
}
