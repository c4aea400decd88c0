//! The `trials` table of a threshold task.

use snapback_records::SeatRecord;
use snapback_shared::settings::Prediction;
use snapback_study::entries::{Answer, Survey};
use snapback_study::measures::{Key, Measures};
use snapback_study::threshold::{JUDGEMENT, Judged, Threshold, Track};

use super::column::*;
use super::inventory::Inventory;

/// One trial, with its intervals.
pub(super) struct TrialRow<'a> {
    task: &'a Threshold,
    track: &'a Track,
    /// In its track, from 1.
    number: usize,
    judged: &'a Judged,
    /// The interval that had the value, and the one that had the reference.
    changed: &'a SeatRecord,
    other: Option<&'a Measures>,
    answer: Option<&'a Answer>,
}

impl TrialRow<'_> {
    /// The value as it was measured, and by what.
    fn delivered(&self) -> Option<(f64, &'static str)> {
        let SeatRecord { measures, settings, .. } = self.changed;
        let longer = || Some(measures.response_ms_p50? - self.other?.response_ms_p50?);
        let by_response = || Some((self.track.reference + longer()?, Key::response_ms_p50.measure().key));
        let by = |key: Key, scale: fn(f64) -> f64| {
            Some((scale((key.measure().get)(measures)?), key.measure().key))
        };
        let waits_for_server = settings.prediction == Prediction::Off;
        // In a shorter interval, many round trips began before it did.
        let is_long_enough = 2 * settings.latency_ms <= 1000 * settings.duration_s;
        let by_round_trip = || by(Key::rtt_ms_p50, |ms| ms).filter(|_| is_long_enough);
        let (value, measure) = match &*self.task.setting {
            "latency_ms" => by_response().filter(|_| waits_for_server).or_else(by_round_trip),
            "local_delay_ms" => by_response(),
            "input_buffer_ms" => by(Key::input_wait_ms_p50, |ms| ms),
            "fps" => by(Key::frame_ms_p50, |ms| 1000.0 / ms),
            "loss_pct" => by(Key::loss_down_pct, |pct| pct),
            _ => None,
        }?;
        value.is_finite().then(|| ((value * 1000.0).round() / 1000.0, measure))
    }
}

pub(super) fn table(inventory: &Inventory) -> Table {
    let mut columns = who_columns();
    columns.extend(attempt_columns());
    let delivered = "The value as it was measured. For a delay, that is the reference plus how much longer the median response \
                     was than in the other interval; where that cannot be told, latency_ms has the median round trip.";
    columns.extend([
        column(
            "trial",
            "",
            "Its place in its condition's track, from 1. Its round is that of its last interval.",
            |at| Some(at.trial?.number),
        ),
        column("value", "", "The setting's value in the interval that was changed.", |at| {
            at.trial?.task.value_in(&at.trial?.changed.settings)
        }),
        column("delivered", "", delivered, |at| at.trial?.delivered().map(|(value, _)| value)),
        column(
            "correct",
            "",
            "Whether the changed interval was chosen; in a yes/no task yes, but no in a catch trial.",
            |at| Some(at.trial?.judged.correct),
        ),
        column("reversal", "", "Whether the staircase turned round after it.", |at| {
            Some(at.trial?.judged.reversal)
        }),
        column("setting", "", "The setting whose threshold is sought.", |at| {
            Some(at.trial?.task.setting.clone())
        }),
        column("reference_value", "", "The condition's own value of that setting.", |at| {
            Some(at.trial?.track.reference)
        }),
        column("interval", "", "The interval that was changed, from 1.", |at| {
            Some(at.trial?.judged.stimulus.interval + 1)
        }),
        column("catch", "", "Whether it was a yes/no trial that was meant to have no difference.", |at| {
            Some(at.trial?.judged.stimulus.catch)
        }),
        column("answer", "", "For a trial: first or second, or yes or no.", |at| {
            at.trial?.answer?.value.clone()
        }),
        column("took_ms", "ms", "For a trial, the time from its question's appearing to the answer.", |at| {
            Some(at.trial?.answer?.took_ms)
        }),
        column("delivered_by", "", "The measure that delivered comes from.", |at| {
            at.trial?.delivered().map(|(_, measure)| measure)
        }),
        column("rtt_ms", "ms", "For a trial, the median round trip in the changed interval.", |at| {
            at.trial?.changed.measures.rtt_ms_p50
        }),
        column("response_ms", "ms", "The median response time in the changed interval.", |at| {
            at.trial?.changed.measures.response_ms_p50
        }),
        column("reference_response_ms", "ms", "The median response time in the other interval.", |at| {
            at.trial?.other?.response_ms_p50
        }),
        mock_column(),
    ]);
    Table {
        name: "trials",
        help: "one row for each trial of a threshold task that was answered, practice trials aside",
        wanted: inventory.has_trials,
        columns,
        rows: |session, each| {
            let record = &session.record;
            let tracks = session.record.tracks();
            let Some(task) = &record.design.threshold else { return Ok(()) };
            let mut trials: Vec<_> = tracks
                .iter()
                .flat_map(|track| (1..).zip(&track.trials).map(move |trial| (track, trial)))
                .collect();
            trials.sort_by_key(|(_, (_, judged))| judged.stimulus.position);
            for (track, (number, judged)) in trials {
                let attempts: Vec<_> = judged.attempts.iter().filter_map(|&id| record.attempt(id)).collect();
                let index = judged.stimulus.interval;
                let seat = |index: usize| attempts.get(index)?.seats.first();
                let Some((last, changed)) = attempts.last().zip(seat(index)) else { continue };
                let mut answers = record.answers.iter().map(|given| &given.answer);
                let answer =
                    answers.find(|it| it.survey == Survey::Round(last.id) && it.question == JUDGEMENT);
                let other = seat(1 - index).map(|seat| &seat.measures);
                let row = TrialRow { task, track, number, judged, changed, other, answer };
                each(&At { trial: Some(&row), ..At::play(session, last, 0) })?;
            }
            Ok(())
        },
    }
}
