//! What a client logs of a round, for the server to measure from.

use super::input_sampler::Reading;
use super::netcode::Hitches;
use super::placement::{Effect, Moved};
use super::view::View;
use crate::physics::geometry::Vec2;
use crate::physics::movement::hit_box;
use crate::protocol::draw_log::{DrawLog, Fixup, Frame, Item};
use crate::protocol::log_note::{LEAST_OUTAGE, Note, Placed};
use crate::protocol::rows::HeroState;
use crate::settings::{Prediction, Settings};
use crate::sim::EntityId;
use crate::technique::{Hook, Run};
use crate::time::{MOMENTS, MS, Micros, Moment, Tick};

/// Others' drawn positions are logged this often.
const SIGHTING_EVERY: Micros = 100 * MS;

/// Its times are the round's.
#[derive(Default)]
pub(super) struct RoundLog {
    log: DrawLog,
    /// When the next frame should be drawn.
    frame_due: Micros,
    last_turn: Option<Micros>,
    next_sighting: Micros,
    lead: i32,
    sees_rival: bool,
    is_guessing: bool,
    /// Under a technique that works on frames.
    placed: Option<Placed>,
    /// Whether a frame of play has been drawn, and whether it is known when that was shown.
    has_frames: bool,
    is_dated: bool,
    /// Flips in each frame that is logged as a response.
    pub patch: bool,
}

impl RoundLog {
    pub(super) fn new(settings: &Settings, technique: Option<&Run>) -> Self {
        let placed =
            technique.filter(|run| Hook::OF_FRAMES.iter().any(|&hook| run.has(hook))).map(|run| Placed {
                own_hero: run.has(Hook::OwnHero),
                others: run.has(Hook::Other),
                predicts: settings.prediction != Prediction::Off || settings.netcode.is_relayed(),
                frames: 0,
            });
        Self { log: DrawLog::new(settings.duration_s), next_sighting: Micros::MIN, placed, ..Self::default() }
    }

    /// Learns when the latest frame reached the screen.
    pub(super) fn note_shown(&mut self, unix_us: i64) {
        if self.has_frames && !std::mem::replace(&mut self.is_dated, true) {
            self.log.note(Note::PlayShown(unix_us));
        }
    }

    pub(super) fn note(&mut self, note: Note) {
        self.log.note(note);
    }

    /// The same, unless play has yet to begin.
    pub(super) fn note_in_play(&mut self, note: Note) {
        if self.has_frames {
            self.log.note(note);
        }
    }

    pub(super) fn note_guessing(&mut self) {
        if !std::mem::replace(&mut self.is_guessing, true) {
            self.log.note(Note::Guessing);
        }
    }

    pub(super) fn fixup(&mut self, time: Micros, fixup: Fixup) {
        self.log.push(Item::Fixup(time, fixup));
    }

    /// Notes that the player had their turn, in play or before it, and that the plan lets this frame last so long. Returns the time
    /// since their last turn.
    pub(super) fn pace(&mut self, time: Micros, lasts: Micros) -> Micros {
        if time - self.frame_due > LEAST_OUTAGE {
            self.log.note(Note::Stall(self.frame_due, time));
        }
        self.frame_due = time + lasts;
        time - self.last_turn.replace(time).unwrap_or(time)
    }

    /// Logs a frame of play that showed the world at `shown`, and the own hero after the input for `reflected`.
    pub(super) fn frame(
        &mut self,
        time: Micros,
        shown: Moment,
        reflected: Tick,
        effect: &Effect,
        view: &View,
    ) {
        self.has_frames = true;
        let me = &view.me;
        let lead = reflected as i32 - shown / MOMENTS;
        if lead != self.lead {
            self.lead = lead;
            self.log.note(Note::Lead(lead));
        }
        let is_seen =
            |(_, rival): &(_, HeroState)| rival.alive && view.shows(hit_box(rival.pos, rival.crouched));
        let sees_rival = view.line_of_sight && me.alive && view.heroes.iter().any(is_seen);
        if std::mem::replace(&mut self.sees_rival, sees_rival) != sees_rival {
            self.log.note(Note::Sight(sees_rival));
        }
        let life = me.alive.then_some(me.life);
        self.log.push(Item::Frame(Frame { time, shown, pos: me.pos, crouched: me.crouched, life }));
        if let Some(placed) = &mut self.placed {
            placed.frames += u32::from(effect.has_moved);
            if placed.others {
                let heroes = view.heroes.iter().map(|(seat, hero)| (*seat as EntityId, hero.pos));
                for (id, pos) in heroes.chain(view.enemies.iter().map(|(id, enemy)| (*id, enemy.pos))) {
                    self.log.push(Item::Placement(id, pos));
                }
            }
        }
        if time >= self.next_sighting {
            self.next_sighting = time + SIGHTING_EVERY;
            self.sightings(view, &effect.moved);
        }
    }

    /// What a technique has `moved` out of sight counts too, or its worst errors would drop out of the mean.
    fn sightings(&mut self, view: &View, moved: &[Moved]) {
        let is_unmoved = |id: EntityId| moved.iter().all(|it| it.id != id);
        for (seat, hero) in &view.heroes {
            if hero.alive && view.shows(hit_box(hero.pos, hero.crouched)) && is_unmoved(*seat as EntityId) {
                self.sighting(*seat as EntityId, hero.pos, Some(hero.life));
            }
        }
        for (id, enemy) in view.enemies.iter().filter(|(id, enemy)| enemy.part.is_none() && is_unmoved(*id)) {
            self.sighting(*id, enemy.pos, None);
        }
        for it in moved {
            self.sighting(it.id, it.pos, it.life);
        }
    }

    fn sighting(&mut self, id: EntityId, pos: Vec2, life: Option<u32>) {
        if let Some(life) = life {
            self.log.note(Note::Life(life));
        }
        self.log.push(Item::Sighting(id, pos));
    }

    /// Logs that the frame drawn at `now`, by the client's own clock, is the first to reflect these movements.
    pub(super) fn responses(&mut self, now: Micros, movements: impl Iterator<Item = Reading>) {
        let mut responded = false;
        for movement in movements {
            self.log.note(Note::Unread(movement.unread));
            self.log.push(Item::Response(now - movement.at));
            responded = true;
        }
        if responded {
            self.patch = !self.patch;
        }
    }

    /// Ends the log, and hands it over.
    pub(super) fn finish(&mut self, time: Micros, hitches: Hitches) -> Vec<u8> {
        self.pace(time, 0);
        if hitches.rollbacks.is_some() {
            self.note_guessing();
        }
        for note in
            hitches.stalled.map(Note::Waited).into_iter().chain(hitches.frames_missed.map(Note::Missed))
        {
            self.log.note(note);
        }
        if let Some(placed) = self.placed {
            self.log.note(Note::Placed(placed));
        }
        std::mem::take(&mut self.log).finish()
    }
}
