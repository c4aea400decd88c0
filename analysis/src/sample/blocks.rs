//! Answers about a block are stored with its last round, but count for as long as any of its rounds does.

use std::collections::BTreeMap;

use snapback_records::{AttemptRecord, Reader};
use snapback_shared::protocol::message::AttemptId;
use snapback_study::entries::{Answer, Survey};
use snapback_study::plan::Span;

use super::Sample;

/// Has each person's latest answers about a block go with the last of its rounds that counts for them.
pub(super) fn move_answers_to_counted_rounds(session: &mut Reader, sample: &Sample) {
    let design = &session.design;
    let blocks = design.arrangement.blocks_of(&session.header.schedule, design.conditions.len());
    let block_of = |attempt: &AttemptRecord| *blocks.get((attempt.round as usize).checked_sub(1)?)?;
    let stored_with = |answer: &Answer| match answer.survey {
        Survey::Round(id) if design.flow.span_of(&answer.question) == Span::Block => session.attempt(id),
        _ => None,
    };
    // A repeat of a block's last round asks about the block again, so there can be several answers to a question.
    let mut askings = BTreeMap::<_, Vec<usize>>::new();
    for (index, given) in session.answers.iter().enumerate() {
        if let Some(block) = stored_with(&given.answer).and_then(block_of) {
            askings
                .entry((&given.answer.participant, block, &given.answer.question))
                .or_default()
                .push(index);
        }
    }
    let mut moves: Vec<(usize, AttemptId)> = Vec::new();
    for ((participant, block, _), answers) in askings {
        let counts = |attempt: &AttemptRecord| {
            sample.counted(attempt).any(|seat| attempt.seats[seat].participant == *participant)
        };
        if answers.iter().any(|&index| stored_with(&session.answers[index].answer).is_some_and(counts)) {
            continue;
        }
        let counted = session.attempts.iter().filter(|it| block_of(it) == Some(block) && counts(it));
        if let (Some(&latest), Some(last)) = (answers.last(), counted.max_by_key(|attempt| attempt.round)) {
            moves.push((latest, last.id));
        }
    }
    for (index, attempt) in moves {
        session.answers[index].answer.survey = Survey::Round(attempt);
    }
}
