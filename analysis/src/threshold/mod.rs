//! A track's threshold, or why it has none.

mod chance;

use snapback_study::threshold::{Judged, Method, Rule, Threshold, Track};

use crate::stats::psychometric::{self, Fit, Level};
use chance::is_above_chance;
pub(crate) use chance::test_against_chance;

/// What is made of a track.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The track.
    pub track: Track,
    /// A value of the setting: the mean of a staircase's last reversals, or else the fitted one.
    pub threshold: Result<f64, NoThreshold>,
    /// The trials that count in the fit, catch trials aside.
    pub levels: Vec<Level>,
    /// The share of catch trials that were answered yes.
    pub false_alarms: Option<f64>,
    /// The psychometric function, over differences from the reference. Only a track with a threshold has one.
    pub fit: Option<Fit>,
}

/// Why a track gives no threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct NoThreshold {
    /// In words.
    pub why: String,
    /// Where the threshold that was missed probably lies.
    pub lies: Lies,
}

/// Where a threshold lies, against the differences that a track could measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lies {
    /// Further from the reference: the person noticed too little.
    Further,
    /// Nearer to it: they noticed every difference.
    Nearer,
    /// Where its staircase ended, at this difference. A short track of someone who does notice can fail too.
    Around(f64),
    /// Nothing tells.
    Anywhere,
}

fn none<T>(why: impl Into<String>, lies: Lies) -> Result<T, NoThreshold> {
    Err(NoThreshold { why: why.into(), lies })
}

const AT_CHANCE: &str = "its answers were not above chance";

/// Of a track. Only the trials whose attempts all `count` are fitted, but a staircase has been steered by every one.
pub fn estimate(task: &Threshold, track: Track, counts: impl Fn(u32) -> bool) -> Estimate {
    let counts = |trial: &Judged| trial.attempts.iter().all(|&id| counts(id));
    let (catches, others): (Vec<_>, Vec<_>) =
        track.trials.iter().filter(|trial| counts(trial)).partition(|trial| trial.stimulus.catch);
    let false_alarms = crate::stats::mean(catches.iter().map(|trial| f64::from(!trial.correct)));
    let levels =
        Level::tally(others.iter().map(|it| ((it.stimulus.value - track.reference).abs(), it.correct)));
    let rates = task.rates(false_alarms);
    let above_chance = is_above_chance(task, &track, counts);
    let (threshold, fit) = match &task.method {
        Method::Staircase(rule) => {
            (by_reversals(task, rule, &track, above_chance), psychometric::fit_staircase(&levels, rates))
        }
        Method::Constant { .. } => {
            let fit = psychometric::fit(&levels, rates);
            (by_fit(task, fit, &track, &levels, above_chance), fit)
        }
    };
    Estimate { fit: fit.filter(|_| threshold.is_ok()), track, threshold, levels, false_alarms }
}

fn by_reversals(
    task: &Threshold,
    rule: &Rule,
    track: &Track,
    above_chance: bool,
) -> Result<f64, NoThreshold> {
    let reversals = track.reversals();
    let counted = &reversals[reversals.len().saturating_sub(rule.counted_reversals())..];
    let mean = crate::stats::mean(counted.iter().copied());
    let ended_at = |value: Option<f64>| match value.filter(|_| track.next.is_none()) {
        Some(value) => Lies::Around((value - track.reference).abs()),
        None => Lies::Anywhere,
    };
    if !task.task.criteria_pct().contains(&rule.target_pct()) {
        none("its rule aims at chance", Lies::Anywhere)
    } else if reversals.len() < rule.reversals as usize {
        let count = reversals.len();
        let trials = track.trials.len();
        let last = track.trials.iter().rfind(|trial| !trial.stimulus.catch).map(|trial| trial.stimulus.value);
        none(format!("it had {count} of {} reversals in {trials} trials", rule.reversals), ended_at(last))
    } else if !above_chance {
        none(AT_CHANCE, ended_at(mean))
    } else if counted.contains(&track.limit) {
        none("it reversed at the setting's limit", Lies::Further)
    } else if counted.contains(&track.reference) {
        none("it reversed at the reference, where there is no difference", Lies::Nearer)
    } else {
        mean.map_or_else(|| none("it had no reversal", Lies::Anywhere), Ok)
    }
}

fn by_fit(
    task: &Threshold,
    fit: Option<Fit>,
    track: &Track,
    levels: &[Level],
    above_chance: bool,
) -> Result<f64, NoThreshold> {
    let tried = || levels.iter().filter(|level| level.difference > 0.0);
    let right: u32 = tried().map(|level| level.right).sum();
    let trials: u32 = tried().map(|level| level.trials).sum();
    let mostly_right = 100.0 * f64::from(right) > task.criterion_pct() * f64::from(trials);
    if track.next.is_some() {
        return none(
            format!("it had {} of {} trials", track.trials.len(), task.most_trials()),
            Lies::Anywhere,
        );
    } else if !above_chance {
        // Yes to nearly everything may be keen eyes, or a habit.
        return none(AT_CHANCE, if mostly_right { Lies::Anywhere } else { Lies::Further });
    }
    let Some(fitted) = fit.map(|fit| fit.function.threshold) else {
        return none("no function fits its answers", if mostly_right { Lies::Nearer } else { Lies::Further });
    };
    let outside = "its threshold lies outside the values that were tried";
    if tried().all(|level| level.difference < fitted) {
        none(outside, Lies::Further)
    } else if tried().all(|level| level.difference > fitted) {
        none(outside, Lies::Nearer)
    } else {
        Ok(track.value_at(fitted))
    }
}
