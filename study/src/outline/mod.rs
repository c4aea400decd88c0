//! A plan in words and a table, as `check` prints it.

mod walkthrough;

use snapback_shared::language::{ENGLISH, Language};
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::{SETTINGS, Setting, Settings};

use crate::counted::counted;
use crate::plan::{Condition, Order, Plan};

/// A setting's value in a round, or each seat's if they differ.
fn value(round: &Condition, setting: &Setting) -> String {
    let values: Vec<String> = round.iter().map(setting.get).collect();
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
        let groups = self.arrangement.group_count();
        let (practice, rounds) = (self.practice.len() / groups, self.counted_rounds());
        let mut first = format!(
            "the plan \"{}\": {}, {}",
            self.name,
            counted(self.players, "player"),
            match self.threshold {
                Some(_) => format!(
                    "{} of at most {}",
                    counted(self.conditions_of_a_group(), "track"),
                    counted(self.repeat as usize, "trial")
                ),
                None => counted(rounds, "round"),
            }
        );
        if practice > 0 {
            first += &format!(" after {practice} of practice");
        }
        let mut lines = vec![first];
        lines.extend(self.round_lines());
        let size = self.conditions_of_a_group();
        lines.extend(self.arrangement.groups.iter().enumerate().map(|(index, group)| {
            let (first, last) = (index * size + 1, (index + 1) * size);
            let own = if size == 1 {
                format!("condition {first}")
            } else {
                format!("conditions {first} to {last}")
            };
            format!("Sessions with {group} play {own}.")
        }));
        lines.extend(
            self.scripts.iter().map(|(name, script)| format!("The script {name}: {}.", script.describe())),
        );
        lines.extend(
            self.threshold
                .iter()
                .map(|task| format!("The threshold of {}: {}.", task.setting, task.describe())),
        );
        lines.extend(self.trace_lines());
        let order = match self.order {
            Order::Fixed => "as listed".into(),
            Order::Shuffle => "shuffled for each session".into(),
            Order::Latin => {
                format!(
                    "a Williams square, balanced after every {}",
                    counted(self.rows() as usize * groups, "session")
                )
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
            format!(
                "; {} by {}{times}",
                counted(self.block_count(), "block"),
                self.arrangement.block_by.join(" and ")
            )
        } else if self.repeat > 1 {
            format!("; {} blocks of all conditions", self.repeat)
        } else {
            String::new()
        };
        lines.push(format!("Order: {order}{repeat}. Seed: {}.", self.seed));
        lines.extend(self.flow_lines());
        lines.extend(self.course_lines());
        lines.join("\n")
    }

    fn round_lines(&self) -> Vec<String> {
        let practice = (1..).zip(&self.practice).map(|(number, round)| (format!("practice {number}"), round));
        let counted =
            (1..).zip(&self.conditions).map(|(number, round): (u32, _)| (number.to_string(), round));
        let rounds: Vec<(String, &Condition)> = practice.chain(counted).collect();
        let Some(first) = rounds.first().and_then(|round| round.1.first()) else { return Vec::new() };
        let (steady, varying): (Vec<&Setting>, Vec<_>) = SETTINGS.iter().partition(|setting| {
            rounds.iter().all(|(_, round)| value(round, setting) == (setting.get)(first))
        });
        let mut rows = vec![
            ["condition"].into_iter().chain(varying.iter().map(|each| each.key)).map(String::from).collect(),
        ];
        for (label, round) in &rounds {
            rows.push(
                [label.clone()]
                    .into_iter()
                    .chain(varying.iter().map(|setting| value(round, setting)))
                    .collect(),
            );
        }
        let telling = |setting: &&&Setting| {
            setting.key == "level" || (setting.get)(first) != (setting.get)(&Settings::default())
        };
        let fixed: Vec<_> = steady
            .iter()
            .filter(telling)
            .map(|each| format!("{} = {}", each.key, (each.get)(first)))
            .collect();
        let fixed = (!fixed.is_empty()).then(|| format!("In every round: {}.", fixed.join(", ")));
        aligned(&rows).chain(fixed).collect()
    }

    /// What is scored, who is excluded, and the language.
    fn flow_lines(&self) -> Vec<String> {
        let flow = &self.flow;
        let subscales = flow.subscales().into_iter();
        let mut lines: Vec<_> =
            subscales.map(|it| format!("Subscale q_{}: {}", it.name, it.describe())).collect();
        let checks = flow.questions().filter(|(_, question)| flow.details_of(question).expect.is_some());
        let checks: Vec<&str> = checks.map(|(_, question)| &*question.id).collect();
        if !checks.is_empty() {
            let rule = flow
                .max_failed_checks
                .map_or("Without `max_failed_checks`, they exclude nobody".into(), |most| {
                    format!("Someone who fails more than {most} is left out of the analysis")
                });
            lines.push(format!("Attention checks: {}. {rule}.", checks.join(", ")));
        }
        lines.extend(flow.own_keys().map(|keys| format!("Keys: {keys}.")));
        lines.extend(self.screening(0..self.players).map(|it| format!("Screening: {}.", it.describe())));
        if !self.completion.is_empty() {
            let endings = |has_code: bool| {
                let named = Exit::ALL.into_iter().filter(|it| self.completion.contains_key(it) == has_code);
                named.map(Exit::name).collect::<Vec<_>>().join(", ")
            };
            let lacking = Some(endings(false)).filter(|names| !names.is_empty());
            let lacking = lacking.map(|names| format!("; none for {names}")).unwrap_or_default();
            lines.push(format!("Completion codes: for {}{lacking}.", endings(true)));
        }
        if flow.language != Language::default() {
            let (code, own) = (&flow.language.code, flow.language.own.len());
            let made = flow.language.shipped().is_some() && !code.starts_with(ENGLISH);
            let made = if made {
                " Its built-in lines are model-translated; have a native speaker read them."
            } else {
                ""
            };
            lines.push(format!("Language: {code}. Lines of the plan's own: {own}.{made}"));
        }
        lines
    }
}
