//! A track's threshold, and whether it can be trusted.

use super::{LAPSES, Method, Task, Threshold, Track};
use crate::stats::psychometric::{self, Fit, Level, Rates};

/// What is made of a track.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The track.
    pub track: Track,
    /// A value of the setting: the mean of a staircase's last reversals, or else the fitted one.
    pub threshold: Option<f64>,
    /// The trials that count in the fit, catch trials aside.
    pub levels: Vec<Level>,
    /// The share of catch trials that were answered yes.
    pub false_alarms: Option<f64>,
    /// The psychometric function, over differences from the reference.
    pub fit: Option<Fit>,
    /// Why it did not converge, if it did not.
    pub doubt: Option<String>,
}

impl Track {
    /// The setting's value at a difference from the reference.
    pub fn value_at(&self, difference: f64) -> f64 {
        self.reference + difference.copysign(self.limit - self.reference)
    }

    /// The same, unless the setting can have no such value.
    pub(crate) fn possible_value_at(&self, difference: f64) -> Option<f64> {
        (difference <= (self.limit - self.reference).abs()).then(|| self.value_at(difference))
    }
}

impl Threshold {
    /// What is known of the function beforehand. A yes/no task's guesses are its false alarms.
    pub fn rates(&self, false_alarms: Option<f64>) -> Rates {
        let guess = if self.task == Task::TwoInterval { 0.5 } else { false_alarms.unwrap_or(0.0) };
        Rates { guess, lapse: LAPSES, criterion: self.criterion_pct / 100.0 }
    }

    /// Of a track. Only the trials whose attempts all `count` are fitted, but a staircase has been steered by every one.
    pub fn estimate(&self, track: Track, counts: impl Fn(u32) -> bool) -> Estimate {
        let counted = track.trials.iter().filter(|trial| trial.attempts.iter().all(|&id| counts(id)));
        let (catches, others): (Vec<_>, Vec<_>) = counted.partition(|trial| trial.stimulus.catch);
        let false_alarms = crate::stats::mean(catches.iter().map(|trial| f64::from(!trial.correct)));
        let levels =
            Level::tally(others.iter().map(|it| ((it.stimulus.value - track.reference).abs(), it.correct)));
        let fit = psychometric::fit(&levels, self.rates(false_alarms));
        let fitted = fit.map(|fit| fit.function.threshold);
        let (threshold, doubt) = match &self.method {
            Method::Staircase(rule) => {
                let (count, last) =
                    (track.reversals().len(), track.counted_reversals(rule.reversals).unwrap_or_default());
                let doubts = [
                    (
                        count < rule.reversals as usize,
                        format!(
                            "it had {count} of {} reversals in {} trials",
                            rule.reversals,
                            track.trials.len()
                        ),
                    ),
                    (last.contains(&track.limit), "it reversed at the setting's limit".into()),
                    (
                        last.contains(&track.reference),
                        "it reversed at the reference, where there is no difference".into(),
                    ),
                ];
                (
                    track.mean_of_reversals(rule.reversals),
                    doubts.into_iter().find(|doubt| doubt.0).map(|doubt| doubt.1),
                )
            }
            Method::Constant { .. } => {
                let tried = |reaches: fn(&f64, &f64) -> bool| {
                    levels.iter().any(|it| {
                        it.difference > 0.0 && fitted.is_some_and(|fitted| reaches(&it.difference, &fitted))
                    })
                };
                let doubts = [
                    (
                        track.next.is_some(),
                        format!("it had {} of {} trials", track.trials.len(), self.most_trials()),
                    ),
                    (fit.is_none(), "no function fits its answers".into()),
                    (
                        !tried(f64::le) || !tried(f64::ge),
                        "its threshold lies outside the values that were tried".into(),
                    ),
                ];
                (
                    fitted.and_then(|it| track.possible_value_at(it)),
                    doubts.into_iter().find(|doubt| doubt.0).map(|doubt| doubt.1),
                )
            }
        };
        Estimate { track, threshold, levels, false_alarms, fit, doubt }
    }
}
