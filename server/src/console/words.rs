//! What the console says about orders, before and after they are carried out.

use snapback_shared::sim::Outcome;
use snapback_study::record::Action;

use crate::Order;
use crate::status::{RoundState, Status};

/// What the experimenter is asked before an order that a slip of the mouse must not give.
pub struct Question {
    /// The order, as its button says it.
    pub title: String,
    /// What will follow from it.
    pub effect: String,
}

/// The question to ask before an order, unless the order is harmless.
pub fn question(order: &Order, status: &Status) -> Option<Question> {
    let state = |round: u32| Some(status.rounds.get((round as usize).checked_sub(1)?)?.state);
    let cut = |cuts: bool| if cuts { "The round that is on is cut short, and is not analysed. " } else { "" };
    let (title, cuts, effect) = match *order {
        Order::Pause | Order::Unpause | Order::Note { .. } => return None,
        Order::Repeat { round } => (
            format!("Repeat round {round}"),
            state(round) == Some(RoundState::Playing),
            "The round is played again. Once that attempt is finished, it replaces any earlier one in the analysis.".into(),
        ),
        Order::Skip { round } => (
            format!("Skip round {round}"),
            state(round) == Some(RoundState::Playing),
            "The session goes on without this round. Repeat brings it back while the session lasts.".into(),
        ),
        Order::FreeSeat { seat } => {
            let holder = status.seats.get(seat.wrapping_sub(1)).and_then(|seat| seat.participant.as_deref());
            let who = holder.unwrap_or("Whoever has it");
            let effect = format!("{who} leaves the session and cannot come back. What they have done is kept, and someone else can take the seat.");
            (format!("Free seat {seat}"), status.played_s.is_some(), effect)
        }
        Order::End => (
            "End the session".into(),
            status.played_s.is_some(),
            "No more rounds are played, and this cannot be undone. Those who are present still get their questions and the debrief.".into(),
        ),
    };
    Some(Question { title, effect: format!("{}{effect}", cut(cuts)) })
}

/// A line of the session's history.
pub fn done(action: &Action) -> String {
    match action {
        Action::Pause => "Paused".into(),
        Action::Unpause => "Went on".into(),
        Action::Repeat { round, .. } => format!("Ordered round {round} repeated"),
        Action::Skip { round } => format!("Skipped round {round}"),
        Action::FreeSeat { seat } => format!("Freed seat {seat}"),
        Action::Note { text } => format!("Note: {text}"),
        Action::End => "Ended the session".into(),
        Action::Restart => "The server was started again".into(),
    }
}

/// Where a round stands.
pub fn round(state: RoundState) -> &'static str {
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
pub fn session(status: &Status) -> String {
    let playing = status.rounds.iter().position(|round| round.state == RoundState::Playing);
    match playing.zip(status.played_s) {
        _ if status.finished => "Finished".into(),
        Some((index, played_s)) => {
            let then = if status.paused { ", then a pause" } else { "" };
            format!("Round {} is on: {}:{:02}{then}", index + 1, played_s / 60, played_s % 60)
        }
        None if status.storage_trouble.is_some() => "Paused: the record cannot be written".into(),
        None if status.rounds.iter().all(|round| round.state != RoundState::Ahead) => {
            "No rounds are left; waiting for the last answers".into()
        }
        None if status.paused => "Paused".into(),
        None => "Waiting for the players".into(),
    }
}
