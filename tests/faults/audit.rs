//! Holds a finished session's file against its plan and its participants' diaries.

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::Parting;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::sim::Outcome;
use snapback_study::record::{Action, AttemptRecord, Reader, Survey};

use crate::people::{Diary, Given};
use crate::storm::{Fault, Storm};

pub fn audit(storm: &Storm) {
    let record = Reader::open(&storm.file).unwrap();
    assert!(record.finished);
    assert_eq!(record.progress().attempts, storm.lab.session().progress().attempts);
    assert_eq!(record.participants.len(), storm.members.len(), "each member is stored once");
    for (round, slot) in (1..).zip(&record.header.schedule) {
        let attempts = || record.attempts.iter().filter(move |attempt| attempt.round == round);
        assert!(
            attempts().zip(1..).all(|(attempt, number)| attempt.attempt == number && attempt.slot == *slot)
        );
        let analysed = attempts().filter(|attempt| attempt.analysed()).count();
        assert_eq!(analysed, usize::from(!slot.practice), "analysed attempts at round {round}");
        let repeats = storm.history.iter().filter(|fault| fault.1 == Fault::RepeatOrdered).count();
        let whole = attempts().filter(|attempt| attempt.outcome != Outcome::Interrupted).count();
        assert!((1..=1 + repeats).contains(&whole), "round {round} was played to its end {whole} times");
    }
    record.attempts.iter().for_each(|attempt| audit_attempt(storm, &record, attempt));
    for member in &storm.members {
        let diary = member.diary.borrow();
        let seat = diary.seat.expect("a member never saw a round");
        let stored = record.participants.iter().find(|stored| stored.person.seat == seat).unwrap();
        assert_eq!((stored.person.kind, stored.parted), (member.identity.kind, Some(Parting::Finished)));
        assert!(member.identity.participant.as_ref().is_none_or(|id| *id == stored.person.id));
        for (&id, told) in &diary.rounds {
            let attempt = record.attempt(id).expect("a round that was seen to end is missing");
            let measures = &attempt.seats[seat].measures;
            let counts =
                [measures.played_s, measures.kills, measures.deaths].map(|n| n.unwrap_or(0.0) as u32);
            assert!(attempt.checksum.is_some(), "the end of attempt {id} is missing");
            assert_eq!((attempt.outcome, counts), (told.outcome, [told.played_s, told.kills, told.deaths]));
        }
        let human = stored.person.kind == PlayerKind::Human;
        assert_eq!(stored.consent, storm.plan.flow.consent.clone().filter(|_| human));
        assert_eq!(stored.tutored, storm.plan.flow.tutorial && human);
        audit_answers(&record, &stored.person.id, human, &diary);
    }
}

fn audit_attempt(storm: &Storm, record: &Reader, attempt: &AttemptRecord) {
    let settings: Vec<_> = attempt.seats.iter().map(|seat| seat.settings.clone()).collect();
    assert_eq!(&settings, storm.plan.condition(attempt.slot));
    let Some(replay) = record.replay(attempt.id).unwrap() else {
        return assert_eq!(attempt.outcome, Outcome::Interrupted, "a whole round has no replay");
    };
    assert_eq!(Replay::read(&replay).unwrap().first_difference(&storm.plan.content), Ok(None));
    // A draw log lives in its client's memory, and the last one is only waited for so long.
    let crashed = storm.games_started > storm.members.len();
    let last = record.attempts.last().is_some_and(|last| last.id == attempt.id);
    let excused = crashed || (last && !storm.history.is_empty()) || !attempt.analysed();
    assert!(
        excused || attempt.seats.iter().all(|seat| seat.logged),
        "attempt {} lacks a draw log",
        attempt.id
    );
}

fn audit_answers(record: &Reader, participant: &str, human: bool, diary: &Diary) {
    let stored: Vec<_> = record
        .answers
        .iter()
        .map(|row| &row.answer)
        .filter(|answer| answer.participant == participant)
        .collect();
    let flow = &record.design.flow;
    let rated =
        record.attempts.iter().filter(|each| each.outcome != Outcome::Interrupted && !each.slot.practice);
    let surveys = [(Survey::Background, &flow.background)]
        .into_iter()
        .chain(rated.map(|attempt| (Survey::Round(attempt.id), &flow.after_round)))
        .chain([(Survey::Closing, &flow.closing)]);
    let due =
        surveys.filter(|_| human).flat_map(|(survey, all)| all.iter().map(move |one| (survey, &one.id)));
    let mut missing: Vec<_> = due.collect();
    for answer in &stored {
        let place = missing.iter().position(|due| *due == (answer.survey, &answer.question));
        missing.remove(place.unwrap_or_else(|| panic!("{answer:?} is stored twice, or was never due")));
        let given = &diary.answers[answer.took_ms as usize];
        assert_eq!((&answer.question, &answer.value), (&given.question, &given.value));
        if let (Survey::Round(id), Some(after)) = (answer.survey, given.after) {
            assert_eq!(id, after, "an answer is filed under another round");
        }
    }
    assert_eq!(missing, [], "these were never stored");
    // An order to repeat a round takes a closing question off the screen, and it is asked again afterwards.
    let reopened = |given: &Given| {
        flow.closing.iter().any(|question| question.id == given.question)
            && record.actions.iter().any(|done| matches!(done.action, Action::Repeat { .. }))
    };
    for (number, given) in
        (0..).zip(&diary.answers).filter(|(_, given)| given.acknowledged && !reopened(given))
    {
        assert!(
            stored.iter().any(|answer| answer.took_ms == number),
            "{given:?} was acknowledged, and is lost"
        );
    }
}
