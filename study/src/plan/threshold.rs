//! Reads a plan's `[threshold]`, and checks it against the plan's conditions.

use std::collections::BTreeSet;

use snapback_shared::document::{self, Node, Problem};
use snapback_shared::settings::{self, Domain, Lag, SETTINGS, Settings};

use super::declaration::{Key, Takes, names, words};
use super::{Condition, LOUD, MAX_ROUNDS, Plan};
use crate::threshold::{JUDGEMENT, Method, Rule, Task, Threshold, USUAL_CRITERION_PCT};

const TASKS: [(&str, Task); 2] = [("two-interval", Task::TwoInterval), ("yes-no", Task::YesNo)];
/// Each with whether it adapts to the answers.
const METHODS: [(&str, bool); 2] = [("staircase", true), ("constant", false)];
const MAX_VALUE: f64 = 1e6;

const PRACTICE_TRIALS: Key = Key::new(
    "practice_trials",
    Takes::WholeOr(0..=40, 0),
    "How many easy trials, with feedback, come first and do not count.",
);
const FEEDBACK: Key = Key::new(
    "feedback",
    Takes::Flag(false),
    "Whether the trials that count also say if the answer was right.",
);
const KEYS: [Key; 6] = [
    Key::new(
        "setting",
        Takes::Words(settings_with_thresholds),
        "The setting that is varied; each condition's own value of it is the reference.",
    )
    .needed(),
    Key::new(
        "task",
        Takes::Words(|| words(&TASKS)),
        "Whether people say which of two intervals lagged, as is usual, or whether a single one did.",
    ),
    Key::new(
        "method",
        Takes::Words(|| words(&METHODS)),
        "Whether each value follows from the answers so far, as is usual, or comes from a fixed list.",
    ),
    Key::new(
        "criterion_pct",
        Takes::Number(Task::YesNo.criteria_pct()),
        "For the constant method: the percentage of right answers that defines the threshold.",
    ),
    PRACTICE_TRIALS,
    FEEDBACK,
];

const START: Key = Key::new("start", Takes::Number(0.0..=MAX_VALUE), "The value that a staircase starts at.");
const STEPS: Key = Key::new(
    "steps",
    Takes::List(&Takes::Number(0.001..=MAX_VALUE)),
    "The sizes of a staircase's steps; each reversal moves on to the next size.",
);
const DOWN: Key = Key::new(
    "down",
    Takes::WholeOr(1..=10, 3),
    "How many right answers in a row make a step toward the reference.",
);
const UP: Key =
    Key::new("up", Takes::WholeOr(1..=10, 1), "How many wrong answers make a step away from the reference.");
const REVERSALS: Key = Key::new(
    "reversals",
    Takes::WholeOr(1..=100, 10),
    "A staircase ends when it has changed direction this many times.",
);
const MAX_TRIALS: Key = Key::new(
    "max_trials",
    Takes::WholeOr(1..=MAX_ROUNDS as i32, 80),
    "A staircase ends after this many trials at the latest.",
);
const CATCH: Key = Key::new(
    "catch_pct",
    Takes::WholeOr(0..=50, 0),
    "The percentage of a yes-no staircase's trials that have no difference, and so measure false alarms.",
);
const STAIRCASE_KEYS: [Key; 7] = [START, STEPS, DOWN, UP, REVERSALS, MAX_TRIALS, CATCH];

const VALUES: Key = Key::new(
    "values",
    Takes::List(&Takes::Number(0.0..=MAX_VALUE)),
    "For the constant method: the values that are tried.",
);
const REPEATS: Key = Key::new(
    "repeats",
    Takes::Whole(1..=MAX_ROUNDS as i32),
    "For the constant method: how often each value is tried.",
);
const CONSTANT_KEYS: [Key; 2] = [VALUES, REPEATS];

/// The most intervals that a session's tracks can have in all.
const MOST_INTERVALS: usize = 10_000;
/// An interval that is longer is taken for an oversight.
const LONG_INTERVAL_S: u32 = 30;

pub(super) fn keys() -> Vec<Key> {
    [&KEYS[..], &STAIRCASE_KEYS, &CONSTANT_KEYS].concat()
}

fn settings_with_thresholds() -> Vec<&'static str> {
    SETTINGS.iter().map(|setting| setting.key).filter(|key| setting(key).is_ok()).collect()
}

fn setting(text: &str) -> Result<String, String> {
    let setting = settings::find(text.trim()).map_err(|cause| format!("names an {cause}"))?;
    if !matches!((setting.domain)(), Domain::Number(_)) {
        Err(format!("must name a setting that is a number, and `{}` is none", setting.key))
    } else if !setting.traits.has_threshold {
        Err(format!("cannot be `{}`, which is no part of how an interval plays", setting.key))
    } else {
        Ok(setting.key.into())
    }
}

fn numbers(key: &Key, node: &Node) -> Result<Vec<f64>, Problem> {
    let numbers = node.items().iter().map(|item| key.number(item));
    let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
    if (1..=100).contains(&numbers.len()) {
        Ok(numbers)
    } else {
        Err(node.complaint("must have 1 to 100 numbers"))
    }
}

fn staircase(table: &Node, key: &str) -> Result<Method, Problem> {
    let steps = table.need(STEPS.name)?;
    let rule = Rule {
        start: START.need(table, Key::number)?,
        steps: numbers(&STEPS, steps)?,
        down: DOWN.whole_in(table)? as u32,
        up: UP.whole_in(table)? as u32,
        reversals: REVERSALS.whole_in(table)? as u32,
        max_trials: MAX_TRIALS.whole_in(table)? as u32,
    };
    let takes = |value: f64| Settings::default().set(key, &value.to_string()).is_ok();
    let takes_fractions = takes(rule.start.max(1.0).floor() + 0.5) || takes(rule.start.floor() - 0.5);
    if !takes_fractions && rule.steps.iter().any(|step| step.fract() != 0.0) {
        return Err(steps.complaint(format!("must be whole numbers, as `{key}` is")));
    } else if rule.max_trials <= rule.reversals {
        let blamed = table.get("max_trials").map_or_else(|| table.need("reversals"), Ok)?;
        return Err(
            blamed.problem(format!("{} reversals cannot come in {} trials", rule.reversals, rule.max_trials))
        );
    }
    Ok(Method::Staircase(rule))
}

fn constant(table: &Node) -> Result<Method, Problem> {
    let node = table.need(VALUES.name)?;
    let repeats = REPEATS.need(table, Key::whole)? as u32;
    let values = numbers(&VALUES, node)?;
    if values.iter().all(|value| *value == values[0]) {
        return Err(node.complaint("needs two different values at least, or no function can be fitted"));
    }
    Ok(Method::Constant { values, repeats })
}

pub(super) fn read(table: &Node) -> Result<Threshold, Problem> {
    table.only(&names(&keys()))?;
    let setting = table.need("setting")?.read(setting)?;
    let task = table.optional("task", |node| node.read(|text| document::choice(text, &TASKS)))?;
    let adaptive = table.optional("method", |node| node.read(|text| document::choice(text, &METHODS)))?;
    let task = task.unwrap_or(Task::TwoInterval);
    let adaptive = adaptive.unwrap_or(true);
    let (others, name) =
        if adaptive { (&CONSTANT_KEYS[..], "constant") } else { (&STAIRCASE_KEYS[..], "staircase") };
    if let Some(stray) = others.iter().find_map(|key| table.get(key.name)) {
        return Err(stray.complaint(format!("is for method = \"{name}\"")));
    } else if let Some(stray) = table.get("catch_pct").filter(|_| task == Task::TwoInterval) {
        return Err(
            stray.complaint("is for task = \"yes-no\"; of two intervals, one has no difference anyway")
        );
    }
    let criterion_pct = table
        .optional("criterion_pct", |node| node.read(|text| document::number(text, task.criteria_pct())))?;
    Ok(Threshold {
        method: if adaptive { staircase(table, &setting)? } else { constant(table)? },
        catch_pct: CATCH.whole_in(table)? as u32,
        written_criterion_pct: criterion_pct.unwrap_or(USUAL_CRITERION_PCT),
        practice_trials: PRACTICE_TRIALS.whole_in(table)? as u32,
        feedback: FEEDBACK.flag_in(table)?,
        setting,
        task,
    })
}

/// Why a staircase would not find the threshold that its plan means, if so.
fn flaw_in_rule(task: &Threshold, rule: &Rule, table: &Node) -> Option<Problem> {
    let target = rule.target_pct();
    let aim = format!("`down = {}` with `up = {}` aims at {target}% right answers", rule.down, rule.up);
    if !task.task.criteria_pct().contains(&target) {
        let blamed = table.get("down").or(table.get("up")).unwrap_or(table);
        let remedy = "write down = 3 and up = 1, which aims at 79.4%";
        return Some(
            blamed.problem(format!("{aim}, which is at or too near chance to give a threshold; {remedy}")),
        );
    }
    let written = table.get("criterion_pct").filter(|_| (task.written_criterion_pct - target).abs() > 0.5)?;
    Some(written.complaint(format!("disagrees with the staircase: {aim}; leave it out, or change the rule")))
}

/// What its author should know of a staircase.
fn notes_on_rule(task: &Threshold, rule: &Rule) -> Vec<String> {
    let mut notes = Vec::new();
    let taken = rule.steps_taken().len();
    let reversals = rule.reversals;
    if taken < rule.steps.len() {
        notes.push(format!(
            "{LOUD}only the first {taken} of `steps` are ever taken, since a track ends at {reversals} reversals; \
             raise `reversals`, or list fewer steps"
        ));
    }
    if rule.counted_reversals() == reversals as usize {
        notes.push(format!(
            "with {reversals} reversals the first counts too, and a track that overshoots to the reference gives no threshold; \
             10 are usual"
        ));
    }
    if task.task == Task::YesNo && task.catch_pct == 0 {
        notes.push(
            "without `catch_pct`, a yes/no track is hard to tell from guessing, and may give no threshold; 20 is usual"
                .into(),
        );
    }
    notes
}

/// What the plan gives as the values.
fn given(table: &Node) -> Result<&Node, Problem> {
    table.get("start").map_or_else(|| table.need("values"), Ok)
}

/// Refuses a condition whose track could not be run.
fn check_track(task: &Threshold, table: &Node, number: usize, seat: &Settings) -> Result<(), Problem> {
    let key = &task.setting;
    let given = given(table)?;
    let own = seat.get(key).unwrap_or_default();
    let Some(reference) = task.value_in(seat) else {
        let cause =
            format!("`{key} = {own}` in condition {number} is no quantity to compare with; give it a number");
        return Err(table.need("setting")?.problem(cause));
    };
    let values = task.planned_values();
    for &value in &values {
        task.try_at(seat, value).map_err(|cause| given.problem(format!("in condition {number}, {cause}")))?;
    }
    if values.iter().any(|&value| value > reference) == values.iter().any(|&value| value < reference) {
        let cause =
            format!("must lie to one side of the reference, which is `{key} = {own}` in condition {number}");
        return Err(given.complaint(cause));
    }
    Ok(())
}

impl Plan {
    /// Makes each condition a track of this task.
    pub(super) fn take_threshold(&mut self, root: &Node) -> Result<(), Problem> {
        let Some(table) = root.get("threshold") else { return Ok(()) };
        let task = read(table)?;
        let intervals = self.conditions_of_a_session() * task.most_trials() as usize * task.intervals();
        if self.players != 1 {
            return Err(table.problem("a threshold task is for one player; write players = 1"));
        } else if let Some(repeat) = root.get("repeat") {
            return Err(
                repeat.complaint("has no meaning beside [threshold], which says how many trials there are")
            );
        } else if intervals > MOST_INTERVALS {
            return Err(table
                .problem(format!("this makes {intervals} intervals; a session can have {MOST_INTERVALS}")));
        }
        for (index, seats) in self.conditions.iter().enumerate() {
            check_track(&task, table, index + 1, &seats[0])?;
        }
        if let Method::Staircase(rule) = &task.method {
            self.flaw = flaw_in_rule(&task, rule, table);
            self.notes.extend(notes_on_rule(&task, rule));
        }
        if self.arrangement.blocks.is_empty() {
            self.arrangement.blocks = vec![0; self.conditions_of_a_session()];
        }
        self.repeat = task.most_trials();
        self.practice = self.practice_with_trials(&task);
        self.threshold = Some(task);
        Ok(())
    }

    /// Each kind of session's practice rounds, and then the intervals of its practice trials, which go through its conditions in turn.
    fn practice_with_trials(&self, task: &Threshold) -> Vec<Condition> {
        let rounds = self.practice_rounds();
        let mut practice = Vec::new();
        for (kind, conditions) in self.conditions.chunks(self.conditions_of_a_session()).enumerate() {
            practice.extend_from_slice(&self.practice[kind * rounds..][..rounds]);
            for condition in conditions.iter().cycle().take(task.practice_trials as usize) {
                practice.extend(std::iter::repeat_n(condition.clone(), task.intervals()));
            }
        }
        practice
    }

    /// Refuses what would give a condition's answers away or take its difference away, and returns notes on the rest.
    fn check_intervals(
        &self,
        task: &Threshold,
        table: &Node,
        seat: &Settings,
    ) -> Result<Vec<&'static str>, Problem> {
        let key = &task.setting;
        let states = self.states(seat);
        let overwrites = |interval: Settings| {
            let scripted = self.script(seat).map(|script| script.states(&interval)).unwrap_or_default();
            scripted.iter().any(|state| state.get(key) != interval.get(key))
        };
        let changed = task.planned_values().into_iter().filter_map(|value| task.at(seat, value));
        if states.iter().any(|state| state.show_ping) {
            return Err(
                table.problem("`show_ping` would give the answer away; leave it out of a threshold study")
            );
        } else if changed.chain([seat.clone()]).any(overwrites) {
            let cause =
                format!("the script `{}` changes `{key}`, which would undo each trial's value", seat.script);
            return Err(table.need("setting")?.problem(cause));
        }
        Ok(self.notes_on_intervals(task, seat, &states))
    }

    fn notes_on_intervals(
        &self,
        task: &Threshold,
        seat: &Settings,
        states: &[Settings],
    ) -> Vec<&'static str> {
        let groups = self.conditions.chunks(self.conditions_of_a_session());
        let mut of_its_groups = groups.filter(|group| group.iter().any(|round| round[0] == *seat)).flatten();
        let differs_only_in_reference = |other: &Settings| {
            other != seat
                && task.value_in(other).and_then(|value| task.at(seat, value)).as_ref() == Some(other)
        };
        let mut notes = Vec::new();
        if task.task == Task::YesNo && of_its_groups.any(|round| differs_only_in_reference(&round[0])) {
            notes.push(
                "a yes/no trial does not show which reference it has, and a rehearsal's observer takes the first; use two intervals",
            );
        }
        if states.iter().any(|it| it.show_ghost) {
            notes.push("`show_ghost` shows the delay as a distance, and may give the answer away");
        }
        if states.iter().any(|it| 2 * it.latency_ms > 1000 * it.duration_s) {
            notes.push(
                "`latency_ms` is over half of an interval, which leaves little to judge or to measure; raise `duration_s`",
            );
        }
        if seat.duration_s > LONG_INTERVAL_S {
            notes.push("`duration_s` is the length of each interval, and a few seconds are usual");
        }
        notes
    }

    /// Checks the task against the plan's scripts, questions and words.
    pub(super) fn check_judgement(&mut self, root: &Node) -> Result<(), Problem> {
        let Some(task) = &self.threshold else { return Ok(()) };
        let table = root.need("threshold")?;
        let key = &*task.setting;
        let line = task.question_key();
        let mut notes = BTreeSet::new();
        let mut rises = BTreeSet::new();
        for seat in self.conditions.iter().map(|seats| &seats[0]) {
            notes.extend(self.check_intervals(task, table, seat)?.into_iter().map(String::from));
            if let Some(reference) = task.value_in(seat) {
                rises.insert(task.furthest_from(reference) > Some(reference));
            }
        }
        let asks_about_lag = !self.flow.language.own.contains_key(line);
        let lag = settings::find(&task.setting).ok().and_then(|setting| setting.traits.lag);
        let has_less_lag = lag == Some(if rises.contains(&true) { Lag::ByFalling } else { Lag::ByRising });
        if self.flow.question(JUDGEMENT).is_some() {
            let cause = format!("stores its answers as `{JUDGEMENT}`; give the question of that id another");
            return Err(table.complaint(cause));
        } else if rises.len() > 1 {
            let cause =
                "lies above the reference in one condition and below it in another; no question suits both";
            return Err(given(table)?.complaint(cause));
        } else if asks_about_lag && has_less_lag {
            return Err(given(table)?.complaint(format!(
                "has less lag than the reference, so true answers would count as wrong; reword {line} under [words] \
                 to ask for the interval with that value, or swap the two"
            )));
        } else if asks_about_lag && lag.is_none() {
            notes.insert(format!(
                "the question after each trial asks about lag; to ask about `{key}`, reword {line} under [words]"
            ));
        }
        self.notes.extend(notes);
        Ok(())
    }
}
