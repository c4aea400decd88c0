//! Plays the server's events out at the moment that is being shown: it keeps the projectiles, and makes the cues.

use std::collections::VecDeque;

use super::conceal::Concealer;
use super::view::{Cue, ShotView};
use crate::physics::geometry::Rect;
use crate::sim::Seat;
use crate::sim::event::Event;
use crate::sim::flight::{Flight, Missile};
use crate::time::{Moment, Tick, moment_of};

/// Bounds on what piles up while no frame is drawn, or a server sends nonsense.
const MAX_WAITING: usize = 8192;
const MAX_FLYING: usize = 8192;
const MAX_CUES: usize = 512;

#[derive(Clone, Copy, Debug)]
struct Flying {
    number: u32,
    by: Option<Seat>,
    flight: Flight,
    /// The tick of the tracer that stands in for it.
    concealed: Option<Tick>,
}

/// The projectiles in flight and the cues to come, for one viewer.
#[derive(Clone, Debug)]
pub struct EventPlayout {
    seat: Seat,
    waiting: VecDeque<(Tick, Event)>,
    flying: Vec<Flying>,
    launched: u32,
    cues: Vec<Cue>,
    pub(super) concealer: Concealer,
}

impl EventPlayout {
    /// For the player in `seat`.
    pub fn new(seat: Seat) -> Self {
        Self {
            seat,
            waiting: VecDeque::with_capacity(128),
            flying: Vec::with_capacity(128),
            launched: 0,
            cues: Vec::with_capacity(64),
            concealer: Concealer::default(),
        }
    }

    /// Takes in the next event. What befalls the player's own hero is cued at once, since it is never shown in the past.
    pub fn push(&mut self, tick: Tick, event: Event) {
        match event {
            Event::Hurt { seat, .. } | Event::Died { seat, .. } | Event::Acted { seat, .. }
                if seat == self.seat =>
            {
                self.play(tick, event)
            }
            _ => self.waiting.push_back((tick, event)),
        }
        if self.waiting.len() > MAX_WAITING {
            self.release(moment_of(self.waiting[0].0));
        }
    }

    /// Plays the events up to a moment.
    pub fn release(&mut self, shown: Moment) {
        while let Some((tick, event)) = self.waiting.pop_front_if(|(tick, _)| moment_of(*tick) <= shown) {
            self.play(tick, event);
        }
    }

    pub(super) fn cue(&mut self, cue: Cue) {
        if self.cues.len() < MAX_CUES {
            self.cues.push(cue);
        }
    }

    /// Replaces `cues` with those made since the last call.
    pub fn take_cues(&mut self, cues: &mut Vec<Cue>) {
        cues.clear();
        cues.append(&mut self.cues);
    }

    /// Adds the projectiles as they are at a moment, but for any beyond `reach`.
    pub fn add_shots(&self, shown: Moment, reach: Option<Rect>, shots: &mut Vec<ShotView>) {
        for Flying { number, by, flight, concealed } in &self.flying {
            let age = (shown - moment_of(flight.born)).max(0);
            if concealed.is_some() || age > moment_of(flight.lifetime) {
                continue;
            }
            // Most of what is out of reach is off to a side, which takes less to find out.
            if reach.is_some_and(|reach| (flight.x_at(age) - reach.centre.x).abs() > reach.half.x) {
                continue;
            }
            let pos = flight.at(age);
            if reach.is_none_or(|reach| reach.contains(pos)) {
                shots.push(ShotView { id: *number, by: *by, flight: *flight, age, pos });
            }
        }
    }

    fn play(&mut self, tick: Tick, event: Event) {
        match event {
            Event::Fired { by, flight } => {
                let concealed = if by == Some(self.seat) { self.concealer.shown_already(tick) } else { None };
                if self.flying.len() < MAX_FLYING {
                    self.flying.push(Flying { number: self.launched, by, flight, concealed });
                }
                self.launched += 1;
                if concealed.is_none() {
                    self.cue(Cue::Fired { by, missile: flight.missile, at: flight.origin });
                }
            }
            Event::Landed { number, age, impact } => {
                let Ok(index) = self.flying.binary_search_by_key(&number, |flying| flying.number) else {
                    return;
                };
                let Flying { by, flight, concealed, .. } = self.flying.remove(index);
                if let Some(shown) = concealed {
                    self.concealer.end_tracer(shown);
                }
                self.cue(Cue::Impact { by, missile: flight.missile, at: flight.at(age), impact });
            }
            Event::Sniped { by, weapon, at, impact } => {
                if by != self.seat || self.concealer.shown_already(tick).is_none() {
                    self.cue(Cue::Sniped { by, weapon, at });
                }
                self.cue(Cue::Impact { by: Some(by), missile: Missile::Weapon(weapon), at, impact });
            }
            Event::Acted { seat, act, .. } if seat != self.seat => self.cue(Cue::Acted(seat, act)),
            Event::Acted { act, accepted: false, .. } => self.cue(Cue::Discarded(act)),
            Event::Acted { .. } => {}
            Event::Hurt { seat, .. } => self.cue(Cue::Hurt(seat)),
            Event::Died { seat, at } => self.cue(Cue::Died(seat, at)),
            Event::Destroyed { at, boss } => self.cue(Cue::Destroyed { at, boss }),
        }
    }
}
