//! What the experimenter can tell a session to do. Each order that is carried out is recorded.

use serde::Deserialize;
use snapback_shared::protocol::question::MAX_TEXT_CHARS;
use snapback_shared::protocol::step::Exit;
use snapback_shared::time::Micros;
use snapback_study::entries::{Action, Entry, Rounds};

use super::Session;

/// An experimenter's order. Rounds and seats count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", tag = "order", deny_unknown_fields)]
pub enum Order {
    /// Starts no further round for now, and lets nobody leave. One that is on is played to its end.
    Pause,
    /// Lets rounds start again.
    Unpause,
    /// Plays a round again, or restarts the one that is on.
    Repeat {
        /// Its position.
        round: u32,
    },
    /// Leaves out a round that is on or is still to come.
    Skip {
        /// Its position.
        round: u32,
    },
    /// Sends a seat's participant away, so that someone else can have it.
    FreeSeat {
        /// Which.
        seat: usize,
    },
    /// Records a remark.
    Note {
        /// The remark.
        text: String,
    },
    /// Plays no more rounds. Those who are present still get their questions and the debrief.
    End,
}

impl Order {
    /// Whether it can be given to all of a series at once.
    pub(crate) fn holds_for_all(&self) -> bool {
        matches!(self, Self::Pause | Self::Unpause | Self::End)
    }
}

impl Session {
    /// Carries out an order, or says why it cannot be.
    pub(crate) fn order(&mut self, now: Micros, order: Order) -> Result<(), String> {
        let action = self.permit(order, &self.progress().rounds())?;
        self.carry_out(now, action);
        Ok(())
    }

    pub(crate) fn carry_out(&mut self, now: Micros, action: Action) {
        let running = self.round.as_ref().map(|round| round.position);
        let words = match &action {
            Action::Pause => "paused the session".into(),
            Action::Unpause => "let the session go on".into(),
            Action::Repeat { round, .. } => format!("ordered round {round} repeated"),
            Action::Skip { round } if self.progress().standing_attempt(*round).is_some() => {
                format!("called off the repeat of round {round}; its earlier attempt counts")
            }
            Action::Skip { round } => format!("skipped round {round}"),
            Action::FreeSeat { seat } => format!("freed seat {seat}"),
            Action::Note { .. } => "added a note".into(),
            Action::End { .. } | Action::Restart => "ended the session".into(),
        };
        self.journal.notice(&format!("the experimenter {words}"));
        match action {
            Action::Repeat { round, .. } | Action::Skip { round } if running == Some(round) => {
                self.interrupt(now, "of that")
            }
            // Whoever was ready before a pause may have walked away by its end.
            Action::Pause => self.seats.take_back_ready(),
            Action::End { .. } => self.interrupt(now, "of that"),
            _ => {}
        }
        self.journal.record(Entry::Acted(action.clone()));
        if let Action::FreeSeat { seat } = action {
            self.end_part(now, seat - 1, Exit::Dismissed);
        }
        self.review = now;
    }

    pub(super) fn permit(&self, order: Order, played: &Rounds) -> Result<Action, String> {
        let progress = self.progress();
        let rounds = self.header.rounds() as u32;
        let ended = played.ended;
        let going_home =
            progress.participants.iter().any(|participant| participant.exit.is_some_and(Exit::stayed));
        let in_use = |seat: usize| progress.holder(seat).is_some_and(|holder| holder.exit.is_none());
        let refusal = match order {
            _ if progress.finished => "the session is over".into(),
            Order::Repeat { round } | Order::Skip { round } if !(1..=rounds).contains(&round) => {
                format!("there is no round {round}")
            }
            Order::Repeat { .. } | Order::Skip { .. } if ended || going_home => {
                "no more rounds are being played".into()
            }
            Order::Repeat { round } | Order::Skip { round }
                if self
                    .procedure
                    .rounds()
                    .nth(round as usize - 1)
                    .is_some_and(|it| it.interval.is_some()) =>
            {
                "each trial follows from the answers before it, so none can be repeated or skipped".into()
            }
            Order::Repeat { .. } if self.procedure.observer(progress).is_some() => {
                "the trials have begun".into()
            }
            Order::FreeSeat { .. } if self.procedure.observer(progress).is_some() => {
                "nobody else can go on with this person's tracks; end the session instead".into()
            }
            Order::Repeat { round } if played.at(round).attempts == 0 && !played.at(round).settled => {
                format!("round {round} has not been played yet")
            }
            Order::Repeat { round } => {
                return Ok(Action::Repeat {
                    round,
                    after: progress.attempts.last().map_or(0, |last| last.id),
                });
            }
            Order::Skip { round } if played.at(round).settled => {
                format!("round {round} is already behind us")
            }
            Order::Skip { round } => return Ok(Action::Skip { round }),
            Order::FreeSeat { seat } if self.own_bot_seats().contains(&seat.wrapping_sub(1)) => {
                format!("seat {seat} is kept for the server's own bot")
            }
            Order::FreeSeat { seat } if (1..=self.players()).contains(&seat) && in_use(seat - 1) => {
                return Ok(Action::FreeSeat { seat });
            }
            Order::FreeSeat { seat } => format!("nobody has seat {seat}"),
            Order::Note { text } if text.trim().is_empty() || text.chars().count() > MAX_TEXT_CHARS => {
                format!("a note has 1 to {MAX_TEXT_CHARS} characters")
            }
            Order::Note { text } => return Ok(Action::Note { text }),
            Order::Pause if !progress.paused() => return Ok(Action::Pause),
            Order::Unpause if progress.paused() => return Ok(Action::Unpause),
            Order::End if !ended => return Ok(Action::End { left: None }),
            Order::Pause | Order::Unpause | Order::End => "that is so already".into(),
        };
        Err(refusal)
    }
}
