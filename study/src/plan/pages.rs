//! Reads what participants only read: the consent text, instructions, breaks and the debrief.

use snapback_shared::document::{self, Node, Problem, Value, unknown};
use snapback_shared::protocol::question::Question;

use super::Selection;
use super::declaration::{Key, Takes, names, words};
use super::flow::Reading;
use super::question::tidy;
use super::selection::{ASK_IF, BLOCKS, ROUNDS, Span, WHEN};

const MAX_PAGE_CHARS: usize = 20_000;
const MAX_PAGES: usize = 100;

const TEXT: Key = Key::new("text", Takes::Wording(1..=MAX_PAGE_CHARS), "What the page says.");
const FILE: Key = Key::new("file", Takes::Text, "A file that holds the page's text, in the place of `text`.");
const TITLE: Key = Key::new("title", Takes::Wording(1..=80), "The page's heading.");
const WAIT: Key = Key::new(
    "wait_s",
    Takes::WholeOr(0..=3600, 0),
    "Makes the page a break, which cannot be left for this many seconds.",
);
const PLACING: [Key; 3] = [
    Key::new(
        "before",
        Takes::Words(|| words(&BEFORE)),
        "The part of the session that the page comes before.",
    ),
    Key::new(
        "after",
        Takes::Words(|| words(&AFTER)),
        "Puts the page after the questions of each round or block but the last.",
    ),
    Key::new("before_question", Takes::Text, "The id of the question that the page comes before."),
];
const TEXT_PAGE_KEYS: [Key; 2] = [TEXT, FILE];
/// The consent text, or the debrief.
pub(super) const TEXT_PAGE: Takes = Takes::TableOr(|| TEXT_PAGE_KEYS.to_vec(), &TEXT.takes);

/// Those of a `[[page]]`.
pub(super) fn keys() -> Vec<Key> {
    [&PLACING[..], &[TITLE, TEXT, FILE, WAIT, ROUNDS, BLOCKS, WHEN, ASK_IF]].concat()
}

/// Where in a session a page comes.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// Straight after consent.
    BeforeBackground,
    /// After the background questions.
    BeforeTutorial,
    /// Before the first practice round, or the chosen ones.
    BeforePractice,
    /// After a round's questions, if another round follows.
    AfterRound,
    /// After a block's questions, if another block follows.
    AfterBlock,
    /// Before a block.
    BeforeBlock,
    /// Before a round that counts.
    BeforeRound,
    /// After the last round's questions.
    BeforeClosing,
    /// After the closing questions.
    BeforeDebrief,
    /// Before the question with this id, each time that it is asked.
    BeforeQuestion(String),
}

const BEFORE: [(&str, &(Place, Span)); 7] = [
    ("background", &(Place::BeforeBackground, Span::Session)),
    ("tutorial", &(Place::BeforeTutorial, Span::Session)),
    ("practice", &(Place::BeforePractice, Span::Practice)),
    ("block", &(Place::BeforeBlock, Span::Block)),
    ("round", &(Place::BeforeRound, Span::Round)),
    ("closing", &(Place::BeforeClosing, Span::Session)),
    ("debrief", &(Place::BeforeDebrief, Span::Session)),
];
const AFTER: [(&str, &(Place, Span)); 2] =
    [("round", &(Place::AfterRound, Span::Round)), ("block", &(Place::AfterBlock, Span::Block))];

/// A page of instructions, or a break.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Without one, it has its language's.
    pub title: Option<String>,
    /// Empty only for a break.
    pub text: String,
    /// How long it cannot be left.
    pub wait_s: u32,
    /// Where it comes.
    pub place: Place,
    /// At which of those places, and for whom.
    pub selection: Selection,
}

impl Reading<'_> {
    /// A page of text: given outright, or as a table with `text` or `file`.
    pub(super) fn text_page(&mut self, node: &Node) -> Result<String, Problem> {
        let Value::Scalar(_) = node.value else {
            return self.text_or_file(node.only(&names(&TEXT_PAGE_KEYS))?);
        };
        node.read(|text| {
            let is_file_name = !text.contains(' ') && (text.ends_with(".txt") || text.ends_with(".md"));
            if document::flag(text).is_ok() {
                Err("must be the text to show; leave it out to have none".into())
            } else if is_file_name {
                Err(format!("would show this name; to show the file, write {}.file = \"{text}\"", node.key))
            } else {
                tidy(text, 1, MAX_PAGE_CHARS)
            }
        })
    }

    fn text_or_file(&mut self, node: &Node) -> Result<String, Problem> {
        let fit = |text: &str| tidy(text, 1, MAX_PAGE_CHARS);
        match (node.get("text"), node.get("file")) {
            (Some(text), None) => text.read(fit),
            (None, Some(file)) => {
                let (_, text) = self.files.text(file)?;
                fit(&text).map_err(|cause| file.complaint(cause))
            }
            _ => Err(node.complaint("needs either `text` or `file`")),
        }
    }

    /// Each `[[page]]`. The surveys must have been read.
    pub(super) fn pages(&mut self, root: &Node) -> Result<Vec<Page>, Problem> {
        if let Some(extra) = root.items_of("page").get(MAX_PAGES) {
            return Err(extra.problem(format!("a plan can have at most {MAX_PAGES} pages")));
        }
        root.items_of("page").iter().map(|node| self.page(node)).collect()
    }

    fn page(&mut self, node: &Node) -> Result<Page, Problem> {
        node.only(&names(&keys()))?;
        let (place, span) = self.place(node)?;
        let wait_s = WAIT.whole_in(node)? as u32;
        let selection = self.selection(node, span, &self.asked_before(&place), "")?;
        let follows_last = |last: usize, chosen: &[u32]| last == 1 || chosen.contains(&(last as u32));
        let after_the_last = match place {
            Place::AfterRound if follows_last(self.plan.counted_rounds(), &selection.rounds) => Some("round"),
            Place::AfterBlock if follows_last(self.plan.block_count(), &selection.blocks) => Some("block"),
            _ => None,
        };
        if let Some(what) = after_the_last {
            let cause = format!(
                "comes between two {what}s, and never after the last; for that, write before = \"closing\""
            );
            return Err(node.need("after")?.complaint(cause));
        }
        let bare = wait_s > 0 && node.get("text").or(node.get("file")).is_none();
        Ok(Page {
            title: TITLE.optional(node, Key::wording)?,
            text: if bare { String::new() } else { self.text_or_file(node)? },
            wait_s,
            place,
            selection,
        })
    }

    /// The questions by whose answers a page at this place can go.
    fn asked_before(&self, place: &Place) -> Vec<Question> {
        let flow = &self.flow;
        let just_before: &[Question] = match place {
            Place::BeforeBackground => return Vec::new(),
            Place::BeforeQuestion(id) => {
                let survey = flow.survey_of(id);
                let asked = flow.questions().take_while(|(_, question)| question.id != *id);
                return asked
                    .filter(|(own, _)| *own == "background" || Some(*own) == survey)
                    .map(|(_, it)| it.clone())
                    .collect();
            }
            Place::AfterRound => &flow.after_round,
            Place::AfterBlock => &flow.after_block,
            Place::BeforeDebrief => &flow.closing,
            _ => &[],
        };
        [&flow.background, just_before].concat()
    }

    fn place(&self, page: &Node) -> Result<(Place, Span), Problem> {
        let [node] = PLACING.iter().filter_map(|key| page.get(key.name)).collect::<Vec<_>>()[..] else {
            return Err(page.complaint(
                "needs one of `before`, `after` and `before_question`, as in before = \"block\"",
            ));
        };
        let (place, span) = match &*node.key {
            "before" => node.read(|text| document::choice(text, &BEFORE))?.clone(),
            "after" => node.read(|text| document::choice(text, &AFTER))?.clone(),
            _ => {
                let id = node.text()?.trim();
                let ids = || self.ids.iter().map(|id| &**id);
                if !ids().any(|known| known == id) {
                    return Err(node.problem(unknown("question", id, ids())));
                }
                (Place::BeforeQuestion(id.into()), self.flow.span_of(id))
            }
        };
        if place == Place::BeforePractice && self.plan.practice.is_empty() {
            return Err(node.complaint("names the practice, and the plan has no [[practice]]"));
        }
        Ok((place, span))
    }
}
