//! Holds a finished threshold session's file against its plan and its participant's diary.

use std::collections::BTreeMap;

use snapback_records::Reader;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::sim::Outcome;
use snapback_study::entries::{Answer, Survey};
use snapback_study::procedure::Completeness;

use crate::storm::Storm;
use crate::support::replays::FirstDifference;
use crate::support::staircase_rule::follow;

pub(crate) fn audit(storm: &Storm) {
    let record = Reader::open(&storm.file).unwrap();
    let text = &storm.plan.text;
    let diary = storm.members[0].diary.borrow();
    let length = if text.contains("yes-no") { 1 } else { 2 };
    assert!(record.finished);
    for attempt in record.attempts.iter().filter(|attempt| attempt.outcome != Outcome::Interrupted) {
        let replay = Replay::read(&record.replay(attempt.id).unwrap().unwrap()).unwrap();
        assert_eq!(replay.first_difference(&storm.plan.content), Ok(None));
    }
    let answers = || record.answers.iter().map(|given| &given.answer);
    let is_practice = |answer: &Answer| matches!(answer.survey, Survey::Round(id) if record.attempt(id).unwrap().slot.practice);
    let proper = || answers().filter(|answer| !is_practice(answer));
    // Each condition's trials, as the value and whether the answer was right, unless there was nothing to tell apart.
    let mut tracks = BTreeMap::<u32, Vec<(f64, Option<bool>)>>::new();
    for answer in proper().filter(|answer| answer.question == "judgement") {
        let Survey::Round(last) = answer.survey else { panic!("{answer:?}") };
        let intervals = &record.attempts[last as usize - length..last as usize];
        let (given, first) = (&diary.answers[answer.took_ms as usize], &intervals[0]);
        assert_eq!((&given.value, given.after), (&answer.value, Some(last)));
        let is_whole = (first.round..).zip(intervals).all(|(round, it)| it.round == round && it.analysed());
        assert!(
            is_whole && intervals.iter().all(|it| it.slot == first.slot),
            "attempt {last} ends no whole trial"
        );
        let values: Vec<f64> = intervals.iter().map(|it| it.seats[0].settings.latency_ms.into()).collect();
        let value = values.iter().sum();
        assert!(values.contains(&value), "both intervals were changed");
        let choice = answer.value.as_deref().unwrap();
        let right = if length == 1 {
            Some(choice == "yes")
        } else {
            (value > 0.0).then(|| (choice == "first") == (values[0] > 0.0))
        };
        tracks.entry(first.slot.condition).or_default().push((value, right));
    }
    let counted = record.attempts.iter().filter(|attempt| attempt.analysed()).count();
    if storm.members[0].identity.kind == PlayerKind::Bot {
        return assert_eq!((tracks.len(), counted), (0, length * storm.plan.conditions.len()));
    }
    let trials: usize = tracks.values().map(Vec::len).sum();
    assert!(record.completeness() == Completeness::Complete && tracks.len() == storm.plan.conditions.len());
    assert_eq!(counted, length * trials, "an interval counts that is of no trial");
    assert_eq!(
        proper().filter(|it| matches!(it.survey, Survey::Round(_))).count(),
        trials * (1 + storm.plan.flow.after_round.len())
    );
    assert_eq!(answers().filter(|answer| is_practice(answer)).count(), storm.plan.practice_trials());
    for track in tracks.values() {
        let values: Vec<f64> = track.iter().map(|&(value, _)| value).collect();
        if text.contains("constant") {
            assert!(
                values.len() == 4 && values.chunks(2).all(|both| both[0] + both[1] == 450.0),
                "{values:?}"
            );
        } else if let Some(answers) = track.iter().map(|&(_, right)| right).collect::<Option<Vec<bool>>>() {
            let trials = follow(200.0, &[80.0, 30.0], 2, &answers);
            let expected: Vec<f64> = trials.iter().map(|trial| trial.value).collect();
            let reversals: Vec<bool> = trials.iter().map(|trial| trial.reversal).collect();
            let count = |of: &[bool]| of.iter().filter(|&&reversal| reversal).count();
            assert_eq!(values, expected);
            assert!(
                count(&reversals[..values.len() - 1]) < 2 && (count(&reversals) == 2 || values.len() == 5)
            );
        }
    }
    // An answer may go only with its trial, which was then played again.
    for (number, given) in (0..).zip(&diary.answers).filter(|(_, given)| given.acknowledged) {
        let replayed = given.question == "judgement"
            && given.after.is_none_or(|id| !record.attempt(id).unwrap().analysed());
        let reopened = given.question.starts_with("closing") && text.contains("[[practice]]");
        assert!(
            replayed || reopened || answers().any(|answer| answer.took_ms == number),
            "{given:?} is lost"
        );
    }
}
