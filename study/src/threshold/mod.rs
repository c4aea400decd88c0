//! Threshold tasks: the least change of one setting that someone notices. Each condition has a [`Track`] of trials,
//! which follows from the answers so far and nothing else.

mod staircase;
mod track;
mod weibull;

use std::ops::RangeInclusive;

use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::settings::{self, Domain, Settings};

use crate::counted::counted;
pub use staircase::{Rule, Staircase};
pub use track::{Judged, Stimulus, Track};
pub use weibull::{Rates, Weibull};

/// The id under which a trial's answer is stored.
pub const JUDGEMENT: &str = "judgement";
/// What a staircase of three down and one up converges on.
pub const USUAL_CRITERION_PCT: f64 = 79.4;
/// The share of trials that are taken to be got wrong however large the difference.
pub const LAPSES: f64 = 0.02;

/// What is asked after a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Which of two intervals had the difference.
    TwoInterval,
    /// Whether the one interval had it.
    YesNo,
}

impl Task {
    /// The shares of right answers that can define a threshold. They keep clear of guesses and of lapses.
    pub const fn criteria_pct(self) -> RangeInclusive<f64> {
        match self {
            Self::TwoInterval => 55.0..=95.0,
            Self::YesNo => 10.0..=95.0,
        }
    }
}

/// How each trial's value is chosen.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    /// From the answers so far.
    Staircase(Rule),
    /// Each of these so many times, in a random order.
    Constant {
        /// The setting's values.
        values: Vec<f64>,
        /// How often each comes.
        repeats: u32,
    },
}

/// A plan's `[threshold]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold {
    /// The key of the setting that is varied.
    pub setting: String,
    /// What is asked.
    pub task: Task,
    /// How values are chosen.
    pub method: Method,
    /// The share of a staircase's yes-no trials that have no difference.
    pub catch_pct: u32,
    /// The plan's `criterion_pct`, which only constant stimuli go by: see [`Threshold::criterion_pct`].
    pub written_criterion_pct: f64,
    /// The easy trials that come first, with feedback, and are in no track. They are the last of the plan's practice rounds.
    pub practice_trials: u32,
    /// Whether the trials proper have feedback.
    pub feedback: bool,
}

/// Removes what adding fractions leaves in the last digits.
fn tidy(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

impl Threshold {
    /// The rounds of one trial.
    pub fn intervals(&self) -> usize {
        if self.task == Task::TwoInterval { 2 } else { 1 }
    }

    /// The share of right answers at the threshold. A staircase's follows from its rule.
    pub fn criterion_pct(&self) -> f64 {
        match &self.method {
            Method::Staircase(rule) => rule.target_pct(),
            Method::Constant { .. } => self.written_criterion_pct,
        }
    }

    /// The most trials of a track.
    pub fn most_trials(&self) -> u32 {
        match &self.method {
            Method::Staircase(rule) => rule.max_trials,
            Method::Constant { values, repeats } => values.len() as u32 * repeats,
        }
    }

    /// The values that the plan names.
    pub fn planned_values(&self) -> Vec<f64> {
        match &self.method {
            Method::Staircase(rule) => vec![rule.start],
            Method::Constant { values, .. } => values.clone(),
        }
    }

    /// The one of those that differs most from a reference.
    pub(crate) fn furthest_from(&self, reference: f64) -> Option<f64> {
        self.planned_values()
            .into_iter()
            .max_by(|a, b| (a - reference).abs().total_cmp(&(b - reference).abs()))
    }

    /// The setting's value in these settings, if it is a quantity.
    pub fn value_in(&self, settings: &Settings) -> Option<f64> {
        let value: f64 = settings.get(&self.setting)?.parse().ok()?;
        let is_unlimited = value == 0.0 && settings::find(&self.setting).ok()?.is_unlimited_at_zero();
        (!is_unlimited).then_some(value)
    }

    /// A condition's settings with another value, or why they cannot have it.
    pub(crate) fn try_at(&self, reference: &Settings, value: f64) -> Result<Settings, String> {
        let mut settings = reference.clone();
        settings.set(&self.setting, &value.to_string())?;
        if self.value_in(&settings).is_none() {
            return Err(format!("`{} = 0` means no limit", self.setting));
        }
        settings.contradiction().map_or(Ok(settings), Err)
    }

    /// A condition's settings with another value, if they can have it.
    pub fn at(&self, reference: &Settings, value: f64) -> Option<Settings> {
        self.try_at(reference, value).ok()
    }

    /// The furthest value from the reference, past `start`, that a condition can have.
    fn limit(&self, reference: &Settings, start: f64) -> f64 {
        let Ok(Domain::Number(range)) = settings::find(&self.setting).map(|setting| (setting.domain)())
        else {
            return start;
        };
        let rising = self.value_in(reference).is_some_and(|reference| start > reference);
        let (mut good, mut bad) = (start, if rising { *range.end() } else { *range.start() });
        if self.at(reference, bad).is_some() {
            return bad;
        }
        while (good - bad).abs() > 1.0 {
            let middle = ((good + bad) / 2.0).round();
            if self.at(reference, middle).is_some() {
                good = middle;
            } else {
                bad = middle;
            }
        }
        good
    }

    /// The key of the line that asks the question.
    pub fn question_key(&self) -> &'static str {
        if self.task == Task::TwoInterval { "survey.which_interval" } else { "survey.noticed" }
    }

    /// The two answers, as they are stored.
    pub fn choices(&self) -> [&'static str; 2] {
        if self.task == Task::TwoInterval { ["first", "second"] } else { ["yes", "no"] }
    }

    /// The question after each trial, in these words.
    pub fn question(&self, text: &str) -> Question {
        let form = Form::Single(self.choices().map(String::from).into());
        Question { id: JUDGEMENT.into(), text: text.into(), help: String::new(), form, required: true }
    }

    /// What it is, for a sentence.
    pub fn describe(&self) -> String {
        let list = |numbers: &[f64]| numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        let task =
            if self.task == Task::TwoInterval { "two-interval forced choice" } else { "a yes/no task" };
        let method = match &self.method {
            Method::Staircase(rule @ Rule { start, down, up, reversals, max_trials, .. }) => format!(
                "a {down}-down {up}-up staircase from {start} in steps of {}, to {reversals} reversals or {max_trials} trials",
                list(rule.steps_taken())
            ),
            Method::Constant { values, repeats } => {
                format!("constant stimuli, {repeats} trials at each of {}", list(values))
            }
        };
        let catches = if self.catch_pct > 0 {
            format!(", {}% of them catch trials", self.catch_pct)
        } else {
            String::new()
        };
        let practice = match self.practice_trials {
            0 => String::new(),
            count => format!(", after {} with feedback", counted(count as usize, "easy practice trial")),
        };
        let feedback = if self.feedback { "with" } else { "without" };
        format!("{task} {feedback} feedback, with {method}{catches}{practice}")
    }
}
