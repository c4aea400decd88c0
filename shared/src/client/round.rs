//! The client's side of one round: inputs out, and snapshots and events in.

use std::sync::Arc;

use super::acting::Acting;
use super::camera::Camera;
use super::clock::RoundClock;
use super::hands::Hands;
use super::happenings::Happenings;
use super::interpolation::Playout;
use super::prediction::{Confirmed, Predictor, Scene};
use super::replica::Replica;
use super::round_log::RoundLog;
use super::timeline::{LENGTH, Timeline};
use super::timing::Timing;
use super::view::{Controls, Cue};
use crate::content::Content;
use crate::content::level::Goal;
use crate::net::connection::{Connection, Fate};
use crate::protocol::Malformed;
use crate::protocol::bits::Reader;
use crate::protocol::draw_log::Fixup;
use crate::protocol::events::EventCoder;
use crate::protocol::input::{Input, Inputs, LABEL_WRAP, REPEATS};
use crate::protocol::message::{AttemptId, RoundStart, Summary};
use crate::protocol::rows::{OWN, Own, STATUS, Status};
use crate::protocol::snapshot::{Delta, Header};
use crate::settings::Settings;
use crate::sim::command::Buttons;
use crate::sim::event::Event;
use crate::sim::geometry::{UNITS, Vec2};
use crate::sim::movement::shoulder;
use crate::sim::{MAX_SEATS, Seat};
use crate::time::{MOMENTS, MS, Micros, SECOND, Tick, ticks_in_ms};

/// What the last frame showed, which is what the player's next input answers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    pub camera: Vec2,
    /// What aim assistance added to the pointer.
    pub pull: Vec2,
    /// The distance from the hero to the nearest enemy or hostile bullet.
    pub threat: Option<i32>,
}

/// One attempt at a round.
pub struct Round {
    /// Which attempt of the session it is.
    pub attempt: AttemptId,
    /// The player's seat.
    pub seat: Seat,
    /// The seat's settings. They give the condition away, so a study's window and a bot's brain never read them.
    pub settings: Settings,
    /// Whether the player may change the settings.
    pub playground: bool,
    /// How it went, once it is over.
    pub summary: Option<Summary>,
    /// The recent round trip.
    pub round_trip: Micros,
    /// Corrections of the hero so far.
    pub fixups: u32,
    pub(super) content: Arc<Content>,
    pub(super) level: usize,
    pub(super) clock: RoundClock,
    pub(super) status: Status,
    pub(super) confirmed: Option<Confirmed>,
    pub(super) replica: Replica,
    pub(super) timeline: Timeline,
    pub(super) hands: Hands,
    pub(super) acting: Acting,
    pub(super) predictor: Predictor,
    pub(super) playout: Playout,
    pub(super) happenings: Happenings,
    pub(super) camera: Camera,
    pub(super) seen: Seen,
    pub(super) log: RoundLog,
    pub(super) patch: bool,
    /// Which way a clip's runner faces.
    pub(super) runs_left: bool,
    /// Frames drawn since the frame rate was last reported, and when that was.
    pub(super) frames: (u32, Option<Micros>),
    timing: Timing,
    events: EventCoder,
}

impl Round {
    /// `clock` is the clean link's round trip, and the server's clock minus ours.
    pub(super) fn new(
        start: &RoundStart,
        content: Arc<Content>,
        clock: (Micros, Micros),
    ) -> Result<Self, String> {
        let settings = Settings::from_pairs(&start.settings)?;
        if start.seat >= MAX_SEATS || !(0..1 << 50).contains(&start.epoch) {
            return Err("the round's seat or time is impossible".into());
        }
        let (level, mut hands) = (content.level_named(&settings.level)?, Hands::default());
        hands.unarmed = content.levels[level].goal == Goal::Interactions;
        Ok(Self {
            attempt: start.attempt,
            seat: start.seat,
            playground: start.playground,
            summary: None,
            round_trip: clock.0,
            fixups: 0,
            level,
            content,
            clock: RoundClock::new(start.epoch, clock.1),
            status: Status::default(),
            confirmed: None,
            replica: Replica::default(),
            timeline: Timeline::default(),
            hands,
            acting: Acting::default(),
            predictor: Predictor::default(),
            playout: Playout::default(),
            happenings: Happenings::new(start.seat),
            camera: Camera::default(),
            seen: Seen::default(),
            log: RoundLog::new(settings.duration_s),
            patch: false,
            runs_left: false,
            frames: (0, None),
            timing: Timing::new(start.epoch - clock.1 - clock.0 / 2, &settings),
            events: EventCoder::default(),
            settings,
        })
    }

    pub(super) fn retune(&mut self, settings: Settings) {
        self.settings = settings;
        self.timing.forget();
    }

    /// Takes in what the connection has learnt from the datagram that it has just received.
    pub(super) fn note_arrival(&mut self, now: Micros, connection: &mut Connection) {
        connection.take_clock_offset().into_iter().for_each(|offset| self.clock.observe(offset));
        let Some((number, echoes)) = connection.just_received() else { return };
        self.log.arrival(self.clock.elapsed(now), number);
        for echo in echoes {
            self.round_trip +=
                (echo.round_trip - self.round_trip) / Micros::from(self.settings.update_hz / 4 + 1);
        }
    }

    /// Ends its log, and hands it over.
    pub(super) fn finish_log(&mut self, now: Micros) -> Vec<u8> {
        self.log.finish(self.clock.elapsed(now))
    }

    /// Whether the input for `tick` falls within play.
    pub(super) fn in_play(&self, tick: Tick) -> bool {
        self.summary.is_none() && self.status.start.is_some_and(|start| tick >= start)
    }

    pub(super) fn control(&mut self, now: Micros, controls: Controls) {
        self.hands.control(now, controls);
        self.catch_up_hands(now);
    }

    pub(super) fn catch_up_hands(&mut self, now: Micros) {
        let acts = self.in_play(self.timeline.latest + 1);
        let own =
            self.confirmed.as_ref().map(|confirmed| &confirmed.own).filter(|own| acts && own.hero.alive);
        self.hands.catch_up(now - Micros::from(self.settings.local_delay_ms) * MS, own);
    }

    /// Runs `work` on the predictor, once the server has told of the hero.
    pub(super) fn predict<T>(&mut self, work: impl FnOnce(&mut Predictor, &mut Scene) -> T) -> Option<T> {
        let (confirmed, map) = (self.confirmed.as_ref()?, &self.content.levels[self.level].map);
        Some(work(
            &mut self.predictor,
            &mut Scene { timeline: &mut self.timeline, confirmed, settings: &self.settings, map },
        ))
    }

    /// When the next input is due.
    pub(super) fn due(&self) -> Micros {
        self.timing.send_time(self.timeline.latest + 1)
    }

    /// Makes every input that is due, and returns those for the datagram that `connection` sends next.
    pub(super) fn tick(&mut self, now: Micros, connection: &Connection) -> Inputs {
        self.clock.tick();
        let newest = self.timing.due_tick(now).max(self.timeline.latest + 1);
        self.timeline.latest = self.timeline.latest.max(newest.saturating_sub(LENGTH));
        while self.timeline.latest + 1 < newest {
            // After a stall. The server has been repeating the last input meanwhile, so the prediction does too.
            self.advance(now, self.timeline.newest().input, Buttons::NONE);
        }
        self.catch_up_hands(now);
        let still = self.act(now, newest);
        let (buttons, pressed) = self.hands.input(newest);
        let input = Input {
            held: buttons.held.when(self.in_play(newest) && !still),
            life: (self.confirmed.map_or(0, |confirmed| confirmed.own.hero.life) % LABEL_WRAP) as u8,
            aim: (self.seen.camera + self.hands.pointer + self.seen.pull + Vec2::new(UNITS, UNITS) / 2)
                / UNITS
                * UNITS,
            look_back: newest.saturating_sub(((self.playout.shown + MOMENTS / 2) / MOMENTS) as Tick)
                + ticks_in_ms(self.settings.local_delay_ms),
            ..buttons
        };
        self.advance(now, input, pressed);

        let mut inputs = Inputs {
            attempt: self.attempt,
            settled: self.timing.settled(self.settings.update_hz),
            newest,
            ..Inputs::default()
        };
        let span = now - *self.frames.1.get_or_insert(now);
        if span >= SECOND {
            inputs.fps = Some(((Micros::from(self.frames.0) * SECOND + span / 2) / span) as u32);
            self.frames = (0, Some(now));
        }
        for tick in (1..=newest).rev().take(REPEATS) {
            let entry = &mut self.timeline[tick];
            let (_, datagram) = *entry.sent.get_or_insert((now, connection.next_number()));
            if connection.fate(datagram) == Fate::Taken {
                break;
            }
            inputs.inputs[inputs.count] = entry.input;
            inputs.count += 1;
        }
        inputs
    }

    /// Attempts the action that was asked for, if any. Returns whether the hero stands still in `tick`.
    fn act(&mut self, now: Micros, tick: Tick) -> bool {
        let alive = self.in_play(tick) && self.confirmed.is_some_and(|confirmed| confirmed.own.hero.alive);
        if let Some(act) = self.hands.act.take().filter(|_| alive)
            && let Some((_, body)) = self.predict(|predictor, scene| predictor.drawn(now, scene))
            && self.acting.attempt(act, body.pos, &self.content.levels[self.level].map)
        {
            self.hands.send_act(act);
            self.happenings.cue(Cue::Acted(self.seat, act));
        }
        let still = self.acting.actor.pass();
        if still {
            self.hands.stand_still();
        }
        still
    }

    fn advance(&mut self, now: Micros, input: Input, pressed: Buttons) {
        self.timeline.push(input, pressed);
        let threat = self.seen.threat;
        self.predict(|predictor, scene| predictor.step(scene, threat));
        self.happenings.concealer.fly(self.timeline.latest, &self.content.levels[self.level].map);
        let Some(hero) = self
            .confirmed
            .map(|confirmed| confirmed.own.hero)
            .filter(|hero| hero.alive && self.settings.conceal)
        else {
            return;
        };
        let Some((_, body)) = self.predict(|predictor, scene| predictor.drawn(now, scene)) else { return };
        let shooter = (self.seat, hero.life, shoulder(body.pos, body.crouched));
        if let Some(cue) = self.happenings.concealer.step(&self.timeline, shooter, &self.content) {
            self.happenings.cue(cue);
        }
    }

    /// Whether a snapshot is of this attempt, and can be applied.
    pub(super) fn can_apply(&self, header: &Header, deltas: &[Delta]) -> bool {
        self.summary.is_none()
            && header.attempt == self.attempt % LABEL_WRAP
            && self.replica.can_apply(header.tick, deltas)
    }

    pub(super) fn apply(&mut self, now: Micros, header: &Header, deltas: &[Delta]) {
        self.replica.apply(header.tick, deltas);
        // A frame would do this too, but a hidden window draws none.
        self.replica.forget_gone(header.tick.saturating_sub(LENGTH / 4));
        if let Some((tick, early)) = header.earliness.filter(|&(tick, _)| self.timeline.holds(tick))
            && let Some((sent, _)) = self.timeline[tick].sent
        {
            self.timing.report(tick, sent, early, self.settings.update_hz);
        }
        let rows = [STATUS, OWN, OWN + 1, OWN + 2, OWN + 3].map(|id| self.replica.latest(id));
        let (Some(applied), [Some(status), Some(a), Some(b), Some(c), Some(d)]) = (header.applied, rows)
        else {
            return;
        };
        let confirmed = Confirmed {
            tick: header.tick,
            applied,
            own: Own::from_rows([a, b, c, d], self.content.weapons.len()),
        };
        self.status = Status::from_row(status);
        // The first is sent ahead of its time, on the clean link.
        if header.tick > 0 {
            self.playout.observe(now, header.tick, self.settings.update_hz);
        }
        let before = self.confirmed.replace(confirmed);
        if !confirmed.own.hero.alive
            || before.is_some_and(|before| before.own.hero.life != confirmed.own.hero.life)
        {
            self.hands.forget_movements();
            self.acting.forget();
        }
        let fixup = self.predict(|predictor, scene| predictor.confirm(now, scene));
        self.note_fixup(now, fixup.flatten());
        if self.settings.conceal {
            self.happenings.concealer.confirm(&confirmed, &self.timeline, &self.content);
        }
    }

    pub(super) fn take_events(&mut self, now: Micros, batch: &[u8]) -> Result<(), Malformed> {
        let (seat, mut hurt) = (self.seat, None);
        let (happenings, acting) = (&mut self.happenings, &mut self.acting);
        self.events.read(&mut Reader::new(batch), &self.content, |tick, event| {
            match event {
                Event::Hurt { seat: whose, at } if whose == seat => hurt = hurt.or(Some(at)),
                Event::Acted { seat: whose, accepted, .. } if whose == seat => acting.judged(accepted),
                _ => {}
            }
            happenings.push(tick, event);
        })?;
        let fixup = hurt.and_then(|at| self.predict(|predictor, scene| predictor.hurt(at, scene)));
        self.note_fixup(now, fixup.flatten());
        Ok(())
    }

    fn note_fixup(&mut self, now: Micros, fixup: Option<Fixup>) {
        let Some(fixup) = fixup else { return };
        self.fixups += 1;
        self.log.fixup(self.clock.elapsed(now), fixup);
        if self.playground {
            self.happenings.cue(Cue::Fixup(fixup));
        }
    }
}
