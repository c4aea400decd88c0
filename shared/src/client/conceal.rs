//! Latency concealment: the client works out when its weapon will fire, and shows the flash, sound and tracer at
//! once. The server's word of the same shot is then kept quiet. Hits are only ever the server's.

use std::collections::VecDeque;

use super::context::Context;
use super::prediction::Confirmed;
use super::timeline::Timeline;
use super::view::{Cue, ShotView};
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::Vec2;
use crate::physics::map::{Map, wall_entry};
use crate::sim::Seat;
use crate::sim::arms::Arms;
use crate::sim::flight::{Flight, Missile};
use crate::sim::mode::Mode;
use crate::time::{Tick, moment_of};

/// The server's shot is the one already shown if their ticks are this close. A late input moves a shot by a few.
const SAME_SHOT: Tick = 30;
/// Tracers' ids start here, clear of the server's numbers.
const FIRST_ID: u32 = 1 << 31;

#[derive(Clone, Debug, Default)]
pub(super) struct Concealer {
    arms: Arms,
    /// The ticks of shots that were shown, and that the server has not yet told of.
    unconfirmed: VecDeque<Tick>,
    tracers: Vec<Flight>,
}

/// What the server's weapons will get of a command.
fn at_trigger(command: Command, Context { settings, content, .. }: Context) -> Command {
    let counts_shots = settings.range.target_shots > 0 && Mode::of(settings, content).rules().targets;
    if counts_shots { command.single_shot() } else { command }
}

impl Concealer {
    /// Restarts from the server's weapons, and replays the inputs since.
    pub(super) fn confirm(&mut self, confirmed: &Confirmed, timeline: &Timeline, context: Context) {
        self.arms = confirmed.own.arms;
        for tick in (confirmed.tick + 1..=timeline.latest).filter(|&tick| timeline.holds(tick)) {
            self.arms.step(
                &at_trigger(timeline.command(tick, confirmed.own.hero.life), context),
                &context.content.weapons,
            );
        }
        // Events can trail snapshots by many repeats on a lossy link.
        while self.unconfirmed.pop_front_if(|tick| *tick + 20 * SAME_SHOT < confirmed.tick).is_some() {}
    }

    /// Runs the timeline's newest tick for a living hero, and returns the cue of the shot if it fires.
    pub(super) fn step(
        &mut self,
        timeline: &Timeline,
        life: u32,
        shoulder: Vec2,
        context: Context,
    ) -> Option<Cue> {
        let Context { content, settings, seat, .. } = context;
        let tick = timeline.latest;
        let command = at_trigger(timeline.command(tick, life), context);
        self.arms.step(&command, &content.weapons)?;
        self.unconfirmed.push_back(tick);
        let weapon = self.arms.weapon;
        let scoped = command.held.has(Buttons::SCOPE) && content.weapons[usize::from(weapon)].scope;
        if settings.hitscan || scoped {
            return Some(Cue::Sniped { by: seat, weapon, at: command.aim });
        }
        let missile = Missile::Weapon(weapon);
        let angle = (command.aim - shoulder).angle();
        self.tracers.push(Flight::new(missile, shoulder, angle, tick, content));
        Some(Cue::Fired { by: Some(seat), missile, at: shoulder })
    }

    /// Ends the tracers that have met a wall, or flown their full range, by `tick`.
    pub(super) fn fly(&mut self, tick: Tick, map: &Map) {
        self.tracers.retain(|tracer| {
            let (from, to) = tracer.segment(tick - tracer.born);
            tick - tracer.born < tracer.lifetime && wall_entry(map, from, to).is_none()
        });
    }

    /// If the server's shot of this tick has been shown already, the tick at which it was.
    pub(super) fn shown_already(&mut self, tick: Tick) -> Option<Tick> {
        let index = self.unconfirmed.iter().position(|shown| shown.abs_diff(tick) <= SAME_SHOT)?;
        self.unconfirmed.remove(index)
    }

    /// Ends the tracer of a shot that the server has ended.
    pub(super) fn end_tracer(&mut self, shown: Tick) {
        self.tracers.retain(|tracer| tracer.born != shown);
    }

    pub(super) fn tracers(&self, tick: Tick, seat: Seat) -> impl Iterator<Item = ShotView> {
        self.tracers.iter().map(move |&flight| {
            let age = moment_of(tick - flight.born);
            ShotView { id: FIRST_ID + flight.born, by: Some(seat), flight, age, pos: flight.at(age) }
        })
    }
}
