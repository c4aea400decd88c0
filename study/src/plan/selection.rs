//! Which rounds, blocks, sessions or answers a question or a page is for.

use std::collections::BTreeMap;

use snapback_shared::document::{Node, Problem, unknown};
use snapback_shared::protocol::question::Question;
use snapback_shared::settings::{Property, Settings};

use super::conditions::dotted_entries;
use super::declaration::{Key, SettingsTable, Takes};
use super::flow::Reading;
use super::{Accepted, Condition, Plan, accepted};

pub(super) const ROUNDS: Key = Key::new(
    "rounds",
    Takes::List(&Takes::WholeFrom(1)),
    "Shows this only with these rounds, counted as they are played and without practice.",
);
pub(super) const BLOCKS: Key = Key::new(
    "blocks",
    Takes::List(&Takes::WholeFrom(1)),
    "Shows this only with these blocks, counted as they are played.",
);
pub(super) const WHEN: Key = Key::new(
    "when",
    Takes::Settings(SettingsTable::When),
    "Shows this only where the seat has these settings or labels, as in { latency_ms = [200, 400] }.",
);
pub(super) const ASK_IF: Key = Key::new(
    "ask_if",
    Takes::Named(&accepted::ANSWERS),
    "Shows this only to people who gave these answers to earlier questions, as in { plays = \"yes\" }.",
);

/// The part of a session that something is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Span {
    /// One round that counts.
    Round,
    /// One practice round.
    Practice,
    /// One block.
    Block,
    /// All of it.
    Session,
}

/// What is empty selects all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Rounds' numbers as participants are told them.
    pub rounds: Vec<u32>,
    /// Blocks, in the order played, from 1.
    pub blocks: Vec<u32>,
    /// The values that a seat's settings must be among.
    pub when: BTreeMap<String, Vec<String>>,
    /// The answers that must have been given to earlier questions, by their ids.
    pub ask_if: BTreeMap<String, Accepted>,
}

impl Selection {
    /// Whether it holds for a seat with these settings, in the round with this number, in this block, answers aside.
    pub fn holds(&self, number: u32, block: Option<u32>, settings: &Settings) -> bool {
        (self.rounds.is_empty() || self.rounds.contains(&number))
            && (self.blocks.is_empty() || block.is_some_and(|block| self.blocks.contains(&block)))
            && self.admits(settings)
    }

    /// What `ask_if` asks for, for a sentence.
    pub fn describe_answers(&self) -> String {
        let phrases = self.ask_if.iter().map(|(id, accepted)| format!("{id} was {}", accepted.describe()));
        phrases.collect::<Vec<_>>().join(" and ")
    }

    /// Whether `when` holds.
    pub fn admits(&self, settings: &Settings) -> bool {
        self.when.iter().all(|(key, values)| settings.get(key).is_some_and(|value| values.contains(&value)))
    }
}

/// Each different set of conditions that makes up a span in some session.
fn spans(plan: &Plan, span: Span) -> Vec<Vec<&Condition>> {
    let groups = plan.conditions.chunks(plan.conditions_of_a_session());
    match span {
        Span::Round => plan.conditions.iter().map(|round| vec![round]).collect(),
        Span::Practice => plan.practice.iter().map(|round| vec![round]).collect(),
        Span::Session => groups.map(|group| group.iter().collect()).collect(),
        Span::Block => {
            let blocks = plan.blocks();
            let mut spans = Vec::new();
            for group in groups {
                for block in &blocks {
                    spans.push(block.iter().map(|&at| &group[at as usize]).collect());
                }
            }
            spans
        }
    }
}

fn numbers(node: &Node, most: usize) -> Result<Vec<u32>, Problem> {
    let numbers = node.items().iter().map(|item| Ok(item.int(1..=most as i32)? as u32));
    let mut numbers: Vec<u32> = numbers.collect::<Result<_, Problem>>()?;
    numbers.sort_unstable();
    numbers.dedup();
    if numbers.is_empty() { Err(node.complaint("is empty; leave it out to choose all")) } else { Ok(numbers) }
}

impl Reading<'_> {
    /// The answers that an `ask_if` wants to `earlier` questions. An item may name another of its questionnaire without their `prefix`.
    fn ask_if(
        &self,
        table: &Node,
        earlier: &[Question],
        prefix: &str,
    ) -> Result<BTreeMap<String, Accepted>, Problem> {
        let entries = table.entries().ok().filter(|entries| !entries.is_empty());
        let entries = entries
            .ok_or_else(|| table.complaint("must name a question, as in ask_if = { plays = \"yes\" }"))?;
        let mut wanted = BTreeMap::new();
        for entry in entries {
            let with_id = |id: &str| earlier.iter().find(|question| question.id == id);
            match with_id(&format!("{prefix}{}", entry.key)).or(with_id(&entry.key)) {
                Some(question) => wanted.insert(question.id.clone(), Accepted::read(entry, &question.form)?),
                // It was dropped for want of a partner, so it has no answer.
                None if self.ids.contains(&entry.key) && self.flow.question(&entry.key).is_none() => {
                    wanted.insert(entry.key.clone(), Accepted::Among(Vec::new()))
                }
                None => {
                    let known = earlier.iter().map(|question| &*question.id);
                    let cause = unknown("earlier question", &entry.key, known);
                    return Err(entry.problem(format!(
                        "{cause}. `ask_if` goes by the background, or by what was asked just before"
                    )));
                }
            };
        }
        Ok(wanted)
    }

    /// The keys `rounds`, `blocks`, `when` and `ask_if` of a table.
    pub(super) fn selection(
        &mut self,
        node: &Node,
        span: Span,
        earlier: &[Question],
        prefix: &str,
    ) -> Result<Selection, Problem> {
        let plan = self.plan;
        let (rounds, blocks) = match span {
            Span::Round => (plan.counted_rounds(), plan.block_count()),
            Span::Practice => (plan.practice_rounds() + plan.practice_trials(), 0),
            Span::Block => (0, plan.block_count()),
            Span::Session => (0, 0),
        };
        let list = |key: &str, most: usize| {
            let read = |list: &Node| match most {
                0 => Err(list.complaint(format!(
                    "has no meaning here, since this does not come with each of the {key}"
                ))),
                _ => numbers(list, most),
            };
            Ok::<_, Problem>(node.optional(key, read)?.unwrap_or_default())
        };
        let mut selection = Selection {
            rounds: list(ROUNDS.name, rounds)?,
            blocks: list(BLOCKS.name, blocks)?,
            ask_if: node
                .optional(ASK_IF.name, |table| self.ask_if(table, earlier, prefix))?
                .unwrap_or_default(),
            ..Selection::default()
        };
        if !selection.rounds.is_empty() && !selection.blocks.is_empty() {
            return Err(node
                .need(BLOCKS.name)?
                .complaint("cannot stand beside `rounds`, which counts through all blocks"));
        }
        let Some(when) = node.get(WHEN.name) else { return Ok(selection) };
        let example = |_| when.complaint("must name settings, as in when = { prediction = \"snap\" }");
        for (written, entry) in dotted_entries(when).map_err(example)? {
            let property = Property::named(&written).map_err(|cause| entry.problem(cause))?;
            let key = property.key();
            let mut values = Vec::new();
            for item in entry.items() {
                let mut alone = Settings::default();
                alone.set(key, item.text()?).map_err(|cause| item.problem(cause))?;
                let value = alone.get(key).unwrap_or_default();
                let mut seats = plan.practice.iter().chain(&plan.conditions).flatten();
                if !self.overridden && !seats.any(|seat| seat.get(key).as_ref() == Some(&value)) {
                    return Err(item.problem(format!("no round has {key} = {value}")));
                }
                values.push(value);
            }
            selection.when.insert(key.into(), values);
        }
        self.check_reached(when, &selection, span)?;
        Ok(selection)
    }

    fn check_reached(&mut self, when: &Node, selection: &Selection, span: Span) -> Result<(), Problem> {
        let holds = |rounds: &Vec<&Condition>| {
            (0..self.plan.players).any(|seat| rounds.iter().all(|round| selection.admits(&round[seat])))
        };
        if spans(self.plan, span).iter().any(holds) {
            return Ok(());
        }
        let problem = when.complaint(match span {
            Span::Round | Span::Practice => "holds in no round, so nobody would see this",
            Span::Block => "holds throughout no block, so nobody would see this; see `block_by`",
            Span::Session => "holds throughout no session, so nobody would see this; see [between]",
        });
        if !self.overridden {
            return Err(problem);
        } else if !self.notes.contains(&problem.to_string()) {
            self.notes.push(problem.to_string());
        }
        Ok(())
    }
}
