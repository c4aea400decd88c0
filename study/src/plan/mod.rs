//! A plan, as resolved: every round's settings for every seat, and what participants are asked.

mod accepted;
mod bindings;
mod completion;
mod conditions;
mod content;
mod declaration;
mod design;
mod eligibility;
mod files;
mod flow;
mod input_delay;
mod keys;
mod labels;
mod no_effect;
mod order;
mod pages;
mod question;
mod range;
mod read;
mod schema;
mod scoring;
mod screening;
mod scripts;
mod selection;
mod start;
mod stored;
mod surveys;
mod syllabus;
mod threshold;
mod trace;
mod traces;

pub use accepted::Accepted;
pub use content::{OWN_CONTENT, is_content_file, read_content};
pub use design::{Design, plan_id};
pub use input_delay::Ways;
pub use keys::{MAX_PLAYERS, MAX_ROUNDS, looks_like_plan};
pub use no_effect::LOUD;
pub use order::{Arrangement, Assignment};
pub use pages::{Page, Place};
pub use question::{Details, ends};
pub use read::{BUILT_IN, Overrides, STARTER};
pub use schema::schema;
pub use scoring::Subscale;
pub use screening::Screening;
pub use selection::{Selection, Span};
pub use start::start_notice;
pub use surveys::Questionnaire;
pub use trace::TraceFile;
pub use traces::paths_in;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use snapback_shared::content::Content;
use snapback_shared::document::{self, Problem};
use snapback_shared::keys::Bindings;
use snapback_shared::language::Language;
use snapback_shared::protocol::question::Question;
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::Settings;

use crate::script::Script;
use crate::threshold::Threshold;

/// How a session's rounds are ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// As the plan lists them.
    #[default]
    Fixed,
    /// At random, for each session.
    Shuffle,
    /// By the rows of a Williams square.
    Latin,
}

impl Order {
    /// Each with its name in plans.
    fn named() -> [(&'static str, Self); 3] {
        [Self::Fixed, Self::Shuffle, Self::Latin].map(|order| (order.name(), order))
    }

    /// Its name in plans.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Shuffle => "shuffle",
            Self::Latin => "latin",
        }
    }
}

/// The settings of one round, for each seat.
pub type Condition = Vec<Settings>;

/// What participants read and are asked. Each part is optional.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flow {
    /// The text to agree to.
    pub consent: Option<String>,
    /// Asked once, before play.
    pub background: Vec<Question>,
    /// Whether the tutorial is played.
    pub tutorial: bool,
    /// Asked after each round that is not practice.
    pub after_round: Vec<Question>,
    /// Asked once, after the last round.
    pub closing: Vec<Question>,
    /// The last page.
    pub debrief: Option<String>,
    /// How a public export treats some questions' answers, by id. It is no part of the fingerprint.
    pub disclosure: BTreeMap<String, Disclosure>,
    /// What some questions say under `public`, by id. It is no part of the fingerprint.
    pub public: BTreeMap<String, bool>,
    /// Asked after each block.
    pub after_block: Vec<Question>,
    /// By id, for each question that has any.
    pub details: BTreeMap<String, Details>,
    /// In the order written.
    pub questionnaires: Vec<Questionnaire>,
    /// Instructions and breaks, in the order written.
    pub pages: Vec<Page>,
    /// Of all that the game itself says.
    pub language: Language,
    /// Someone who fails more attention checks is left out of the analysis.
    pub max_failed_checks: Option<u32>,
    /// Done in the waiting room.
    pub screening: Option<Screening>,
    /// Those that participants start with.
    pub keys: Bindings,
}

/// How much of an answer is published.
#[derive(Clone, Debug, PartialEq)]
pub enum Disclosure {
    /// Nothing.
    Sensitive,
    /// Which of the bands that begin at these numbers it lies in.
    Bands(Vec<f64>),
}

impl Disclosure {
    /// What two sources say of questions. The first's word on each stands, unless the second withholds it.
    pub fn stricter(
        first: &BTreeMap<String, Self>,
        second: &BTreeMap<String, Self>,
    ) -> BTreeMap<String, Self> {
        let added = second.iter().filter(|(id, how)| **how == Self::Sensitive || !first.contains_key(*id));
        first.iter().chain(added).map(|(id, how)| (id.clone(), how.clone())).collect()
    }

    /// Bands, from their first numbers as text.
    pub fn bands<'a>(starts: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let starts = starts.into_iter().map(|text| document::number(text, -1e9..=1e9));
        let starts: Vec<f64> = starts.collect::<Result<_, _>>()?;
        if starts.is_empty() || !starts.is_sorted_by(|a, b| a < b) {
            return Err("must list the number at which each band begins, in rising order".into());
        }
        Ok(Self::Bands(starts))
    }
}

impl Flow {
    /// Takes over what the plan that a session is resumed with says of publishing. No restriction is lost to an older
    /// file, and an answer is public only if that plan says so.
    pub fn take_marks(&mut self, resumed: &Self) {
        self.disclosure = Disclosure::stricter(&resumed.disclosure, &self.disclosure);
        self.public.retain(|_, public| !*public);
        self.public.extend(resumed.public.clone());
    }

    /// The keys that participants start with, in words, unless they are the usual ones.
    pub fn own_keys(&self) -> Option<String> {
        (self.keys != Bindings::default()).then(|| self.keys.describe())
    }

    /// The question with this id, in whichever survey.
    pub fn question(&self, id: &str) -> Option<&Question> {
        self.questions().map(|(_, question)| question).find(|question| question.id == id)
    }

    /// Every question, with its survey's key in a plan.
    pub fn questions(&self) -> impl Iterator<Item = (&'static str, &Question)> {
        let surveys = [
            ("background", &self.background),
            ("after_round", &self.after_round),
            ("after_block", &self.after_block),
            ("closing", &self.closing),
        ];
        surveys.into_iter().flat_map(|(key, questions)| questions.iter().map(move |question| (key, question)))
    }
}

/// One position in a session's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// Whether it is a practice round.
    pub practice: bool,
    /// Its position among the plan's practice rounds, or among its conditions, from 1.
    pub condition: u32,
}

/// A study's design.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Its name.
    pub name: String,
    /// The text that it was read from.
    pub text: String,
    /// Seats in a session.
    pub players: usize,
    /// How rounds are ordered.
    pub order: Order,
    /// How many times each condition is played.
    pub repeat: u32,
    /// Decides the waves, and with a session's index everything in a simulated session.
    pub seed: u64,
    /// Played first, and left out of the analysis.
    pub practice: Vec<Condition>,
    /// The rounds that count, in the plan's order. With `[between]`, these and the practice rounds are listed for each group.
    pub conditions: Vec<Condition>,
    /// Its groups and blocks.
    pub arrangement: Arrangement,
    /// Those that its rounds name.
    pub scripts: BTreeMap<String, Script>,
    /// The task of which each condition is a track. `repeat` is then the most trials of one.
    pub threshold: Option<Threshold>,
    /// The primary outcomes, as the report names its measures.
    pub primary: Vec<String>,
    /// The code or address that is shown at each way of ending. It is no part of the design.
    pub completion: BTreeMap<Exit, String>,
    /// Whether nobody may join under an id that the server makes up. It is no part of the design.
    pub require_id: bool,
    /// The pages, questionnaires and words that were read from files, by their names as written.
    pub files: BTreeMap<String, String>,
    /// What participants read and are asked.
    pub flow: Flow,
    /// The built-in content, with the plan's own on top.
    pub content: Arc<Content>,
    /// By the value of the `trace` setting.
    pub traces: BTreeMap<String, TraceFile>,
    /// What the user should be told: parts of the plan that were dropped, are overridden or have no effect.
    pub notes: Vec<String>,
    /// Why it would give a false result, if it would. It is then refused, except to finish sessions that have begun.
    pub flaw: Option<Problem>,
}

impl Plan {
    /// A plan of other rounds, which can use this one's content, scripts and traces.
    pub fn with_only_rounds(&self, name: &str, conditions: Vec<Condition>) -> Self {
        Self {
            scripts: self.scripts.clone(),
            traces: self.traces.clone(),
            ..Self::of_rounds(name, conditions, self.content.clone())
        }
    }

    /// A plan of these rounds, in order, and nothing else.
    pub fn of_rounds(name: &str, conditions: Vec<Condition>, content: Arc<Content>) -> Self {
        Self {
            name: name.into(),
            text: String::new(),
            players: conditions.first().map_or(1, Vec::len),
            order: Order::Fixed,
            repeat: 1,
            seed: 1,
            practice: Vec::new(),
            conditions,
            arrangement: Arrangement::default(),
            scripts: BTreeMap::new(),
            threshold: None,
            primary: Vec::new(),
            completion: BTreeMap::new(),
            require_id: false,
            files: BTreeMap::new(),
            flow: Flow::default(),
            content,
            traces: BTreeMap::new(),
            notes: Vec::new(),
            flaw: None,
        }
    }

    /// The settings of a slot's round.
    pub fn condition(&self, slot: Slot) -> &Condition {
        let listed = if slot.practice { &self.practice } else { &self.conditions };
        &listed[slot.condition as usize - 1]
    }
}
