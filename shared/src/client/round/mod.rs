//! The client's side of one round. It passes controls, snapshots and events to its parts, and asks them for a view.

mod relayed;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::clock::{ClockSample, RoundClock};
use super::context::Setup;
use super::frame_times::FrameTimes;
use super::input_sampler::InputSampler;
use super::input_sender::InputSender;
use super::netcode::{Frame, Hitches, Netcode};
use super::own_hero::OwnHero;
use super::placement::{FrameFacts, Placement};
use super::prediction::Confirmed;
use super::remote_world::RemoteWorld;
use super::round_log::RoundLog;
use super::timeline::LENGTH;
use super::timing::Timing;
use super::view::{Controls, Cue, Phase, View};
use super::viewport::Viewport;
use crate::content::Content;
use crate::net::connection::Connection;
use crate::physics::command::Buttons;
use crate::protocol::Malformed;
use crate::protocol::bits::Reader;
use crate::protocol::body::Upward;
use crate::protocol::draw_log::Fixup;
use crate::protocol::events::EventCoder;
use crate::protocol::input::{Input, Inputs, LABEL_WRAP};
use crate::protocol::log_note::Note;
use crate::protocol::message::{AttemptId, Interval, LONGEST_FREEZE_MS, RoundStart, Summary};
use crate::protocol::rows::{OWN, Own, STATUS, Status};
use crate::protocol::snapshot::{Delta, Header};
use crate::settings::{self, Settings};
use crate::sim::event::Event;
use crate::sim::{MAX_SEATS, Outcome, Seat};
use crate::technique::{Hook, Run};
use crate::time::{
    MOMENTS, MS, Micros, TICK_HZ, Tick, moment_at, moment_of, tick_at, tick_time, ticks_in_ms,
};

/// One attempt at a round.
pub struct Round {
    /// Which attempt of the session it is.
    pub attempt: AttemptId,
    /// The player's seat.
    pub seat: Seat,
    /// The seat's settings. They give the condition away, so a study's window never reads them.
    pub settings: Settings,
    /// Whether the player may change the settings.
    pub playground: bool,
    /// How it went, once it is over.
    pub summary: Option<Summary>,
    /// The recent round trip.
    pub round_trip: Micros,
    /// Corrections of the hero so far.
    pub fixups: u32,
    setup: Setup,
    netcode: Netcode,
    clock: RoundClock,
    status: Status,
    input: InputSampler,
    sender: InputSender,
    hero: OwnHero,
    world: RemoteWorld,
    event_coder: EventCoder,
    viewport: Viewport,
    log: RoundLog,
    frame_times: FrameTimes,
    /// How long the next frame is to be held.
    freeze: Micros,
    interval: Option<Interval>,
    /// The client's side of its technique, if that has one, and whether the server has been told of its failure.
    technique: Option<Box<Run>>,
    has_told_fault: bool,
}

impl Round {
    /// `clock` was measured on the clean link.
    pub(super) fn new(
        now: Micros,
        start: &RoundStart,
        content: Arc<Content>,
        frame_traces: &BTreeMap<String, Vec<Micros>>,
        clock: ClockSample,
    ) -> Result<Self, String> {
        let settings = Settings::from_pairs(&start.settings)?;
        if start.seat >= MAX_SEATS || !(0..1 << 50).contains(&start.epoch) {
            return Err("the round's seat or time is impossible".into());
        }
        let netcode = match &start.relay {
            Some(relay) => relayed::begin(relay, start.seat, &settings, content.clone())?,
            None if settings.netcode == settings::Netcode::Stream => Netcode::Stream(Box::default()),
            None => Netcode::Server,
        };
        let hooks = [Hook::OwnHero, Hook::Other, Hook::Aim, Hook::Correct];
        let technique = Run::begin(&content, &settings, &hooks)?.map(Box::new);
        let setup = Setup::new(content, &settings, start.seat)?;
        let frame_trace = frame_traces.get(&settings.frame_trace).map(Vec::as_slice);
        let ClockSample { round_trip, offset } = clock;
        let just_in_time = start.epoch - offset - round_trip / 2;
        let mut round = Self {
            attempt: start.attempt,
            seat: start.seat,
            playground: start.playground,
            summary: None,
            round_trip,
            fixups: 0,
            clock: RoundClock::new(start.epoch, offset),
            status: Status::default(),
            input: InputSampler::new(setup.rules),
            sender: InputSender::new(Timing::new(just_in_time, round_trip, &settings)),
            hero: OwnHero::default(),
            world: RemoteWorld::new(start.seat, start.runner),
            event_coder: EventCoder::default(),
            viewport: Viewport::default(),
            log: RoundLog::new(&settings, technique.as_deref()),
            technique,
            has_told_fault: false,
            freeze: 0,
            interval: start.interval,
            frame_times: FrameTimes::new(frame_trace, start.epoch as u64 + start.seat as u64),
            netcode,
            setup,
            settings,
        };
        round.take_own_hero(now);
        Ok(round)
    }

    /// What its netcode has cost by `now`.
    pub fn hitches(&self, now: Micros) -> Hitches {
        match &self.netcode {
            Netcode::Server => Hitches::default(),
            Netcode::Stream(stream) => Hitches { frames_missed: Some(stream.missed), ..Hitches::default() },
            Netcode::Relay(relay) => Hitches {
                stalled: Some(relay.stalled(self.clock.elapsed(now))),
                rollbacks: (self.settings.netcode == settings::Netcode::Rollback).then_some(relay.rollbacks),
                frames_missed: None,
            },
        }
    }

    pub(super) fn retune(&mut self, settings: Settings) {
        if !settings.same_link(&self.settings) || settings.input_buffer_ms != self.settings.input_buffer_ms {
            self.sender.timing.forget();
        }
        if let Some(run) = &mut self.technique {
            run.retune(&settings);
        }
        self.settings = settings;
    }

    /// Why its technique has stopped, once.
    pub(super) fn take_technique_fault(&mut self) -> Option<String> {
        let fault = self.technique.as_ref()?.fault().filter(|_| !self.has_told_fault)?;
        self.has_told_fault = true;
        Some(fault.to_string())
    }

    pub(super) fn note_shown(&mut self, unix_us: i64) {
        self.log.note_shown(unix_us);
    }

    pub(super) fn note_in_play(&mut self, note: Note) {
        self.log.note_in_play(note);
    }

    pub(super) fn freeze(&mut self, ms: u32) {
        self.freeze = self.freeze.max(Micros::from(ms.min(LONGEST_FREEZE_MS)) * MS);
    }

    /// How long an interval has been on screen, which is negative before its onset.
    fn since_onset(&self, now: Micros) -> Option<Micros> {
        self.interval.map(|interval| self.clock.elapsed(now) - Micros::from(interval.onset_us))
    }

    /// Ends its log, and hands it over.
    pub(super) fn finish_log(&mut self, now: Micros) -> Vec<u8> {
        self.log.finish(self.clock.elapsed(now), self.hitches(now))
    }

    /// Whether the input for `tick`, made `now`, falls within play.
    fn in_play(&self, now: Micros, tick: Tick) -> bool {
        let hidden = self.since_onset(now).is_some_and(|since| since < 0);
        self.summary.is_none() && !hidden && self.status.start.is_some_and(|start| tick >= start)
    }

    pub(super) fn control(&mut self, now: Micros, controls: Controls) {
        self.input.control(now, controls);
        self.sample_input(now);
    }

    fn sample_input(&mut self, now: Micros) {
        let own = self.hero.living().filter(|_| self.in_play(now, self.hero.timeline.latest + 1));
        self.input.catch_up(now - Micros::from(self.settings.local_delay_ms) * MS, own);
    }

    /// When the next input is due, if that is known.
    pub(super) fn due(&self, now: Micros) -> Micros {
        let Netcode::Relay(relay) = &self.netcode else {
            return self.sender.timing.send_time(self.hero.timeline.latest + 1);
        };
        let elapsed = self.clock.elapsed(now);
        relay.due(elapsed, &self.settings).map_or(Micros::MAX, |due| now + due - elapsed)
    }

    /// The body of a datagram for which no new input is due.
    pub(super) fn heartbeat(&mut self, now: Micros) -> Upward {
        let Some(relay) = self.netcode.relay() else { return Upward::Empty };
        Upward::Report(relay.report(self.clock.elapsed(now), self.attempt, self.sender.fps(now)))
    }

    /// Makes every input that is due, and returns the body of the datagram that `connection` sends next.
    pub(super) fn tick(&mut self, now: Micros, connection: &Connection) -> Upward {
        if self.netcode.relay().is_some() {
            self.play_relayed(now);
            return self.heartbeat(now);
        }
        self.clock.tick();
        let timeline = &mut self.hero.timeline;
        let newest = self.sender.timing.due_tick(now).max(timeline.latest + 1);
        timeline.latest = timeline.latest.max(newest.saturating_sub(LENGTH));
        while self.hero.timeline.latest + 1 < newest {
            // After a stall. The server has been repeating the last input meanwhile, so the prediction does too.
            self.advance(now, self.hero.timeline.newest().input, Buttons::NONE);
        }
        self.make_input(now, newest);
        let inputs = self.sender.pack(now, self.settings.update_hz, &mut self.hero.timeline, connection);
        Upward::Inputs(Inputs { attempt: self.attempt, ..inputs })
    }

    /// Makes the input for `tick`, which is the timeline's next.
    fn make_input(&mut self, now: Micros, tick: Tick) -> Input {
        self.sample_input(now);
        let stands_still = self.attempt_action(now, tick);
        let (buttons, pressed) = self.input.input(tick);
        let shown = ((self.world.playout.shown + MOMENTS / 2) / MOMENTS) as Tick;
        let input = Input {
            held: buttons.held.when(self.in_play(now, tick) && !stands_still),
            life: (self.hero.received().map_or(0, |own| own.hero.life) % LABEL_WRAP) as u8,
            aim: self.viewport.aim(self.input.pointer),
            look_back: tick.saturating_sub(shown) + ticks_in_ms(self.settings.local_delay_ms),
            ..buttons
        };
        self.advance(now, input, pressed);
        input
    }

    /// Attempts the action that was asked for, if any. Returns whether the hero stands still in `tick`.
    fn attempt_action(&mut self, now: Micros, tick: Tick) -> bool {
        if let Some(act) = self.input.act.take()
            && self.in_play(now, tick)
            && self.hero.attempt(now, act, self.setup.with(&self.settings))
        {
            self.input.send_act(act);
            self.world.events.cue(Cue::Acted(self.seat, act));
        }
        let stands_still = self.hero.actions.actor.pass();
        if stands_still {
            self.input.stand_still();
        }
        stands_still
    }

    fn advance(&mut self, now: Micros, input: Input, pressed: Buttons) {
        let context = self.setup.with(&self.settings);
        self.hero.step(input, pressed, self.viewport.threat, context);
        self.hero.conceal(now, &mut self.world.events, context);
    }

    /// Takes in what the connection has learnt from the datagram that it has just received.
    pub(super) fn note_arrival(&mut self, now: Micros, connection: &mut Connection) {
        if let Some(offset) = connection.take_clock_offset() {
            self.clock.observe(offset);
        }
        let Some((number, echoes)) = connection.just_received() else { return };
        self.log.note(Note::Arrival(number, self.clock.elapsed(now)));
        for echo in echoes {
            self.round_trip +=
                (echo.round_trip - self.round_trip) / Micros::from(self.settings.update_hz / 4 + 1);
        }
    }

    /// Turns a snapshot's deltas into whole rows. Returns whether it is of this attempt, and can be applied.
    pub(super) fn restore(&self, header: &Header, deltas: &mut [Delta]) -> bool {
        self.summary.is_none()
            && !matches!(self.netcode, Netcode::Relay(_))
            && header.attempt == self.attempt % LABEL_WRAP
            && self.world.replica.restore(header.tick, deltas)
    }

    pub(super) fn apply(&mut self, now: Micros, header: &Header, deltas: &[Delta]) {
        let replica = &mut self.world.replica;
        let timeline = &self.hero.timeline;
        replica.apply(header.tick, deltas);
        // A frame would do this too, but a hidden window draws none.
        replica.forget_gone(header.tick.saturating_sub(LENGTH / 4));
        if let Some((tick, early)) = header.earliness.filter(|&(tick, _)| timeline.holds(tick))
            && let Some((sent, _)) = timeline[tick].sent
        {
            self.sender.timing.report(tick, sent, early, self.settings.update_hz);
        }
        let rows = [STATUS, OWN, OWN + 1, OWN + 2, OWN + 3].map(|id| replica.latest(id));
        let (Some(applied), [Some(status), Some(a), Some(b), Some(c), Some(d)]) = (header.applied, rows)
        else {
            return;
        };
        let own = Own::from_rows([a, b, c, d], self.setup.with(&self.settings).content.weapons.len());
        self.status = Status::from_row(status);
        // The first is sent ahead of its time, on the clean link.
        if header.tick > 0 {
            self.world.playout.observe(now, header.tick, self.settings.update_hz);
        }
        let confirmed = Confirmed { tick: header.tick, applied, own };
        match &mut self.netcode {
            Netcode::Stream(stream) => stream.push(Frame { confirmed, status: self.status }),
            Netcode::Server | Netcode::Relay(_) => self.confirm(now, confirmed),
        }
    }

    fn confirm(&mut self, now: Micros, confirmed: Confirmed) {
        let context = self.setup.with(&self.settings);
        if self.hero.life_ends_in(&confirmed.own) {
            self.input.forget_movements();
            self.hero.actions.forget();
        }
        let fixup = self.hero.confirm(now, confirmed, self.technique.as_deref_mut(), context);
        if self.settings.conceal {
            self.world.events.concealer.confirm(&confirmed, &self.hero.timeline, context);
        }
        self.note_fixup(now, fixup);
    }

    pub(super) fn take_events(&mut self, now: Micros, batch: &[u8]) -> Result<(), Malformed> {
        let context = self.setup.with(&self.settings);
        let mut hurt = None;
        self.event_coder.read(&mut Reader::new(batch), context.content, |tick, event| {
            let due = match &mut self.netcode {
                Netcode::Stream(stream) => stream.hold(tick, event),
                Netcode::Server | Netcode::Relay(_) => Some((tick, event)),
            };
            let Some((tick, event)) = due else { return };
            match event {
                Event::Hurt { seat, at } if seat == self.seat => {
                    hurt = hurt.or(Some(at));
                    self.log.note(Note::Hurt(tick));
                }
                Event::Acted { seat, accepted, .. } if seat == self.seat => {
                    self.hero.actions.judged(accepted)
                }
                _ => {}
            }
            self.world.events.push(tick, event);
        })?;
        let fixup = hurt.and_then(|at| self.hero.hurt(at, self.technique.as_deref_mut(), context));
        self.note_fixup(now, fixup);
        Ok(())
    }

    /// In a stream, goes on to the frame that is due. Returns whether the one before stays on show instead.
    fn repeats_frame(&mut self, now: Micros) -> bool {
        let Netcode::Stream(stream) = &mut self.netcode else { return false };
        let frame = stream.advance(now, self.world.playout.arrivals, &self.settings);
        let Some(Frame { confirmed, status }) = frame else { return self.summary.is_none() };
        while let Some((tick, event)) = stream.next_event() {
            if matches!(event, Event::Hurt { seat, .. } if seat == self.seat) {
                self.log.note(Note::Hurt(tick));
            }
            self.world.events.push(tick, event);
        }
        if status.screen.ahead > 0 {
            self.log.note_guessing();
        }
        self.world.playout.shown = moment_of(confirmed.tick + status.screen.ahead);
        self.confirm(now, confirmed);
        false
    }

    fn note_fixup(&mut self, now: Micros, fixup: Option<Fixup>) {
        let Some(fixup) = fixup else { return };
        self.fixups += 1;
        // A game that has stalled is behind the clock, and events go by the game.
        let time = self.netcode.relay().map_or(self.clock.elapsed(now), |relay| tick_time(relay.played));
        self.log.fixup(time, fixup);
        if self.playground {
            self.world.events.cue(Cue::Fixup(fixup));
        }
    }

    /// Fills `view` for a frame drawn at `now`, and logs it. Returns false until the server has told of the hero.
    pub(super) fn view(&mut self, now: Micros, view: &mut View) -> bool {
        let elapsed = self.clock.elapsed(now);
        self.sender.count_frame();
        view.freeze = std::mem::take(&mut self.freeze);
        view.repeats = self.repeats_frame(now);
        self.show_status(now, view);
        self.show_interval(now, view);
        view.frame_time =
            if view.phase == Phase::Playing { self.frame_times.next(&self.settings) } else { None };
        let since_last = self.log.pace(elapsed, view.freeze + view.period().unwrap_or(0).max(tick_time(1)));
        self.sample_input(now);
        let context = self.setup.with(&self.settings);
        let Some(reflected) = self.hero.show(now, &self.input, context, view) else { return false };
        let (latest, is_over) = (self.hero.timeline.latest, self.summary.is_some());
        let mut screen = None;
        match &self.netcode {
            Netcode::Server => {
                self.world.playout.advance(
                    now,
                    self.world.replica.tick,
                    moment_at(elapsed),
                    context.settings,
                );
                // A technique may move anything into sight.
                let reach = self.viewport.reach(now, context, view).filter(|_| self.technique.is_none());
                self.world.show_entities(self.world.playout.shown, reach, context, view);
                self.world.show_events(latest, is_over, reach, context, view);
            }
            Netcode::Stream(stream) => {
                let Some(frame) = &stream.shown else { return false };
                screen = Some(frame.status.screen);
                view.progress = frame.status.progress;
                self.world.show_entities(moment_of(frame.confirmed.tick), None, context, view);
                self.world.show_events(latest, is_over, None, context, view);
            }
            Netcode::Relay(relay) => {
                relayed::show(relay, self.seat, is_over, view);
                self.world.events.take_cues(&mut view.cues);
            }
        }
        let mut placement = self.technique.as_deref_mut().map(|run| {
            let is_relayed = context.settings.netcode.is_relayed();
            let behind = elapsed - tick_time(self.world.playout.shown as Tick) / Micros::from(MOMENTS);
            let facts = FrameFacts {
                time: elapsed,
                since_last,
                round_trip: self.round_trip,
                age: if is_relayed { 0 } else { behind.max(0) },
                received: self.hero.received().map_or(view.me, |own| own.hero),
            };
            Placement::new(run, facts, context)
        });
        if let Some(placement) = &mut placement {
            placement.place_bodies(view);
        }
        self.viewport.frame(now, &self.input, screen, placement.as_mut(), context, view);
        let effect = placement.map(|placement| placement.finish(view)).unwrap_or_default();
        view.scoresheet = context.rules.actions.then(|| self.hero.actions.show(view, &context.level.map));
        if view.phase == Phase::Playing {
            self.log.frame(elapsed, self.world.playout.shown, reflected, &effect, view);
            self.log.responses(now, std::iter::from_fn(|| self.input.answered(reflected)));
        }
        view.patch = self.settings.response_patch.then_some(self.log.patch);
        true
    }

    /// The countdown and the timer follow the inputs' ticks, so that "go" is when controls begin to count.
    fn show_status(&self, now: Micros, view: &mut View) {
        let settings = &self.settings;
        let tick = self.hero.timeline.latest;
        view.level = self.setup.level;
        view.seat = self.seat;
        view.progress = self.status.progress;
        view.watching = !self.setup.rules.hero;
        view.reference = settings.reference;
        view.fps = settings.fps;
        view.audio_delay = Micros::from(settings.audio_delay_ms) * MS;
        view.hitscan = settings.hitscan;
        view.results = settings.show_results;
        let ping_ms = ((self.round_trip + MS / 2) / MS) as u32;
        view.ping_ms = settings.show_ping.then(|| ping_ms + settings.ping_offset_ms);
        let start = self.status.start.unwrap_or((settings.countdown_s * TICK_HZ).max(tick + 1));
        let stalled = self.hitches(now).stalled.map_or(0, tick_at);
        view.time_left = (settings.duration_s * TICK_HZ).saturating_sub(tick.saturating_sub(start) + stalled);
        view.phase = if self.summary.is_some() {
            Phase::Over
        } else if tick >= start {
            Phase::Playing
        } else {
            let planned_s = settings.countdown_s.saturating_sub(tick / TICK_HZ).max(1);
            Phase::Countdown((start - tick).div_ceil(TICK_HZ).min(planned_s))
        };
    }

    /// An interval goes by the clock instead, for the inputs' ticks would give its delay away.
    fn show_interval(&self, now: Micros, view: &mut View) {
        view.interval = self.interval;
        let Some(since) = self.since_onset(now) else { return };
        view.time_left = (self.settings.duration_s * TICK_HZ).saturating_sub(tick_at(since.max(0)));
        view.phase = match self.summary {
            Some(summary) if summary.outcome != Outcome::TimeUp => Phase::Over,
            _ if view.time_left == 0 => Phase::Over,
            _ if since < 0 => Phase::Countdown(1),
            _ => Phase::Playing,
        };
    }
}
