//! Starts and ends a session's rounds, and takes in their draw logs.

use std::sync::Arc;

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::settings::{Settings, find};
use snapback_shared::sim::{Outcome, Seat};
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Detail, Ended, Entry, SeatStart, Started};
use snapback_study::plan::Condition;
use snapback_study::procedure::{PlannedRound, Task};

use super::seats::Occupant;
use super::{Measured, Session, Setup};
use crate::measure;
use crate::round::Round;

/// A round that the server has left unattended for this long is no fair trial of anything.
const LONGEST_STALL: Micros = 2 * SECOND;
/// A round that ends while a client has been silent for this long was not played to its end.
const SILENT_AT_END: Micros = 1500 * MS;
/// The most receipts for draw logs that one client can be owed.
const MOST_RECEIPTS: usize = 64;
/// The most seats whose round trips stand in the log.
const MOST_LOGGED_SEATS: usize = 4;

/// The log's line on a round's end.
fn news_of_end(position: u32, ended: &Ended, words: &str) -> String {
    let played_s = ended.measures[0].played_s.unwrap_or(0.0);
    let round_trips = ended.measures.iter().take(MOST_LOGGED_SEATS).filter_map(|seat| seat.rtt_ms_p50);
    let round_trips: Vec<String> = round_trips.map(|ms| format!("{ms:.1}")).collect();
    let mut news = format!("round {position} ended after {played_s:.1} s: {words}");
    if !round_trips.is_empty() {
        news += &format!("; measured round trip {} ms", round_trips.join("/"));
    }
    news
}

impl Session {
    /// Starts the next round if everyone is ready and everything so far is stored.
    pub(super) fn start_round(&mut self, now: Micros) {
        if self.round.is_some() || !self.journal.is_stored() || self.stopping.is_some() {
            return;
        }
        let Some(trial) = self.procedure.next_trial(self.progress()) else { return };
        let planned = trial.next_round();
        let is_ready = |occupant: &Occupant| {
            occupant.leaving.is_none()
                && self.may_play(occupant, planned)
                && matches!(self.task(occupant.person.seat), Task::Play(_))
        };
        if !self.seats.are_all_occupied() || !self.seats.occupants().all(is_ready) {
            return;
        }
        let started = self.attempt_at(planned);
        // One trial follows another without being asked for, but for the first after practice.
        if planned.interval.is_none() || planned.slot.practice && planned.label.number == planned.label.of {
            self.seats.take_back_ready();
        }
        let interval = self.interval_start(planned);
        let Setup { plan, options, .. } = &*self.setup;
        match Round::begin(now, &started, interval, plan, self.header.seed, *options, &mut self.seats) {
            Ok(round) => {
                self.round = Some(round);
                self.journal.notice(&self.news_of_start(planned, started.attempt));
                self.journal.record(Entry::Started(started));
            }
            Err(cause) => self.journal.notice(&format!("round {} cannot start: {cause}", planned.position)),
        }
    }

    /// The next attempt at a round, by those who are in the seats.
    fn attempt_at(&self, planned: &PlannedRound) -> Started {
        let seat = |occupant: &Occupant| SeatStart {
            participant: occupant.person.id.clone(),
            settings: planned.seats[occupant.person.seat].clone(),
            client: occupant.peer.client,
            computer: occupant.peer.computer,
        };
        Started {
            id: self.progress().attempts.last().map_or(1, |last| last.id + 1),
            round: planned.position,
            attempt: 1 + self.progress().rounds().at(planned.position).attempts as u32,
            slot: planned.slot,
            seats: self.seats.occupants().map(seat).collect(),
        }
    }

    fn news_of_start(&self, planned: &PlannedRound, attempt: u32) -> String {
        let again = if attempt > 1 { format!(" again (attempt {attempt})") } else { String::new() };
        let condition = &self.descriptions.rounds[planned.position as usize - 1].full;
        if let Some(interval) = self.news_of_interval(planned) {
            return format!("{interval} starts{again}, against {condition}");
        }
        let kind = if planned.slot.practice { "practice, " } else { "" };
        format!("round {} of {} starts{again}: {kind}{condition}", planned.position, self.header.rounds())
    }

    pub(super) fn run_round(&mut self, now: Micros) {
        let Some(round) = self.round.as_mut().filter(|round| round.due() <= now) else { return };
        if now - round.due() > LONGEST_STALL {
            return self.interrupt(now, "the server's computer stalled");
        }
        round.run(now, self.journal.is_stored(), &mut self.seats);
        if let Some(cause) = round.technique_fault() {
            return self.take_technique_fault(now, &cause);
        } else if let Some(fault) = round.fault() {
            self.journal.alert(format!("A round was interrupted, because {fault}"));
            return self.interrupt(now, &fault);
        }
        let Some(outcome) = round.world.outcome else { return };
        if self.seats.occupants().any(|occupant| now - occupant.peer.heard > SILENT_AT_END) {
            return self.interrupt(now, "a client was silent at its end");
        }
        self.end_round(now, outcome, outcome.name());
    }

    /// Cuts the round short, if one is on. It is kept, marked, and played again, as is the rest of its trial.
    pub(super) fn interrupt(&mut self, now: Micros, why: &str) {
        self.end_round(now, Outcome::Interrupted, &format!("interrupted, because {why}"));
        self.restart_trial();
    }

    /// No round is played by someone whose page is hidden, or cannot draw. They are asked for Ready again.
    pub(super) fn hide(&mut self, now: Micros, seat: Seat) {
        let trial = self.procedure.next_trial(self.progress());
        if self.round.is_some() || trial.is_some_and(|trial| trial.next_round().continues_trial()) {
            self.interrupt(
                now,
                &format!("seat {} hid or left the game's tab, or lost its graphics", seat + 1),
            );
        }
        if let Some(occupant) = self.seats.occupant_mut(seat) {
            occupant.ready = false;
        }
    }

    fn end_round(&mut self, now: Micros, outcome: Outcome, words: &str) {
        let Some(round) = self.round.take() else { return };
        let position = round.position;
        let condition = round.seats.iter().map(|it| it.planned.clone()).collect();
        self.note_interval(&round, outcome);
        let (ended, history) = round.end(now, outcome, &mut self.seats);
        self.journal.notice(&news_of_end(position, &ended, words));
        let measured = if outcome == Outcome::Interrupted {
            Vec::new()
        } else {
            self.measured(position, condition, &ended)
        };
        self.recent.push(history, measured);
        self.journal.record(Entry::Ended(Box::new(ended)));
        self.quiet_since = now;
        self.review = now;
    }

    fn measured(&self, position: u32, condition: Condition, ended: &Ended) -> Vec<Measured> {
        let attempt = self.progress().rounds().at(position).attempts;
        let condition = Arc::new(condition);
        let of_seat = |seat: Seat| Measured {
            position,
            attempt,
            seats: condition.clone(),
            seat,
            measures: ended.measures[seat].clone(),
            detail: Detail { round_trips: Vec::new(), ..ended.details[seat].clone() },
        };
        (0..self.players()).map(of_seat).collect()
    }

    pub(super) fn take_log(&mut self, seat: Seat, id: AttemptId, log: &[u8]) {
        let Some(occupant) = self.seats.occupant_mut(seat).filter(|it| it.logs_taken.len() < MOST_RECEIPTS)
        else {
            return;
        };
        occupant.logs_taken.push(id);
        let progress = &self.journal.progress;
        let attempt = progress.attempts.iter().rfind(|attempt| attempt.id == id);
        let played = attempt.and_then(|attempt| attempt.seats.get(seat));
        let is_owed = played.is_some_and(|played| !played.logged && played.participant == occupant.person.id);
        let is_running = self.round.as_ref().is_some_and(|round| round.id == id);
        if !is_owed || is_running || progress.finished {
            return;
        }
        let Setup { plan, options, .. } = &*self.setup;
        let rounds = plan.conditions.iter().chain(&plan.practice);
        let longest_s = rounds.map(|condition| condition[0].duration_s).max().unwrap_or(0);
        match measure::from_draw_log(id, seat, log, longest_s, self.recent.history(id), options.replays) {
            Ok((logged, sightings)) => {
                for logged in [logged].into_iter().chain(self.recent.compare_sight(id, seat, sightings)) {
                    self.recent.merge(&logged);
                    self.journal.record(Entry::Logged(Box::new(logged)));
                }
            }
            Err(_) => {
                self.journal.notice_of(seat, "sent a damaged draw log; the measures that need it stay empty")
            }
        }
    }

    /// Changes a setting of the playground, unless it is wrong.
    pub(super) fn tune(&mut self, now: Micros, seat: Seat, key: &str, value: &str) {
        let (Some(round), Some(occupant)) = (&mut self.round, self.seats.occupant_mut(seat)) else { return };
        let Setup { plan, options, .. } = &*self.setup;
        let mut settings: Settings = round.seats[seat].settings.clone();
        if options.playground
            && find(key).is_ok_and(|setting| settings.netcode.can_change(setting))
            && settings.set(key, value).is_ok()
            && settings.contradiction().is_none()
            && plan.content.admits(&settings, plan.players).is_ok()
        {
            round.retune(now, seat, settings, &mut occupant.peer);
        }
    }
}
