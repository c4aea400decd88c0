//! Reads a plan's `[threshold]`, and checks it against the plan's conditions.

use snapback_shared::document::{self, Node, Problem};
use snapback_shared::settings::{self, Domain, FIXED, Group, Settings};

use super::{MAX_ROUNDS, Plan};
use crate::threshold::{JUDGEMENT, LAPSES, Method, Rule, Task, Threshold, USUAL_CRITERION_PCT};

const KEYS: [&str; 4] = ["setting", "task", "method", "criterion_pct"];
const STAIRCASE_KEYS: [&str; 7] = ["start", "steps", "down", "up", "reversals", "max_trials", "catch_pct"];
const CONSTANT_KEYS: [&str; 2] = ["values", "repeats"];
/// The most intervals that a session's tracks can have in all.
const MOST_INTERVALS: usize = 10_000;
/// The settings of which the built-in questions, about lag, make sense.
const KINDS_OF_LAG: [&str; 9] = [
    "latency_ms",
    "local_delay_ms",
    "input_buffer_ms",
    "jitter_ms",
    "loss_pct",
    "rate_kbps",
    "spike_ms",
    "update_hz",
    "fps",
];

fn setting(text: &str) -> Result<String, String> {
    let setting = settings::find(text.trim()).map_err(|cause| format!("names an {cause}"))?;
    if !matches!((setting.domain)(), Domain::Number(_)) {
        Err(format!("must name a setting that is a number, and `{}` is none", setting.key))
    } else if FIXED.contains(&setting.key)
        || setting.group == Group::Bots
        || ["targets", "trace_step_ms"].contains(&setting.key)
    {
        Err(format!("cannot be `{}`, which is no part of how an interval plays", setting.key))
    } else {
        Ok(setting.key.into())
    }
}

fn numbers(node: &Node, least: f64) -> Result<Vec<f64>, Problem> {
    let numbers = node.items().iter().map(|item| item.read(|text| document::number(text, least..=1e6)));
    let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
    if (1..=100).contains(&numbers.len()) {
        Ok(numbers)
    } else {
        Err(node.complaint("must have 1 to 100 numbers"))
    }
}

fn staircase(table: &Node, key: &str) -> Result<Method, Problem> {
    let (steps, count) =
        (table.need("steps")?, |key, usual, most| Ok(table.int_or(key, usual, 1..=most)? as u32));
    let rule = Rule {
        start: table.need("start")?.read(|text| document::number(text, 0.0..=1e6))?,
        steps: numbers(steps, 0.001)?,
        down: count("down", 3, 10)?,
        up: count("up", 1, 10)?,
        reversals: count("reversals", 10, 100)?,
        max_trials: count("max_trials", 80, MAX_ROUNDS as i32)?,
    };
    let takes_fractions =
        Settings::default().set(key, &(rule.start.max(1.0).floor() + 0.5).to_string()).is_ok()
            || Settings::default().set(key, &(rule.start.floor() - 0.5).to_string()).is_ok();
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
    let (node, repeats) = (table.need("values")?, table.need("repeats")?.int(1..=MAX_ROUNDS as i32)? as u32);
    let values = numbers(node, 0.0)?;
    if values.iter().all(|value| *value == values[0]) {
        return Err(node.complaint("needs two different values at least, or no function can be fitted"));
    }
    Ok(Method::Constant { values, repeats })
}

pub(super) fn read(table: &Node) -> Result<Threshold, Problem> {
    table.only(&[&KEYS[..], &STAIRCASE_KEYS, &CONSTANT_KEYS].concat())?;
    let setting = table.need("setting")?.read(setting)?;
    let tasks = [("two-interval", Task::TwoInterval), ("yes-no", Task::YesNo)];
    let task = table.optional("task", |node| node.read(|text| document::choice(text, &tasks)))?;
    let methods = [("staircase", true), ("constant", false)];
    let adaptive = table.optional("method", |node| node.read(|text| document::choice(text, &methods)))?;
    let (task, adaptive) = (task.unwrap_or(Task::TwoInterval), adaptive.unwrap_or(true));
    let (others, name) =
        if adaptive { (&CONSTANT_KEYS[..], "constant") } else { (&STAIRCASE_KEYS[..], "staircase") };
    if let Some(stray) = others.iter().find_map(|key| table.get(key)) {
        return Err(stray.complaint(format!("is for method = \"{name}\"")));
    } else if let Some(stray) = table.get("catch_pct").filter(|_| task == Task::TwoInterval) {
        return Err(
            stray.complaint("is for task = \"yes-no\"; of two intervals, one has no difference anyway")
        );
    }
    let criteria = if task == Task::TwoInterval { 55.0 } else { 10.0 }..=100.0 * (1.0 - LAPSES) - 3.0;
    let criterion_pct =
        table.optional("criterion_pct", |node| node.read(|text| document::number(text, criteria)))?;
    Ok(Threshold {
        method: if adaptive { staircase(table, &setting)? } else { constant(table)? },
        catch_pct: table.int_or("catch_pct", 0, 0..=50)? as u32,
        criterion_pct: criterion_pct.unwrap_or(USUAL_CRITERION_PCT),
        setting,
        task,
    })
}

/// Refuses a condition whose track could not be run.
fn check_track(task: &Threshold, table: &Node, number: usize, seat: &Settings) -> Result<(), Problem> {
    let (key, given) = (&task.setting, table.get("start").map_or_else(|| table.need("values"), Ok)?);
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
    } else if seat.show_ping {
        return Err(
            table.problem("`show_ping` would give the answer away; leave it out of a threshold study")
        );
    }
    Ok(())
}

impl Plan {
    /// Makes each condition a track of this task.
    pub(super) fn take_threshold(&mut self, root: &Node) -> Result<(), Problem> {
        let Some(table) = root.get("threshold") else { return Ok(()) };
        let task = read(table)?;
        let intervals = self.conditions_of_a_group() * task.most_trials() as usize * task.intervals();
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
        if self.arrangement.blocks.is_empty() {
            self.arrangement.blocks = vec![0; self.conditions_of_a_group()];
        }
        (self.repeat, self.threshold) = (task.most_trials(), Some(task));
        Ok(())
    }

    /// Checks the task against the plan's own questions and words.
    pub(super) fn check_judgement(&mut self, root: &Node) -> Result<(), Problem> {
        let Some(task) = &self.threshold else { return Ok(()) };
        if self.flow.question(JUDGEMENT).is_some() {
            let cause = format!("stores its answers as `{JUDGEMENT}`; give the question of that id another");
            return Err(root.need("threshold")?.complaint(cause));
        } else if !KINDS_OF_LAG.contains(&&*task.setting)
            && !self.flow.language.own.contains_key(task.question_key())
        {
            self.notes.push(format!(
                "the question after each trial asks about lag; to ask about `{}`, reword {} under [words]",
                task.setting,
                task.question_key()
            ));
        }
        Ok(())
    }
}
