//! What the console says about orders, before and after they are carried out.

use std::collections::BTreeMap;

use snapback_shared::protocol::step::Exit;
use snapback_shared::random::Digest;
use snapback_shared::sim::Outcome;
use snapback_study::entries::Action;
use snapback_study::procedure::Completeness;

use crate::Order;
use crate::status::{PersonStatus, RoundState, RoundStatus, Status, Successor};

/// What the experimenter is asked before an order that a slip of the mouse must not give.
pub(super) struct Question {
    /// The order, as its button says it.
    pub title: String,
    /// What will follow from it.
    pub effect: String,
    /// A digest of all that it was asked about. The order is only carried out while that is the same.
    pub state: String,
}

/// The label of the order to skip a round.
pub(super) fn skip_label(round: &RoundStatus) -> &'static str {
    if round.first_played.is_some() { "Call off the repeat" } else { "Skip" }
}

/// The question to ask before an order, unless the order is harmless.
pub(super) fn question(order: &Order, status: &Status) -> Option<Question> {
    let at = |round: u32| status.rounds.get((round as usize).checked_sub(1)?);
    let is_on = |round: u32| at(round).is_some_and(|round| round.state == RoundState::Playing);
    let (title, cuts, effect) = match *order {
        Order::Pause | Order::Unpause | Order::Note { .. } => return None,
        Order::Repeat { round } => (
            format!("Repeat round {round}"),
            is_on(round),
            "The round is played again. Once that attempt is finished, it replaces any earlier one in the analysis.".into(),
        ),
        Order::Skip { round } if at(round).is_some_and(|round| round.first_played.is_some()) => (
            format!("Call off the repeat of round {round}"),
            is_on(round),
            "The attempt that was already played to its end stays in the analysis. To leave it out, list it for the report's --exclude.".into(),
        ),
        Order::Skip { round } => (
            format!("Skip round {round}"),
            is_on(round),
            "The session goes on without this round. Repeat brings it back while the session lasts.".into(),
        ),
        Order::FreeSeat { seat } => {
            let holder = status.seats.get(seat.wrapping_sub(1)).and_then(|seat| seat.participant.as_deref());
            let who = holder.unwrap_or("Whoever has it");
            let then = match status.successor {
                Successor::Newcomer => "Someone else can take the seat.",
                Successor::Queue => "The seat goes to the next person in the waiting room. If nobody comes in time, the session ends early.",
                Successor::Nobody => "Nobody can take over once a round has been played, so the session ends early.",
                Successor::Unneeded => "No round is left, so nobody takes the seat.",
            };
            let effect = format!("{who} leaves the session and cannot come back. What they have done is kept. {then}");
            (format!("Free seat {seat}"), status.played_s.is_some(), effect)
        }
        Order::End => (
            "End the session".into(),
            status.played_s.is_some(),
            "No more rounds are played, and this cannot be undone. Those who are present still get their questions and the debrief.".into(),
        ),
    };
    let cut = if cuts { "The round that is on is cut short, and is not analysed. " } else { "" };
    let effect = format!("{cut}{effect}");
    // The words name the person, and say whether a round is cut short. This tells which attempts are meant.
    let attempts: usize = match *order {
        _ if cuts => status.rounds.iter().map(|round| round.attempts).sum(),
        Order::Repeat { round } | Order::Skip { round } => at(round).map_or(0, |round| round.attempts),
        _ => 0,
    };
    let state = Digest::default().with_text(&title).with_text(&effect).with(attempts as u64).value();
    Some(Question { title, effect, state: format!("{state:x}") })
}

/// The question to ask before an order to all of a series, unless the order is harmless.
pub(super) fn question_for_all(order: &Order) -> Option<Question> {
    let (title, effect) = match order {
        Order::Pause => (
            "Pause all sessions",
            "Rounds that are on are played to their end. No further round starts, and nobody is paired, until you go on.",
        ),
        Order::End => (
            "End all sessions",
            "Rounds that are on are cut short, and no more are played. This cannot be undone. Those who have a seat still get \
             their questions and the debrief. The waiting room closes, and whoever is in it leaves as unpaired.",
        ),
        _ => return None,
    };
    Some(Question { title: title.into(), effect: effect.into(), state: String::new() })
}

/// Who left a seat, from 1, and how.
fn dropout(status: &Status, seat: usize) -> String {
    match status.people.iter().rfind(|person| person.seat == seat) {
        Some(PersonStatus { participant, ending: Some(Exit::Stopped), .. }) => {
            format!("{participant} chose to stop")
        }
        Some(PersonStatus { participant, .. }) if status.actions.contains(&Action::FreeSeat { seat }) => {
            format!("{participant} lost the seat")
        }
        Some(PersonStatus { participant, .. }) => format!("{participant} was away or idle for too long"),
        None => format!("Nobody came for seat {seat}"),
    }
}

/// The session's history, a line for each action.
pub(super) fn history(status: &Status) -> Vec<String> {
    let mut repeats_after = BTreeMap::new();
    let line = |action: &Action| match *action {
        Action::Pause => "Paused".into(),
        Action::Unpause => "Went on".into(),
        Action::Repeat { round, after } => {
            repeats_after.insert(round, after);
            let is_interval = !status.tracks.is_empty()
                && status.rounds.get((round as usize).wrapping_sub(1)).is_some_and(|it| !it.practice);
            if is_interval {
                format!("The trial of round {round} was interrupted, and is played again")
            } else {
                format!("Ordered round {round} repeated")
            }
        }
        Action::Skip { round } => {
            let played =
                (round as usize).checked_sub(1).and_then(|index| status.rounds.get(index)?.first_played);
            if played.zip(repeats_after.get(&round)).is_some_and(|(played, &after)| played <= after) {
                format!("Called off the repeat of round {round}; its earlier attempt counts")
            } else {
                format!("Skipped round {round}")
            }
        }
        Action::FreeSeat { seat } => format!("Freed seat {seat}"),
        Action::Note { ref text } => format!("Note: {text}"),
        Action::End { left: Some(seat) } => format!("{}, so the session ended early", dropout(status, seat)),
        Action::End { left: None } => "Ended the session".into(),
        Action::Restart => "The server was started again".into(),
    };
    status.actions.iter().map(line).collect()
}

/// Where a round stands.
pub(super) fn round(state: RoundState) -> &'static str {
    match state {
        RoundState::Playing => "playing",
        RoundState::Played(Outcome::Completed) => "completed",
        RoundState::Played(Outcome::TimeUp) => "time up",
        RoundState::Played(Outcome::GameOver) => "game over",
        RoundState::Played(Outcome::Interrupted) => "interrupted",
        RoundState::Skipped => "skipped",
        RoundState::Ahead => "to come",
    }
}

/// Where the session stands.
pub(super) fn session(status: &Status) -> String {
    let playing = status.rounds.iter().position(|round| round.state == RoundState::Playing);
    let left = status.actions.iter().find_map(|action| match *action {
        Action::End { left } => left,
        _ => None,
    });
    let early_end = match left {
        Some(seat) => format!("Ended early: {}", dropout(status, seat)),
        None => "Ended early".into(),
    };
    let has_ended_early = status.completeness == Completeness::EndedEarly;
    match playing.zip(status.played_s) {
        _ if has_ended_early && status.finished => early_end,
        _ if has_ended_early => format!("{early_end}; waiting for the last answers"),
        _ if status.finished => "Finished".into(),
        Some((index, played_s)) => {
            let then = if status.paused { ", then a pause" } else { "" };
            format!("Round {} is on: {}:{:02}{then}", index + 1, played_s / 60, played_s % 60)
        }
        None if status.storage_trouble.is_some() => "Paused: the record cannot be written".into(),
        None if status.paused && !status.ended => "Paused".into(),
        None if status.rounds.iter().all(|round| round.state != RoundState::Ahead) => {
            "No rounds are left; waiting for the last answers".into()
        }
        None => "Waiting for the players".into(),
    }
}
