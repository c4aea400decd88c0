//! A model observer, for a rehearsal of a threshold study. It judges trials by a known psychometric function of the
//! difference that its rounds' settings had, and knows nothing of the staircase.

use snapback_shared::client::Client;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::question::Response;
use snapback_shared::random::Stream;
use snapback_shared::settings::Settings;
use snapback_study::entries::Header;
use snapback_study::plan::Plan;
use snapback_study::threshold::{Rates, Task, Threshold, USUAL_CRITERION_PCT, Weibull};

const SHAPE: f64 = 2.5;
/// How often it says yes to no difference.
const FALSE_ALARMS: f64 = 0.02;

pub(crate) struct Observer {
    task: Threshold,
    /// The settings of each of the session's conditions.
    references: Vec<Settings>,
    function: Weibull,
    /// The settings of the latest attempts.
    seen: Vec<(AttemptId, Settings)>,
    dice: Stream,
}

impl Observer {
    /// For a plan with a threshold task. It is right 79.4% of the time at the difference `threshold`.
    pub(crate) fn new(plan: &Plan, header: &Header, threshold: Option<f64>) -> Option<Self> {
        let task = plan.threshold.clone()?;
        let is_played = |number: u32| header.schedule.iter().any(|it| !it.practice && it.condition == number);
        let played = (1..).zip(&plan.conditions).filter(|&(number, _)| is_played(number));
        let references: Vec<Settings> = played.map(|(_, seats)| seats[0].clone()).collect();
        let reference = task.value_in(references.first()?)?;
        let largest =
            task.planned_values().into_iter().map(|value| (value - reference).abs()).fold(0.0, f64::max);
        let rates = Rates { criterion: USUAL_CRITERION_PCT / 100.0, ..task.rates(Some(FALSE_ALARMS)) };
        let function = Weibull { rates, threshold: threshold.unwrap_or(largest / 4.0), shape: SHAPE };
        let dice = Stream::new(header.seed, "judgements", 0);
        Some(Self { task, references, function, seen: Vec::new(), dice })
    }

    /// Takes note of the round that is on.
    pub(crate) fn watch(&mut self, client: &Client) {
        let Some(round) = client.round() else { return };
        if self.seen.last().is_none_or(|&(attempt, _)| attempt != round.attempt) {
            self.seen.drain(..self.seen.len().saturating_sub(self.task.intervals() - 1));
            self.seen.push((round.attempt, round.settings.clone()));
        }
    }

    /// The answer about the latest intervals.
    pub(crate) fn judge(&mut self) -> Option<Response> {
        let values: Vec<f64> =
            self.seen.iter().filter_map(|(_, settings)| self.task.value_in(settings)).collect();
        let (_, last) = self.seen.last()?;
        let value = *values.last()?;
        // Where conditions differ in nothing but their reference, a yes-no trial is compared with the first.
        let own = self
            .references
            .iter()
            .filter(|reference| *reference == last || self.task.at(reference, value).as_ref() == Some(last));
        let references: Vec<f64> = own.filter_map(|reference| self.task.value_in(reference)).collect();
        let rising = self
            .task
            .planned_values()
            .iter()
            .any(|planned| references.first().is_some_and(|it| planned > it));
        let (difference, changed) = match (self.task.task, &values[..]) {
            (Task::TwoInterval, &[first, second]) => {
                let changed = if (second > first) == rising { 1 } else { 0 };
                ((first - second).abs(), changed)
            }
            _ => ((value - references.first()?).abs(), 0),
        };
        let right = self.dice.unit() < self.function.chance(difference);
        Some(Response::Chosen(vec![if right { changed } else { 1 - changed }]))
    }
}
