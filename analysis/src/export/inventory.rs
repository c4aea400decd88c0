//! What a study's sessions have among them, such as weapons and questions, each of which gets its columns.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::Error;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::question::Form;
use snapback_shared::sim::mode::Mode;
use snapback_study::counted::counted;
use snapback_study::entries::{Survey, comparable_id};
use snapback_study::plan::Flow;

use super::column::{At, Column, column};
use super::data_type::DataType;
use super::policy::{Ground, Handling};
use super::session::Session;
use crate::games::Games;

/// Of a longer scale, only the ends and the points with labels are described.
const MOST_POINTS_LISTED: usize = 11;

/// When a question is asked, which decides the table that has its column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    /// Or after blocks.
    AfterRounds,
    /// Before or after all rounds.
    Once,
}

impl Asked {
    fn of(survey: &str) -> Self {
        if matches!(survey, "after_round" | "after_block") { Self::AfterRounds } else { Self::Once }
    }
}

/// What a study's sessions have among them, which decides the columns.
#[derive(Default)]
pub(super) struct Inventory {
    pub plan_names: BTreeSet<String>,
    pub has_people: bool,
    pub has_bots: bool,
    /// Each agent's runs, by its name.
    agent_runs: BTreeMap<String, BTreeSet<String>>,
    /// The simulations that have played each set of games.
    simulations: BTreeMap<Games, BTreeSet<String>>,
    /// Each `W` of `shots_W`.
    pub weapons: Vec<String>,
    /// The first spelling of each id that a participant gave, by the id in lower case.
    pub spellings: BTreeMap<String, String>,
    /// Whether any session has made-up answers.
    pub mock_answers: bool,
    /// The game modes of the plans' rounds.
    pub modes: BTreeSet<Mode>,
    /// Whether any plan has a threshold task.
    pub has_trials: bool,
    /// The keys of the plans' labels and parameters, with that of the name if any round has one, and the values of each.
    pub labels: BTreeMap<String, BTreeSet<String>>,
    plan_ids: BTreeSet<String>,
    /// Each plan's questions, once for each way that their answers were treated.
    flows: Vec<(Flow, BTreeMap<String, Handling>)>,
    /// How many sessions asked each question, by id.
    asked: BTreeMap<String, usize>,
    /// In how many sessions each is withheld.
    withheld: BTreeMap<Ground, BTreeMap<String, usize>>,
}

impl Inventory {
    /// Which rows look alike, but must not be pooled. They go with the export, for whoever is given it.
    pub(super) fn cautions(&self) -> Vec<String> {
        let seeds = self.simulations.values().filter(|same| same.len() > 1).map(|same| {
            let names = Vec::from_iter(same.iter().map(String::as_str)).join(", ");
            format!("these simulations have one seed, so their games are not independent: {names}. Analyse one `simulation` at a time")
        });
        let runs = self.agent_runs.iter().filter(|(_, runs)| runs.len() > 1).map(|(name, runs)| {
            format!("the agent {name} played in {} runs; `agent_run` tells them apart", runs.len())
        });
        seeds.chain(runs).collect()
    }

    pub(super) fn add(&mut self, session: Session) -> Result<(), Error> {
        let Session { record, label, handlings, plan_id, mock_answers, .. } = session;
        self.plan_names.insert(record.plan_name.clone());
        for who in &record.participants {
            match who.person.kind {
                PlayerKind::Human => self.has_people = true,
                PlayerKind::Bot => self.has_bots = true,
            }
            if let Some(agent) = &who.person.agent {
                let runs = self.agent_runs.entry(agent.name.clone()).or_default();
                runs.extend(record.header.agent_run(&label, &who.person));
            }
        }
        self.mock_answers |= mock_answers;
        if let Some(simulation) = record.header.simulation() {
            self.simulations.entry(Games::of(&record)).or_default().insert(simulation.into());
        }
        for person in record.participants.iter().map(|each| &each.person).filter(|person| person.named) {
            self.spellings.entry(comparable_id(&person.id)).or_insert_with(|| person.id.clone());
        }
        for (id, handling) in &handlings {
            *self.asked.entry(id.clone()).or_default() += 1;
            if let Handling::Withheld(ground) = handling {
                *self.withheld.entry(*ground).or_default().entry(id.clone()).or_default() += 1;
            }
        }
        if self.plan_ids.insert(plan_id) {
            let content = record.content()?;
            let design = &record.design;
            let seats = design.conditions.iter().chain(&design.practice).flatten();
            for (key, value) in seats.clone().flat_map(|seat| seat.labels.pairs()) {
                self.labels.entry(key).or_default().insert(value);
            }
            self.modes.extend(seats.map(|seat| Mode::of(seat, &content)));
            self.has_trials |= design.threshold.is_some();
            for weapon in content.weapons {
                for name in [weapon.column(true), weapon.column(false)] {
                    if !self.weapons.contains(&name) {
                        self.weapons.push(name);
                    }
                }
            }
        }
        let treated = (record.design.flow, handlings);
        if !self.flows.contains(&treated) {
            self.flows.push(treated);
        }
        Ok(())
    }

    pub(super) fn has_pages(&self) -> bool {
        self.flows.iter().any(|(flow, _)| !flow.pages.is_empty())
    }

    /// The questions whose answers are withheld, in words, for each ground that has any.
    pub(super) fn withheld(&self) -> Vec<(Ground, String)> {
        let named = |(id, &sessions): (&String, &usize)| match self.asked[id] {
            asked if sessions < asked => format!("`{id}` (in {sessions} of {})", counted(asked, "session")),
            _ => format!("`{id}`"),
        };
        let list = |ids: &BTreeMap<String, usize>| ids.iter().map(named).collect::<Vec<_>>().join(", ");
        self.withheld.iter().map(|(&ground, ids)| (ground, list(ids))).collect()
    }

    /// The background and closing questions whose answers are given in some form.
    pub(super) fn published(&self) -> BTreeSet<&str> {
        let mut ids = BTreeSet::new();
        for (flow, handlings) in &self.flows {
            let asked_once = flow.background.iter().chain(&flow.closing).map(|question| &*question.id);
            ids.extend(asked_once.filter(|id| !matches!(handlings.get(*id), Some(Handling::Withheld(_)))));
        }
        ids
    }

    /// A `q_ID` column for each question and subscale that is `asked` then.
    pub(super) fn question_columns(&self, asked: Asked) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        let mut add = |id: String, survey: &str, mut help: String, data_type: DataType| {
            if Asked::of(survey) != asked {
                return;
            }
            if survey == "after_block" {
                help += " It is about a block, and stands in that block's last round.";
            }
            let name = format!("q_{id}");
            let Some(known) = columns.iter_mut().find(|column| column.name == name) else {
                return columns
                    .push(column(&name, "", &help, move |at| value_of(at, &id)).holding(data_type));
            };
            known.data_type = known.data_type.widened(data_type);
            if !known.help.contains(&help) {
                known.help += &format!(" In another plan: {help}");
            }
        };
        for (flow, handlings) in &self.flows {
            for (survey, question) in flow.questions() {
                let is_number = matches!(question.form, Form::Scale { .. } | Form::Number { .. });
                let (form, data_type) = match handlings.get(&question.id) {
                    Some(Handling::Withheld(_)) => continue,
                    Some(Handling::Banded(_)) => ("A band of numbers".into(), DataType::Text),
                    Some(Handling::Kept) | None => {
                        (describe(&question.form), if is_number { DataType::Float } else { DataType::Text })
                    }
                };
                let is_partial = self.withheld.values().any(|ids| ids.contains_key(&question.id));
                let empty =
                    if is_partial { "skipped, withheld or never asked" } else { "skipped or never asked" };
                let wording = format!("{} {}", question.text, question.help);
                let help = format!("The answer to \"{}\" {form}. Empty if it was {empty}.", wording.trim());
                add(question.id.clone(), survey, help, data_type);
            }
        }
        for (flow, handlings) in &self.flows {
            let kept = |(id, _): &(String, bool)| handlings.get(id).is_none_or(|it| *it == Handling::Kept);
            for subscale in flow.subscales().into_iter().filter(|subscale| subscale.items.iter().all(kept)) {
                add(
                    subscale.name.clone(),
                    subscale.survey,
                    format!("A subscale. {}", subscale.describe()),
                    DataType::Float,
                );
            }
        }
        columns
    }
}

fn describe(form: &Form) -> String {
    match form {
        Form::Scale { min, labels } => {
            let point = |(value, label): (i32, &String)| match label.as_str() {
                "" => value.to_string(),
                label => format!("{value} = {label}"),
            };
            let told = |(value, label): &(i32, &String)| {
                labels.len() <= MOST_POINTS_LISTED
                    || !label.is_empty()
                    || [*min, min + labels.len() as i32 - 1].contains(value)
            };
            let points: Vec<String> = (*min..).zip(labels).filter(told).map(point).collect();
            format!("A scale: {}", points.join("; "))
        }
        Form::Single(choices) => format!("One of: {}", choices.join("; ")),
        Form::Multiple(choices) => format!("Any of these, parted by semicolons: {}", choices.join("; ")),
        Form::Number { min, max } => format!("A number from {min} to {max}"),
        Form::Text => "Free text".into(),
    }
}

/// An answer, or the subscale of that name.
fn value_of(at: &At, id: &str) -> Option<String> {
    answer_to(at, id).map(String::from).or_else(|| {
        let subscale = at.session.subscales.iter().find(|subscale| subscale.name == id)?;
        Some(subscale.mean(|item| answer_to(at, item))?.to_string())
    })
}

/// The participant's answer after the row's attempt or, in a row without one, before or after all rounds.
fn answer_to<'a>(at: &At<'a>, question: &str) -> Option<&'a str> {
    let who = &at.who?.person.id;
    let attempt = at.attempt.map(|attempt| attempt.id);
    let after = |survey| if let Survey::Round(id) = survey { Some(id) } else { None };
    let mut answers = at.record().answers.iter().map(|given| &given.answer);
    // Of several tries, the last.
    answers
        .rfind(|own| after(own.survey) == attempt && own.question == question && own.participant == *who)?
        .value
        .as_deref()
}
