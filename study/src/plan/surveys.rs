//! Reads a plan's surveys: their questions, and the questionnaires that are written in them or included from files.

use snapback_shared::document::{Node, Problem, Value};
use snapback_shared::protocol::question::{Form, Question};

use super::declaration::{Key, Takes, has, names};
use super::flow::Reading;
use super::question::{self, ABOUT_PARTNER, Details, FORM_KEYS, MAX_WORDING_CHARS, ends};
use super::selection::Span;
use super::{Disclosure, Order};

const MAX_QUESTIONS: usize = 200;

const INSTRUCTIONS: Key = Key::new(
    "text",
    Takes::Wording(0..=MAX_WORDING_CHARS),
    "The question as participants read it or, in a questionnaire, the instructions above its items.",
);
const GRID: Key =
    Key::new("grid", Takes::Flag(true), "Whether a questionnaire's scales and sliders share pages.");
const SHUFFLE: Key =
    Key::new("shuffle", Takes::Flag(false), "Whether a questionnaire's items come in a new order each time.");
pub(super) const ITEM: Key = Key::new(
    "item",
    Takes::List(&Takes::Item),
    "One question of a questionnaire, whose other keys hold for each item that does not say otherwise.",
);
pub(super) const FILE: Key =
    Key::new("file", Takes::Text, "A file that holds a questionnaire, with an [[item]] for each question.");
/// A questionnaire's own keys. Its others hold for each of its items that does not say otherwise.
const OWN_KEYS: [Key; 6] = [
    ITEM,
    FILE,
    INSTRUCTIONS,
    GRID,
    SHUFFLE,
    Key::new(
        "prefix",
        Takes::Text,
        "Goes before a questionnaire's ids and subscales, so that a plan can use it twice.",
    ),
];
/// These mean nothing for a whole questionnaire.
const ITEM_KEYS: [&str; 5] = ["id", "help", "reverse", "expect", "eligible"];

/// Every key that a questionnaire can have.
pub(super) fn questionnaire_keys() -> Vec<Key> {
    let is_shared = |key: &Key| !ITEM_KEYS.contains(&key.name) && !has(&OWN_KEYS, key.name);
    OWN_KEYS.into_iter().chain(question::keys().into_iter().filter(is_shared)).collect()
}

/// Questions that are asked together.
#[derive(Clone, Debug, PartialEq)]
pub struct Questionnaire {
    /// What stands above them.
    pub instructions: String,
    /// Whether its scales share pages.
    pub grid: bool,
    /// Whether each showing has an order of its own.
    pub shuffle: bool,
}

/// The questionnaire that a question is an item of.
#[derive(Clone, Copy)]
struct Within<'a> {
    /// Its place among the plan's.
    questionnaire: usize,
    prefix: Option<&'a Node>,
}

/// Whether an id ends as `_choice_2_pct` does.
fn ends_as_a_choices_share(id: &str) -> bool {
    let number = id.rsplit_once("_choice_").and_then(|(_, end)| end.strip_suffix("_pct"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

/// A table, with the entries of `under` that it lacks and that `taken` allows. Each keeps its own file and line.
fn over(table: &Node, under: &Node, taken: impl Fn(&str) -> bool) -> Result<Node, Problem> {
    let lacking =
        under.entries()?.iter().filter(|entry| table.get(&entry.key).is_none() && taken(&entry.key));
    let mut merged = table.clone();
    merged.value = Value::Table(table.entries()?.iter().chain(lacking).cloned().collect());
    Ok(merged)
}

impl Reading<'_> {
    /// The questions of the survey with this key, each of which is about a `span` of the session.
    pub(super) fn survey(&mut self, root: &Node, key: &str, span: Span) -> Result<Vec<Question>, Problem> {
        let mut questions = Vec::new();
        for node in root.items_of(key) {
            if node.get(ITEM.name).or(node.get(FILE.name)).is_some() {
                self.questionnaire(node, span, &mut questions)?;
            } else if let Some(own) = ["grid", "shuffle", "prefix"].into_iter().find_map(|key| node.get(key))
            {
                return Err(own.complaint(format!(
                    "is for a questionnaire, whose questions are each a [[{key}.item]]"
                )));
            } else {
                self.question(node, span, None, &mut questions)?;
            }
            let mut tables = [node].into_iter().chain(node.items_of("item"));
            if let Some(gate) = tables
                .find_map(|table| table.get("eligible").or(table.get("tries")))
                .filter(|_| key != "background")
            {
                return Err(
                    gate.complaint("decides who takes part, so it is only for a [[background]] question")
                );
            }
        }
        Ok(questions)
    }

    fn questionnaire(&mut self, written: &Node, span: Span, into: &mut Vec<Question>) -> Result<(), Problem> {
        let keys = names(&questionnaire_keys());
        let mut whole = written.only(&keys)?.clone();
        if let Some(named) = written.get("file") {
            let file = self.files.document(named)?;
            if let Some(nested) = file.only(&keys)?.get("file") {
                return Err(nested.complaint("can stand only in a plan"));
            } else if let Some(item) = written.get("item") {
                return Err(item.complaint("cannot stand beside `file`, which has the items"));
            }
            file.need("item")?;
            whole = over(written, &file, |_| true)?;
        }
        let instructions = INSTRUCTIONS.optional(&whole, Key::wording)?;
        self.flow.questionnaires.push(Questionnaire {
            instructions: instructions.unwrap_or_default(),
            grid: GRID.flag_in(&whole)?,
            shuffle: SHUFFLE.flag_in(&whole)?,
        });
        let index = self.flow.questionnaires.len() - 1;
        let items = whole.need("item")?;
        if items.items().is_empty() {
            return Err(items.complaint("must list at least one question"));
        }
        for item in items.items() {
            let inherited = |key: &str| match key {
                "subscale" => item.get("expect").is_none(),
                "tries" => item.get("expect").is_some(),
                "public" => question::bar_to_publishing(item).is_none(),
                _ if has(&FORM_KEYS, key) => item.get("kind").is_none_or(|kind| question::takes(kind, key)),
                _ => !has(&OWN_KEYS, key),
            };
            let within = Within { questionnaire: index, prefix: whole.get("prefix") };
            self.question(&over(item, &whole, inherited)?, span, Some(within), into)?;
        }
        Ok(())
    }

    fn question(
        &mut self,
        node: &Node,
        span: Span,
        within: Option<Within>,
        into: &mut Vec<Question>,
    ) -> Result<(), Problem> {
        let mut question = question::read(node)?;
        let earlier: Vec<Question> = self.flow.background.iter().chain(&*into).cloned().collect();
        let prefix = within.and_then(|within| within.prefix).map(Node::text).transpose()?;
        let mut details = Details {
            questionnaire: within.map(|within| within.questionnaire),
            selection: self.selection(node, span, &earlier, prefix.unwrap_or_default().trim())?,
            ..question::details(node, &question.form)?
        };
        if let Some(prefix) = within.and_then(|within| within.prefix) {
            for name in [&mut question.id].into_iter().chain(&mut details.subscale) {
                *name = prefix.identifier(&format!("{}{name}", prefix.text()?.trim()))?;
            }
        }
        let id = question.id.clone();
        self.check_id(node, &id, within)?;
        self.ids.push(id.clone());
        // That someone was asked a follow-up tells how they answered before.
        let is_sensitive = |source: &String| self.flow.disclosure.get(source) == Some(&Disclosure::Sensitive);
        let inherited = details.selection.ask_if.keys().any(is_sensitive).then_some(Disclosure::Sensitive);
        if let Some(how) = inherited.or(question::disclosure_of(node)?) {
            self.flow.disclosure.insert(id.clone(), how);
        }
        if let Some(public) = question::public(node)? {
            self.flow.public.insert(id.clone(), public);
        }
        if ABOUT_PARTNER.flag_in(node)? && self.plan.players == 1 {
            self.notes.push(format!("the question `{id}` is dropped, since there is no partner"));
            return Ok(());
        }
        if let Some(places) =
            node.get("rounds").or(node.get("blocks")).filter(|_| self.plan.order != Order::Fixed)
        {
            let cause = "picks other conditions in each session, so the report gives means and no test; `when` picks by condition";
            let note = places.complaint(cause).to_string();
            if details.expect.is_none() && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        if let Some(name) = &details.subscale {
            let written = node.need("subscale")?;
            self.join_subscale(name, &question.form, &details, into)
                .map_err(|cause| written.problem(cause))?;
        }
        if details != Details::default() {
            self.flow.details.insert(id, details);
        }
        into.push(question);
        Ok(())
    }

    /// Refuses the id of one more question, if it is taken or the plan has no room.
    fn check_id(&self, node: &Node, id: &str, within: Option<Within>) -> Result<(), Problem> {
        let is_a_question = self.ids.iter().any(|known| known == id);
        if is_a_question || self.subscales.iter().any(|known| known == id) {
            let hint =
                if within.is_some() { "; to use a questionnaire twice, give one a `prefix`" } else { "" };
            let other = if is_a_question { "another question has the id" } else { "a subscale has the name" };
            Err(node.need("id")?.problem(format!("{other} `{id}`{hint}")))
        } else if ends_as_a_choices_share(id) {
            Err(node.need("id")?.complaint("ends as the report names a choice's share; choose another"))
        } else if self.ids.len() == MAX_QUESTIONS {
            Err(node.problem(format!("a plan can have at most {MAX_QUESTIONS} questions")))
        } else {
            Ok(())
        }
    }

    fn join_subscale(
        &mut self,
        name: &str,
        form: &Form,
        details: &Details,
        survey: &[Question],
    ) -> Result<(), String> {
        let first = survey.iter().find(|other| self.flow.details_of(other).subscale.as_deref() == Some(name));
        match first {
            _ if self.ids.iter().any(|id| id == name) => Err(format!(
                "the subscale `{name}` has a question's id as its name, and both would be the column q_{name}"
            )),
            None if self.subscales.iter().any(|known| known == name) => {
                Err(format!("the subscale `{name}` has items in another survey; give each its own name"))
            }
            Some(first) if ends(&first.form) != ends(form) => Err(format!(
                "the items of `{name}` must have one range, and this differs from that of `{}`",
                first.id
            )),
            Some(first) if self.flow.details_of(first).selection != details.selection => Err(format!(
                "the items of `{name}` must be asked at the same times, and this differs from `{}`",
                first.id
            )),
            Some(_) => Ok(()),
            None => {
                self.subscales.push(name.into());
                Ok(())
            }
        }
    }
}
