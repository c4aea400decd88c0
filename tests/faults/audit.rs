//! Holds a finished session's file against its plan and its participants' diaries.

use snapback_records::{AttemptRecord, Reader};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::question::Question;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Outcome;
use snapback_study::entries::{Action, Survey};
use snapback_study::plan::Place;

use crate::people::{Diary, Given};
use crate::storm::{Fault, Storm};
use crate::support::replays::FirstDifference;

pub(crate) fn audit(storm: &Storm) {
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
        let repeats = storm.history.iter().filter(|(_, fault, ..)| *fault == Fault::RepeatOrdered).count();
        let whole = attempts().filter(|attempt| attempt.outcome != Outcome::Interrupted).count();
        assert!((1..=1 + repeats).contains(&whole), "round {round} was played to its end {whole} times");
    }
    for attempt in &record.attempts {
        audit_attempt(storm, &record, attempt);
    }
    for member in &storm.members {
        let diary = member.diary.borrow();
        let seat = diary.seat.expect("a member never saw a round");
        let stored = record.participants.iter().find(|stored| stored.person.seat == seat).unwrap();
        assert_eq!((stored.person.kind, stored.exit), (member.identity.kind, Some(Exit::Finished)));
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
        audit_pages(&record, &stored.person.id, human);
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

/// The position of each block's last round.
fn block_ends(record: &Reader) -> Vec<u32> {
    let (schedule, blocked) = (&record.header.schedule, !record.design.arrangement.block_by.is_empty());
    let counted = schedule.iter().filter(|slot| !slot.practice).count();
    (0..=usize::from(blocked)).map(|back| (schedule.len() - back * counted / 2) as u32).collect()
}

/// Each page was read as often as it was due, and no break was cut short.
fn audit_pages(record: &Reader, participant: &str, human: bool) {
    let (progress, blocks) = (record.progress(), block_ends(record).len());
    for (number, page) in (1..).zip(&record.design.flow.pages) {
        let due = match page.place {
            Place::BeforeRound => record.header.schedule.iter().filter(|slot| !slot.practice).count(),
            Place::BeforeBlock => blocks,
            _ => 1,
        };
        let read =
            progress.pages.iter().filter(|read| read.participant == participant && read.visit.page == number);
        assert!(read.clone().all(|read| read.took_ms >= 1000 * page.wait_s), "page {number} was left early");
        // Like the debrief, the page before it waits only so long for someone who is away.
        let least = if page.place == Place::BeforeDebrief { 0 } else { due };
        assert!(
            (if human { least..=due } else { 0..=0 }).contains(&read.count()),
            "page {number}: {:?}",
            progress.pages
        );
    }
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
    let block_ends = block_ends(record);
    let first = record.header.schedule.iter().filter(|slot| slot.practice).count() + 1;
    let after_rounds = rated.flat_map(|attempt| {
        let of_block = flow.after_block.iter().filter(|_| block_ends.contains(&attempt.round));
        let chosen = move |question: &&Question| {
            let selection = &flow.details_of(question).selection;
            (selection.rounds.is_empty() || attempt.round as usize == first)
                && (selection.when.is_empty() || attempt.seats[0].settings.conceal)
        };
        flow.after_round
            .iter()
            .chain(of_block)
            .filter(chosen)
            .map(|question| (Survey::Round(attempt.id), &question.id))
    });
    let once = [(Survey::Background, &flow.background), (Survey::Closing, &flow.closing)];
    let once = once.into_iter().flat_map(|(survey, all)| all.iter().map(move |one| (survey, &one.id)));
    let mut missing: Vec<_> = once.chain(after_rounds).filter(|_| human).collect();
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
