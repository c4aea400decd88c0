//! How a session stands, for the experimenter.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::Settings;
use snapback_shared::sim::{Outcome, Seat};
use snapback_shared::time::{MS, Micros, SECOND, TICK_HZ, as_ms};
use snapback_study::entries::{Action, Participant, Rounds};
use snapback_study::procedure::{Asking, Completeness, Part, PlannedRound, Task};
use snapback_study::script::Script;
use snapback_study::threshold::{Method, Track};

use super::descriptions::Description;
use super::{Order, Session};
use crate::peer::Peer;

/// One seat.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SeatStatus {
    /// Its participant, once they have consented.
    pub participant: Option<String>,
    /// Who plays.
    pub kind: Option<PlayerKind>,
    /// Whether a client is there, and has been heard in the last second.
    pub connected: bool,
    /// Whether it is kept for a participant who is not connected.
    pub away: bool,
    /// Whether it can be freed.
    pub can_free: bool,
    /// For how long their step has waited with no input from them.
    pub idle_s: Option<u32>,
    /// What they are doing, in words.
    pub step: String,
    /// During a round, the round trip that the emulator is giving on average, padding included.
    pub intended_ms: Option<f64>,
    /// During a round, the jitter that it sets.
    pub jitter_ms: Option<f64>,
    /// During a round, the latest measured round trip.
    pub measured_ms: Option<f64>,
    /// The real network's round trip, as measured between rounds.
    pub real_ms: Option<f64>,
    /// Whether every round counts that in its latency, and has enough latency to.
    #[serde(skip)]
    pub topped_up: bool,
    /// During a round, the client's frame rate.
    pub fps: Option<u32>,
    /// During a round, the frame cap, if there is one.
    pub fps_cap: Option<u32>,
    /// During a round, the ticks so far for which no input had arrived.
    pub late_inputs: Option<u32>,
}

/// Where one position of the schedule stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "state", content = "outcome")]
pub enum RoundState {
    /// It is on.
    Playing,
    /// It has been played.
    Played(Outcome),
    /// It is not to be played.
    Skipped,
    /// It is still to come.
    #[default]
    Ahead,
}

/// One position of the schedule.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RoundStatus {
    /// Whether it is practice.
    pub practice: bool,
    /// Its condition, in words.
    pub condition: String,
    /// The part of that in which it departs from most rounds.
    pub differs: String,
    /// Where it stands.
    #[serde(flatten)]
    pub state: RoundState,
    /// Attempts at it so far.
    pub attempts: usize,
    /// The first attempt of the session that played it to its end. To skip such a round only calls off its repeat.
    pub first_played: Option<AttemptId>,
    /// Whether it can be repeated.
    pub can_repeat: bool,
    /// Whether it can be skipped.
    pub can_skip: bool,
}

/// One track of a threshold task.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TrackStatus {
    /// Its condition, in words.
    pub condition: String,
    /// The trials that have been answered.
    pub trials: usize,
    /// For a staircase, its reversals so far and those that end it.
    pub reversals: Option<(usize, u32)>,
    /// The next trial's value, unless it has ended.
    pub next: Option<f64>,
}

/// Someone who has had a seat.
#[derive(Clone, Debug, Serialize)]
pub struct PersonStatus {
    /// Their id.
    pub participant: String,
    /// Their seat, from 1.
    pub seat: usize,
    /// How their part ended, if it has.
    #[serde(serialize_with = "name_of_exit")]
    pub ending: Option<Exit>,
}

fn name_of_exit<S: Serializer>(exit: &Option<Exit>, serializer: S) -> Result<S::Ok, S::Error> {
    exit.map(Exit::name).serialize(serializer)
}

/// Who could have a seat that is freed now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Successor {
    /// Whoever joins next.
    #[default]
    Newcomer,
    /// Someone from the waiting room, if one comes in time.
    Queue,
    /// Nobody, so the session would end early.
    Nobody,
    /// Nobody, and no round is left.
    Unneeded,
}

/// A whole session.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Status {
    /// Its name.
    pub name: String,
    /// Its plan's name.
    pub plan: String,
    /// Its join code.
    pub code: String,
    /// Whether it is a rehearsal.
    pub pilot: bool,
    /// Whether the experimenter has paused it.
    pub paused: bool,
    /// Whether it was told to play no more rounds.
    pub ended: bool,
    /// Whether it is over.
    pub finished: bool,
    /// How much of it was played.
    pub completeness: Completeness,
    /// Everyone who has had a seat, in the order of joining.
    pub people: Vec<PersonStatus>,
    /// Who could have a seat that is freed now.
    #[serde(skip)]
    pub successor: Successor,
    /// Why the record cannot be written, if it cannot.
    pub storage_trouble: Option<String>,
    /// During a round, the seconds played.
    pub played_s: Option<u32>,
    /// The seats.
    pub seats: Vec<SeatStatus>,
    /// The schedule.
    pub rounds: Vec<RoundStatus>,
    /// In a threshold task, which the page shows in the place of their rounds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<TrackStatus>,
    /// The settings that most of its rounds have, and that are not the defaults.
    pub usual: String,
    /// Trouble that is about no one round.
    #[serde(skip)]
    pub alerts: Vec<String>,
    /// What the experimenter has done.
    pub actions: Vec<Action>,
}

/// What the emulator adds on average and, where the latency is a total, the real network's part of it.
fn intended_round_trip(peer: &Peer, settings: &Settings) -> Micros {
    let added = peer.up.usual_delay() + peer.up.padding + peer.down.usual_delay() + peer.down.padding;
    if settings.latency_is_total {
        added + peer.up.real.min(Micros::from(settings.latency_ms) * MS)
    } else {
        added
    }
}

impl Session {
    /// How it stands.
    pub(crate) fn status(&self, now: Micros) -> Status {
        let played = self.progress().rounds();
        let needed: BTreeSet<u32> =
            self.procedure.so_far(self.progress()).rounds().map(|round| round.position).collect();
        let rounds = self.procedure.rounds().zip(&self.descriptions.rounds).map(|(round, description)| {
            self.round_status(round, description, &played, needed.contains(&round.position))
        });
        let tracks = self.procedure.tracks(self.progress());
        let person = |it: &Participant| PersonStatus {
            participant: it.person.id.clone(),
            seat: it.person.seat + 1,
            ending: it.exit,
        };
        Status {
            name: self.header.name.clone(),
            plan: self.setup.plan.name.clone(),
            code: self.header.code.clone(),
            pilot: self.header.pilot,
            paused: self.progress().paused(),
            ended: played.ended,
            finished: self.progress().finished,
            completeness: self.procedure.completeness(self.progress()),
            people: self.progress().participants.iter().map(person).collect(),
            successor: self.successor(),
            storage_trouble: self.journal.trouble.clone(),
            played_s: self.round.as_ref().map(|round| round.world.played / TICK_HZ),
            seats: (0..self.players()).map(|seat| self.seat_status(now, seat, &played)).collect(),
            rounds: rounds.collect(),
            tracks: tracks.iter().map(|track| self.track_status(track)).collect(),
            usual: self.descriptions.usual.clone(),
            alerts: self.journal.alerts.clone(),
            actions: self.progress().actions.clone(),
        }
    }

    fn successor(&self) -> Successor {
        if !self.takes_newcomers() {
            Successor::Unneeded
        } else if self.setup.pairing.is_none() {
            Successor::Newcomer
        } else if self.progress().attempts.is_empty() {
            Successor::Queue
        } else {
            Successor::Nobody
        }
    }

    fn track_status(&self, track: &Track) -> TrackStatus {
        let first =
            self.header.schedule.iter().position(|slot| !slot.practice && slot.condition == track.condition);
        TrackStatus {
            condition: first.map(|index| self.descriptions.rounds[index].full.clone()).unwrap_or_default(),
            trials: track.trials.len(),
            reversals: self.setup.plan.threshold.as_ref().and_then(|task| match &task.method {
                Method::Staircase(rule) => Some((track.reversals().len(), rule.reversals)),
                Method::Constant { .. } => None,
            }),
            next: track.next.map(|next| next.value),
        }
    }

    /// What a seat's holder is doing, in words.
    fn doing(&self, now: Micros, seat: Seat) -> String {
        if self.round.is_some() {
            return "playing".into();
        }
        let occupant = self.seats.occupant(seat);
        let holder = self.progress().holder(seat);
        match self.task(seat) {
            Task::Join => "empty".into(),
            Task::Answer(Asking { part: Part::Judgement, number, .. }) => format!("answering trial {number}"),
            Task::Answer(Asking { part, number, of, .. }) => {
                let which = match part {
                    Part::Background => "background",
                    Part::AfterRound | Part::Judgement => "round",
                    Part::AfterBlock => "block",
                    Part::Closing => "closing",
                };
                format!("{which} survey, question {number} of {of}")
            }
            Task::Read(visit) => match self.wording.break_left_s(visit, self.seats[seat].time_on(now, visit))
            {
                0 => format!("reading page {}", visit.page),
                left_s => format!("on a break for {left_s} s more"),
            },
            Task::Tutorial => "in the tutorial".into(),
            Task::Play(trial) => {
                let ready =
                    if occupant.is_some_and(|occupant| occupant.ready) { "ready" } else { "not yet ready" };
                format!("{ready} for round {}", trial.next_round().position)
            }
            Task::Debrief | Task::Leave
                if self.waits_for_unpause() && holder.is_some_and(|it| it.exit.is_none()) =>
            {
                "held by the pause".into()
            }
            Task::Debrief => "reading the debrief".into(),
            Task::Leave => "done".into(),
            Task::BeScreenedOut => "screened out".into(),
        }
    }

    /// Whether every condition counts a seat's `real` round trip in its latency, and has enough latency to.
    fn is_topped_up(&self, seat: Seat, real: Micros) -> bool {
        let mut own = self.setup.plan.conditions.iter().map(|seats| &seats[seat]);
        own.all(|settings| settings.latency_is_total && Micros::from(settings.latency_ms) * MS >= real)
    }

    fn seat_status(&self, now: Micros, seat: Seat, played: &Rounds) -> SeatStatus {
        let holder = self.progress().holder(seat);
        let peer = self.peer(seat);
        let round_seat = self.round.as_ref().map(|round| &round.seats[seat]);
        let settings = round_seat.map(|it| &it.settings);
        let connected = peer.is_some_and(|peer| now - peer.heard < SECOND);
        let real = peer.and_then(Peer::clean_round_trip);
        // A script that holds frames makes fewer of them, and frames that vary make fewer in some seconds.
        let holds_frames = round_seat.is_some_and(|it| {
            it.settings.has_varying_frames()
                || self.setup.plan.script(&it.planned).is_some_and(Script::freezes)
        });
        SeatStatus {
            participant: holder.map(|holder| holder.person.id.clone()),
            kind: holder.map(|holder| holder.person.kind),
            connected,
            away: !connected && holder.is_some_and(|holder| holder.exit.is_none()),
            can_free: self.permit(Order::FreeSeat { seat: seat + 1 }, played).is_ok(),
            idle_s: self
                .seats
                .occupant(seat)
                .filter(|it| it.must_act && self.round.is_none())
                .map(|_| ((now - self.seats[seat].active) / SECOND) as u32),
            step: self.doing(now, seat),
            intended_ms: peer
                .zip(settings)
                .map(|(peer, settings)| as_ms(intended_round_trip(peer, settings))),
            jitter_ms: settings.map(|settings| settings.jitter_ms.into()),
            measured_ms: round_seat.and_then(|it| it.round_trip).map(as_ms),
            real_ms: real.map(as_ms),
            topped_up: real.is_some_and(|real| self.is_topped_up(seat, real)),
            fps: if holds_frames { None } else { round_seat.and_then(|it| it.fps) },
            fps_cap: settings.map(|settings| settings.fps).filter(|&cap| cap > 0),
            late_inputs: round_seat.map(|it| it.meter.late_inputs),
        }
    }

    fn round_status(
        &self,
        round: &PlannedRound,
        description: &Description,
        played: &Rounds,
        needed: bool,
    ) -> RoundStatus {
        let position = round.position;
        let progress = played.at(round.position);
        let state = if self.round.as_ref().is_some_and(|round| round.position == position) {
            RoundState::Playing
        } else if needed && !progress.settled && !played.ended {
            RoundState::Ahead
        } else {
            progress.standing.map_or(RoundState::Skipped, |attempt| RoundState::Played(attempt.outcome))
        };
        let permits = |order| self.permit(order, played).is_ok();
        RoundStatus {
            practice: round.slot.practice,
            condition: description.full.clone(),
            differs: description.differs.clone(),
            first_played: progress.first_played,
            state,
            attempts: progress.attempts,
            can_repeat: state != RoundState::Ahead && permits(Order::Repeat { round: position }),
            can_skip: permits(Order::Skip { round: position }),
        }
    }
}
