//! Starts and ends a session's rounds, and takes in their draw logs.

use std::sync::Arc;

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::settings::{Setting, Settings, find};
use snapback_shared::sim::{Outcome, Seat};
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Detail, Ended, Entry, Started};
use snapback_study::measures::Measures;
use snapback_study::plan::{Condition, Plan};
use snapback_study::procedure::{PlannedRound, Task};
use snapback_study::script::Firing;

use super::Session;
use crate::measure;
use crate::round::Round;

/// A round that the server has left unattended for this long is no fair trial of anything.
const LONGEST_STALL: Micros = 2 * SECOND;
/// A round that ends while a client has been silent for this long was not played to its end.
const SILENT_AT_END: Micros = 1500 * MS;
/// The rounds whose histories are kept for draw logs that are still to come.
const HISTORIES: usize = 2;

/// What has been measured so far of one seat in a round that was played to its end.
#[derive(Clone)]
pub struct Measured {
    id: AttemptId,
    pub position: u32,
    /// Which attempt at that position it was, from 1.
    pub attempt: usize,
    /// Each seat's settings, as the round began.
    pub seats: Arc<Condition>,
    pub seat: Seat,
    pub measures: Measures,
    pub firings: Vec<Firing>,
}

impl Session {
    /// What has been measured since the last call.
    pub(crate) fn take_measured(&mut self) -> Vec<Measured> {
        let untaken = self
            .measured
            .iter_mut()
            .filter_map(|(seat, taken)| (!std::mem::replace(taken, true)).then_some(&*seat));
        untaken.cloned().collect()
    }

    pub(crate) fn plan(&self) -> Arc<Plan> {
        self.plan.clone()
    }

    fn keep_measured(&mut self, position: u32, seats: Arc<Condition>, ended: &Ended, details: &[Detail]) {
        let (id, attempt) = (ended.id, self.progress.rounds().at(position).attempts);
        self.measured.retain(|(seat, _)| seat.id + HISTORIES as AttemptId > id);
        for (seat, measures) in ended.measures.iter().cloned().enumerate() {
            let (seats, firings) = (seats.clone(), details[seat].firings.clone());
            self.measured.push((Measured { id, position, attempt, seats, seat, measures, firings }, false));
        }
    }

    /// Starts the next round if everyone is ready and everything so far is stored.
    pub(super) fn start_round(&mut self, now: Micros) {
        if self.round.is_some() || self.unstored > 0 || self.stopping.is_some() {
            return;
        }
        let Some(trial) = self.procedure.next_trial(&self.progress) else { return };
        let round @ &PlannedRound { position, slot, ref seats, interval, .. } = trial.next_round();
        let ready = |seat: Seat| {
            let occupant = self.seats.0[seat].as_ref().filter(|occupant| occupant.parting.is_none());
            occupant.is_some_and(|occupant| self.may_play(occupant, round))
                && matches!(self.task(seat), Task::Play(_))
        };
        if !(0..self.plan.players).all(ready) {
            return;
        }
        let people = self.seats.0.iter().flatten().map(|occupant| occupant.person.id.clone());
        let started = Started {
            id: self.progress.attempts.last().map_or(1, |last| last.id + 1),
            round: position,
            attempt: 1 + self.progress.rounds().at(position).attempts as u32,
            slot,
            seats: people.zip(seats.iter().cloned()).collect(),
        };
        let kind = if slot.practice { "practice, " } else { "" };
        let again =
            if started.attempt > 1 { format!(" again (attempt {})", started.attempt) } else { String::new() };
        let condition = &self.descriptions.rounds[position as usize - 1].full;
        let news =
            self.news_of_interval(round).map(|words| format!("{words} starts{again}, against {condition}"));
        let news = news.unwrap_or(format!(
            "round {position} of {} starts{again}: {kind}{condition}",
            self.header.rounds()
        ));
        // One trial follows another without being asked for.
        self.seats.0.iter_mut().flatten().for_each(|occupant| occupant.ready &= interval.is_some());
        let start = (&started, self.interval_start(round));
        match Round::begin(now, start, &self.plan, self.header.seed, self.options, &mut self.seats) {
            Ok(round) => {
                self.round = Some(round);
                let peers = self.seats.0.iter().flatten().map(|it| &it.peer);
                let (id, clients) = (started.id, peers.map(|peer| (peer.client, peer.computer)).collect());
                self.record(Entry::Started(started));
                self.record(Entry::Clients(id, clients));
                self.notice(&news);
            }
            Err(cause) => self.notice(&format!("round {position} cannot start: {cause}")),
        }
    }

    pub(super) fn run_round(&mut self, now: Micros) {
        let Some(round) = self.round.as_mut().filter(|round| round.due() <= now) else { return };
        if now - round.due() > LONGEST_STALL {
            return self.interrupt(now, "the server's computer stalled");
        }
        round.run(now, self.unstored == 0, &mut self.seats);
        let Some(outcome) = round.world.outcome else { return };
        if self.seats.0.iter().flatten().any(|occupant| now - occupant.peer.heard > SILENT_AT_END) {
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
        let trial = self.procedure.next_trial(&self.progress);
        if self.round.is_some() || trial.is_some_and(|trial| trial.next_round().continues_trial()) {
            self.interrupt(
                now,
                &format!("seat {} hid or left the game's tab, or lost its graphics", seat + 1),
            );
        }
        self.seats.0[seat].iter_mut().for_each(|occupant| occupant.ready = false);
    }

    fn end_round(&mut self, now: Micros, outcome: Outcome, words: &str) {
        let Some(round) = self.round.take() else { return };
        let position = round.position;
        let seats = Arc::new(round.places.iter().map(|place| place.planned.clone()).collect());
        self.note_interval(&round, outcome);
        let (ended, details, history) = round.end(now, outcome, &mut self.seats);
        let played_s = ended.measures[0].played_s.unwrap_or(0.0);
        let round_trips: Vec<String> = ended
            .measures
            .iter()
            .take(4)
            .filter_map(|seat| Some(format!("{:.1}", seat.rtt_ms_p50?)))
            .collect();
        let measured = if round_trips.is_empty() {
            String::new()
        } else {
            format!("; measured round trip {} ms", round_trips.join("/"))
        };
        self.notice(&format!("round {position} ended after {played_s:.1} s: {words}{measured}"));
        if outcome != Outcome::Interrupted {
            self.keep_measured(position, seats, &ended, &details);
        }
        self.record(Entry::Detailed(ended.id, details));
        self.record(Entry::Ended(Box::new(ended)));
        self.histories.drain(..self.histories.len().saturating_sub(HISTORIES - 1));
        self.histories.push(history);
        self.quiet_since = now;
    }

    pub(super) fn take_log(&mut self, seat: Seat, id: AttemptId, log: &[u8]) {
        let Some(occupant) = self.seats.0[seat].as_mut().filter(|occupant| occupant.logs_taken.len() < 64)
        else {
            return;
        };
        occupant.logs_taken.push(id);
        let attempt = self
            .progress
            .attempts
            .iter()
            .find(|attempt| attempt.id == id)
            .and_then(|attempt| attempt.seats.get(seat));
        let running = self.round.as_ref().is_some_and(|round| round.id == id);
        if running
            || attempt.is_none_or(|(who, logged)| *logged || *who != occupant.person.id)
            || self.progress.finished
        {
            return;
        }
        let history = self.histories.iter().find(|history| history.attempt == id);
        let rounds = self.plan.conditions.iter().chain(&self.plan.practice);
        let longest_s = rounds.map(|condition| condition[0].duration_s).max().unwrap_or(0);
        match measure::from_draw_log(id, seat, log, longest_s, history, self.options.replays) {
            Ok(logged) => {
                if let Some((kept, taken)) =
                    self.measured.iter_mut().find(|(kept, _)| (kept.id, kept.seat) == (id, seat))
                {
                    kept.measures.merge(&logged.measures);
                    *taken = false;
                }
                self.record(Entry::Logged(Box::new(logged)));
            }
            Err(_) => self.notice_of(seat, "sent a damaged draw log; the measures that need it stay empty"),
        }
    }

    /// Changes a setting of the playground, unless it is wrong.
    pub(super) fn tune(&mut self, now: Micros, seat: Seat, key: &str, value: &str) {
        let (Some(round), Some(occupant)) = (&mut self.round, &mut self.seats.0[seat]) else { return };
        let mut settings: Settings = round.places[seat].settings.clone();
        if self.options.playground
            && find(key).is_ok_and(Setting::can_change_in_round)
            && settings.set(key, value).is_ok()
            && settings.contradiction().is_none()
            && self.plan.content.admits(&settings, self.plan.players).is_ok()
        {
            round.retune(now, seat, settings, &mut occupant.peer);
        }
    }
}
