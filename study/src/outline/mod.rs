//! A plan in words and a table, as `check` prints it.

mod walkthrough;

use snapback_shared::language::{ENGLISH, Language};
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::{Property, Settings};

use crate::counted::counted;
use crate::plan::{Assignment, Condition, Order, Plan, plan_id};

/// A setting's value in a round, or each seat's if they differ.
fn value(round: &Condition, setting: &Property) -> String {
    let values: Vec<String> = round.iter().map(|seat| setting.value(seat)).collect();
    if values.iter().all(|value| *value == values[0]) { values[0].clone() } else { values.join(" / ") }
}

fn aligned(rows: &[Vec<String>]) -> impl Iterator<Item = String> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    rows.iter().map(move |row| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}"));
        cells.collect::<String>().trim_end().into()
    })
}

impl Plan {
    /// Its rounds, its order, its parts and its length, on several lines.
    pub fn outline(&self) -> String {
        let mut lines = vec![self.headline()];
        lines.extend(self.round_lines());
        lines.extend(self.group_lines());
        for (name, script) in &self.scripts {
            lines.push(format!("The script {name}: {}.", script.describe()));
        }
        if let Some(task) = &self.threshold {
            lines.push(format!("The threshold of {}: {}.", task.setting, task.describe()));
        }
        lines.extend(self.trace_lines());
        lines.push(self.order_line());
        lines.extend(self.flow_lines());
        if !self.primary.is_empty() {
            lines.push(format!("Primary outcomes: {}.", self.primary.join(", ")));
        }
        lines.extend(self.walkthrough_lines());
        lines.push(format!("plan_id: {}", plan_id(self.fingerprint())));
        lines.join("\n")
    }

    fn headline(&self) -> String {
        let rounds = if self.threshold.is_some() {
            let tracks = counted(self.conditions_of_a_session(), "track");
            format!("{tracks} of at most {}", counted(self.repeat as usize, "trial"))
        } else {
            counted(self.counted_rounds(), "round")
        };
        let mut line = format!("the plan \"{}\": {}, {rounds}", self.name, counted(self.players, "player"));
        if self.practice_rounds() > 0 {
            line += &format!(" after {} of practice", self.practice_rounds());
        }
        if self.arrangement.visit_count() > 1 {
            line += &format!(", on each of {} visits", self.arrangement.visit_count());
        }
        line
    }

    /// Which sessions have this assignment, as in " with label.room = a on visit 2". It is empty if all have.
    pub fn describe_kind(&self, Assignment { group, visit, .. }: Assignment) -> String {
        let group = self.arrangement.groups.get(group).map(|group| format!(" with {group}"));
        let visit = (self.arrangement.visit_count() > 1).then(|| format!(" on visit {}", visit + 1));
        group.unwrap_or_default() + &visit.unwrap_or_default()
    }

    fn group_lines(&self) -> Vec<String> {
        let size = self.conditions_of_a_session();
        let kinds = self.arrangement.kind_count();
        let line = |index: usize| {
            let (first, last) = (index * size + 1, (index + 1) * size);
            let own = if size == 1 {
                format!("condition {first}")
            } else {
                format!("conditions {first} to {last}")
            };
            format!("Sessions{} play {own}.", self.describe_kind(self.assignment(index as u32)))
        };
        if kinds > 1 { (0..kinds).map(line).collect() } else { Vec::new() }
    }

    fn order_line(&self) -> String {
        let order = match self.order {
            Order::Fixed => "as listed".into(),
            Order::Shuffle => "shuffled for each session".into(),
            Order::Latin => {
                let sessions = self.rows() as usize * self.arrangement.kind_count();
                format!("a Williams square, balanced after every {}", counted(sessions, "session"))
            }
        };
        let repeat = if self.threshold.is_some() && self.arrangement.block_by.is_empty() {
            "; the tracks are interleaved".into()
        } else if !self.arrangement.blocks.is_empty() {
            let times = if self.repeat > 1 {
                format!(", each with its conditions {} times", self.repeat)
            } else {
                String::new()
            };
            let blocks = counted(self.block_count(), "block");
            format!("; {blocks} by {}{times}", self.arrangement.block_by.join(" and "))
        } else if self.repeat > 1 {
            format!("; {} blocks of all conditions", self.repeat)
        } else {
            String::new()
        };
        format!("Order: {order}{repeat}. Seed: {}.", self.seed)
    }

    fn round_lines(&self) -> Vec<String> {
        let of_a_session = (self.practice.len() / self.arrangement.kind_count()).max(1);
        let practice = (1..)
            .zip(&self.practice)
            .filter(|(number, _)| (number - 1) % of_a_session < self.practice_rounds());
        let practice = practice.map(|(number, round)| (format!("practice {number}"), round));
        let counted =
            (1..).zip(&self.conditions).map(|(number, round): (u32, _)| (number.to_string(), round));
        let rounds: Vec<(String, &Condition)> = practice.chain(counted).collect();
        let Some(first) = rounds.first().and_then(|(_, round)| round.first()) else { return Vec::new() };
        let all = Property::all(rounds.iter().flat_map(|(_, round)| *round));
        let (steady, varying): (Vec<&Property>, Vec<_>) = all.iter().partition(|setting| {
            rounds.iter().all(|(_, round)| value(round, setting) == setting.value(first))
        });
        let mut headings = vec!["condition".to_string()];
        headings.extend(varying.iter().map(|setting| setting.key().to_string()));
        let mut rows = vec![headings];
        for (label, round) in &rounds {
            let mut row = vec![label.clone()];
            row.extend(varying.iter().map(|setting| value(round, setting)));
            rows.push(row);
        }
        let telling = |setting: &&&Property| {
            setting.key() == "level" || setting.value(first) != setting.value(&Settings::default())
        };
        let fixed: Vec<_> = steady
            .iter()
            .filter(telling)
            .map(|each| format!("{} = {}", each.key(), each.value(first)))
            .collect();
        let mut lines: Vec<String> = aligned(&rows).collect();
        if !fixed.is_empty() {
            lines.push(format!("In every round: {}.", fixed.join(", ")));
        }
        lines
    }

    /// What is scored, who is excluded, and the language.
    fn flow_lines(&self) -> Vec<String> {
        let flow = &self.flow;
        let subscales = flow.subscales().into_iter();
        let mut lines: Vec<_> =
            subscales.map(|it| format!("Subscale q_{}: {}", it.name, it.describe())).collect();
        let checks = flow.questions().filter(|(_, question)| flow.details_of(question).is_attention_check());
        let checks: Vec<&str> = checks.map(|(_, question)| &*question.id).collect();
        if !checks.is_empty() {
            let rule = match flow.max_failed_checks {
                Some(most) => format!("Someone who fails more than {most} is left out of the analysis"),
                None => "Without `max_failed_checks`, they exclude nobody".into(),
            };
            lines.push(format!("Attention checks: {}. {rule}.", checks.join(", ")));
        }
        let entry = flow.conditions_of_entry();
        if !entry.is_empty() {
            lines.push(format!("Anyone is screened out who does not {}.", entry.join(", and ")));
        }
        for (_, question) in flow.questions() {
            let answers = flow.details_of(question).selection.describe_answers();
            if !answers.is_empty() {
                lines.push(format!("{} is asked only if {answers}.", question.id));
            }
        }
        if let Some(keys) = flow.own_keys() {
            lines.push(format!("Keys: {keys}."));
        }
        if let Some(screening) = self.screening(0..self.players) {
            lines.push(format!("Screening: {}.", screening.describe()));
        }
        if self.require_id {
            lines.push("Nobody joins without a participant id.".into());
        }
        if !self.completion.is_empty() {
            let endings = |has_code: bool| {
                let can_happen = |exit: &Exit| *exit != Exit::Inattentive || flow.max_failed_checks.is_some();
                let named = Exit::ALL
                    .into_iter()
                    .filter(can_happen)
                    .filter(|&it| self.has_completion(it) == has_code);
                named.map(Exit::name).collect::<Vec<_>>().join(", ")
            };
            let without = endings(false);
            let lacking = if without.is_empty() { String::new() } else { format!("; none for {without}") };
            lines.push(format!("Completion codes: for {}{lacking}.", endings(true)));
        }
        if flow.language != Language::default() {
            let code = &flow.language.code;
            let own = flow.language.own.len();
            let is_translated = flow.language.shipped().is_some() && !code.starts_with(ENGLISH);
            let caution = if is_translated {
                " Its built-in lines are model-translated; have a native speaker read them."
            } else {
                ""
            };
            lines.push(format!("Language: {code}. Lines of the plan's own: {own}.{caution}"));
        }
        lines
    }
}
