//! A plan in words and a table, as `check` prints it.

use snapback_shared::settings::{SETTINGS, Setting, Settings};

use super::{Condition, Order, Plan};

/// Rough allowances, for telling participants how long to expect.
const PAGE_S: u32 = 60;
const QUESTION_S: u32 = 8;
const TUTORIAL_S: u32 = 120;
const BETWEEN_ROUNDS_S: u32 = 10;

/// A setting's value in a round, or each seat's if they differ.
fn value(round: &Condition, setting: &Setting) -> String {
    let values: Vec<String> = round.iter().map(setting.get).collect();
    if values.iter().all(|value| *value == values[0]) { values[0].clone() } else { values.join(" / ") }
}

fn clock(seconds: u32) -> String {
    match (seconds / 60, seconds % 60) {
        (0, seconds) => format!("{seconds} s"),
        (minutes, 0) => format!("{minutes} min"),
        (minutes, seconds) => format!("{minutes} min {seconds} s"),
    }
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
        let (practice, rounds) = (self.practice.len(), self.conditions.len() * self.repeat as usize);
        let plural = |count: usize, word| format!("{count} {word}{}", if count == 1 { "" } else { "s" });
        let mut first = format!(
            "the plan \"{}\": {}, {}",
            self.name,
            plural(self.players, "player"),
            plural(rounds, "round")
        );
        if practice > 0 {
            first += &format!(" after {practice} of practice");
        }
        let mut lines = vec![first];
        lines.extend(self.round_lines());
        lines.extend(self.trace_lines());
        let order = match self.order {
            Order::Fixed => "as listed".into(),
            Order::Shuffle => "shuffled for each session".into(),
            Order::Latin => {
                format!("a Williams square, balanced after every {}", plural(self.rows() as usize, "session"))
            }
        };
        let repeat = if self.repeat > 1 {
            format!("; {} blocks of all conditions", self.repeat)
        } else {
            String::new()
        };
        lines.push(format!("Order: {order}{repeat}. Seed: {}.", self.seed));
        lines.extend(self.length_lines());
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

    fn length_lines(&self) -> Vec<String> {
        let (schedule, flow) = (self.schedule(None, 0), &self.flow);
        let rounds = schedule.iter().map(|&slot| &self.condition(slot)[0]);
        let play_s: u32 = rounds.map(|round| round.countdown_s + round.duration_s).sum();
        let length = format!("Length: at most {} of play, countdowns included", clock(play_s));
        let counted = schedule.iter().filter(|slot| !slot.practice).count();
        let asked = |questions: usize, times: usize, what: &str| {
            (format!("{what} ({questions})"), (questions * times) as u32 * QUESTION_S)
        };
        let parts = [
            ("consent".into(), PAGE_S * u32::from(flow.consent.is_some())),
            asked(flow.background.len(), 1, "background questions"),
            ("the tutorial".into(), TUTORIAL_S * u32::from(flow.tutorial)),
            asked(flow.after_round.len(), counted, "questions after each round"),
            asked(flow.closing.len(), 1, "closing questions"),
            ("a debrief".into(), PAGE_S * u32::from(flow.debrief.is_some())),
        ];
        let (names, seconds): (Vec<String>, Vec<u32>) = parts.into_iter().filter(|part| part.1 > 0).unzip();
        if names.is_empty() {
            return vec![format!("{length}.")];
        }
        let whole_s = play_s + seconds.iter().sum::<u32>() + BETWEEN_ROUNDS_S * schedule.len() as u32;
        vec![
            format!("People also get: {}.", names.join(", ")),
            format!("{length}; allow {} min in all.", whole_s.div_ceil(60)),
        ]
    }
}
