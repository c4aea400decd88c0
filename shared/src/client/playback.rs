//! Turns a stored round into views, at any tick and for any seat. It never runs the simulation, so it outlives
//! changes to the rules. The stream stays packed: only a bookmark for every few seconds is kept.

use std::sync::Arc;

use super::camera::Camera;
use super::event_playout::EventPlayout;
use super::view::{Phase, View};
use crate::content::Content;
use crate::physics::command::Buttons;
use crate::physics::geometry::Vec2;
use crate::physics::movement::{Body, shoulder};
use crate::protocol::Malformed;
use crate::protocol::draw_log::{DrawLog, Fixup, Frame, Item};
use crate::protocol::replay::{Cursor, Replay};
use crate::protocol::rows::{ENTITIES, HeroState, RowId};
use crate::settings::{Netcode, Settings, Sight};
use crate::sim::arms::{Arms, UNLIMITED};
use crate::sim::event::Event;
use crate::sim::mode::{Mode, runner_seat};
use crate::sim::{EntityId, MAX_SEATS, Seat};
use crate::time::{MOMENTS, Micros, TICK_HZ, Tick, moment_of, tick_at, tick_time, ticks_in_ms};

const BOOKMARK_EVERY: Tick = 4 * TICK_HZ;
/// A move of more ticks than this is a jump: its cues are dropped, and the camera starts afresh.
pub const LONGEST_STEP: Tick = TICK_HZ / 2;
/// A drawn hero's pace is taken over this many ticks, since frames and ticks do not keep step.
const PACE_TICKS: Tick = 3;

/// Whose picture of the round to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vantage {
    /// The hero where its player saw it, and all else at the moment that their screen showed.
    Player,
    /// Everything where the server had it.
    Server,
}

/// The followed hero at one tick, twice over.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparison {
    /// As the server had it.
    pub server: HeroState,
    /// As its player saw it, and by how many ticks the rest of their picture was behind the server.
    /// `None` in a clip, without a draw log, or before its first frame.
    pub seen: Option<(HeroState, i32)>,
}

/// A place in the stream, with the projectiles in flight there.
#[derive(Clone, Debug)]
struct Playhead {
    cursor: Cursor,
    events: EventPlayout,
}

impl Playhead {
    fn advance(&mut self, replay: &Replay, content: &Content) -> Result<bool, Malformed> {
        let moved = self.cursor.advance(replay, content)?;
        let still = &self.cursor.still;
        if moved {
            for &event in &still.events {
                self.events.push(still.tick, event);
            }
        }
        self.events.release(moment_of(still.tick));
        Ok(moved)
    }

    fn hero(&self, seat: Seat, content: &Content) -> HeroState {
        let row = self.cursor.still.rows.iter().find(|(id, _)| *id == ENTITIES + seat as RowId);
        row.map_or_else(HeroState::default, |(_, row)| HeroState::from_row(row, content.weapons.len()))
    }
}

/// The places in the stream that one view is made from. Only the cues of `shown` are taken; the others' stop at
/// their bound.
#[derive(Debug)]
struct Playheads {
    /// At the server's present.
    server: Playhead,
    /// At the moment on show.
    shown: Playhead,
    /// At the input that the player was then making.
    input: Playhead,
}

/// A stream that is known to be whole.
#[derive(Debug)]
struct Recording {
    replay: Replay,
    content: Arc<Content>,
    bookmarks: Vec<Playhead>,
}

impl Recording {
    /// Moves a playhead to a tick of play.
    fn seek(&self, playhead: &mut Playhead, tick: Tick) {
        let tick = tick.clamp(1, self.replay.ticks);
        let jump = !(playhead.cursor.played..=playhead.cursor.played + LONGEST_STEP).contains(&tick);
        if jump {
            playhead.clone_from(&self.bookmarks[((tick - 1) / BOOKMARK_EVERY) as usize]);
        }
        while playhead.cursor.played < tick && playhead.advance(&self.replay, &self.content) == Ok(true) {}
        if jump {
            playhead.events.take_cues(&mut Vec::new());
        }
    }

    /// The tick of play for one that counts from the countdown; 0 if play had not begun.
    fn of_play(&self, tick: Tick) -> Tick {
        (tick + 1).saturating_sub(self.replay.start)
    }
}

/// One stored round. Its ticks are those of play, counted from 1.
#[derive(Debug)]
pub struct Playback {
    recording: Recording,
    settings: Vec<Settings>,
    level: usize,
    deaths: Vec<(Tick, Seat)>,
    seat: Seat,
    /// The last frame that the followed seat drew in each tick in which it drew any.
    frames: Vec<(Tick, Frame)>,
    fixups: Vec<(Tick, Fixup)>,
    /// Where a technique had it draw the others, by the time of the frame.
    placements: Vec<(Micros, EntityId, Vec2)>,
    playheads: Playheads,
    camera: Camera,
    /// Runs forward for the camera, whichever way the ticks go.
    camera_time: Micros,
}

impl Playback {
    /// Reads a stored replay to its end, so that no damage is met later. It follows seat 0, with no draw log.
    pub fn new(bytes: &[u8], content: Arc<Content>) -> Result<Self, String> {
        let damaged = |_| "the replay is damaged, or from a newer release".to_string();
        let replay = Replay::read(bytes).map_err(damaged)?;
        let settings = replay.origin.settings()?;
        let level = content.level_named(&settings[0].level)?;
        let mut playhead = Playhead { cursor: Cursor::new(&replay), events: EventPlayout::new(MAX_SEATS) };
        let mut bookmarks = Vec::new();
        let mut deaths = Vec::new();
        let mut cues = Vec::new();
        while playhead.advance(&replay, &content).map_err(damaged)? {
            let played = playhead.cursor.played;
            playhead.events.take_cues(&mut cues);
            for event in &playhead.cursor.still.events {
                if let Event::Died { seat, .. } = *event {
                    deaths.push((played, seat));
                }
            }
            if (played - 1).is_multiple_of(BOOKMARK_EVERY) {
                bookmarks.push(playhead.clone());
            }
        }
        let first = bookmarks.first().ok_or(Malformed).map_err(damaged)?;
        Ok(Self {
            playheads: Playheads { server: first.clone(), shown: first.clone(), input: first.clone() },
            recording: Recording { replay, content, bookmarks },
            settings,
            level,
            deaths,
            seat: 0,
            frames: Vec::new(),
            fixups: Vec::new(),
            placements: Vec::new(),
            camera: Camera::default(),
            camera_time: 0,
        })
    }

    /// Follows a seat. If its draw log is missing or malformed, only the server's picture can be shown.
    pub fn follow(&mut self, seat: Seat, draw_log: Option<&[u8]>) -> Result<(), Malformed> {
        self.seat = seat.min(self.settings.len() - 1);
        self.camera = Camera::default();
        self.frames = Vec::new();
        self.fixups = Vec::new();
        self.placements = Vec::new();
        // A watcher's log says nothing of where the runner was drawn.
        let Some(draw_log) = draw_log.filter(|_| !self.is_clip()) else { return Ok(()) };
        let mut frames = Vec::new();
        let mut fixups = Vec::new();
        let mut placements = Vec::new();
        DrawLog::read(draw_log, |item| match item {
            Item::Frame(frame) => {
                // A game that has stalled is behind the clock.
                let is_relayed = self.settings[self.seat].netcode.is_relayed();
                let tick = self.recording.of_play(if is_relayed {
                    (frame.shown / MOMENTS) as Tick
                } else {
                    tick_at(frame.time)
                });
                while frames.pop_if(|(last, _)| *last >= tick).is_some() {}
                frames.push((tick, frame));
            }
            Item::Fixup(time, fixup) => {
                fixups.push((self.recording.of_play(tick_at(time)).clamp(1, self.ticks()), fixup));
            }
            Item::Placement(id, pos) => {
                placements.extend(frames.last().map(|(_, frame)| (frame.time, id, pos)))
            }
            Item::Sighting(..) | Item::Response(_) => {}
        })?;
        self.frames = frames;
        self.fixups = fixups;
        self.placements = placements;
        Ok(())
    }

    /// How many ticks were played; at least 1.
    pub fn ticks(&self) -> Tick {
        self.recording.replay.ticks
    }

    /// Every hero's deaths, in order.
    pub fn deaths(&self) -> &[(Tick, Seat)] {
        &self.deaths
    }

    /// The followed seat's fix-ups. Those after the last tick count as at it.
    pub fn fixups(&self) -> &[(Tick, Fixup)] {
        &self.fixups
    }

    /// Whether the players watched a stored track being run.
    pub fn is_clip(&self) -> bool {
        self.settings[0].watched_track().is_some()
    }

    /// The hero that is followed: the seat's own or, in a clip, the runner.
    pub fn followed(&self) -> Seat {
        if self.is_clip() { runner_seat(self.settings.len()) } else { self.seat }
    }

    fn frame_at(&self, tick: Tick) -> Option<Frame> {
        let drawn = self.frames.partition_point(|&(drawn_at, _)| drawn_at <= tick);
        let (_, frame) = self.frames[drawn.checked_sub(1)?];
        Some(frame)
    }

    /// The hero in a frame. The log has its place and stance; the rest is as the player had been told.
    fn as_drawn(&self, tick: Tick, frame: Frame, told: HeroState) -> HeroState {
        let before =
            self.frame_at(tick.saturating_sub(PACE_TICKS)).filter(|before| before.life == frame.life);
        let map = &self.recording.content.levels[self.level].map;
        HeroState {
            pos: frame.pos,
            vel: before.map_or(Vec2::ZERO, |before| (frame.pos - before.pos) / PACE_TICKS as i32),
            grounded: Body::standing(frame.pos).clearance(map, 1) == 0,
            crouched: frame.crouched,
            alive: frame.life.is_some(),
            life: frame.life.unwrap_or(told.life),
            ..told
        }
    }

    /// Fills `view` for a tick. Its ghost is the hero from the other vantage. Ammunition is not stored, so the
    /// hero is shown with no loadout.
    pub fn view(&mut self, tick: Tick, vantage: Vantage, view: &mut View) -> Comparison {
        let tick = tick.clamp(1, self.ticks());
        let hero = self.followed();
        let frame = self.frame_at(tick);
        let moved = self.playheads.server.cursor.played.abs_diff(tick);
        let recording = &self.recording;
        let settings = &self.settings[self.seat];
        let drawn_tick = frame.map(|frame| recording.of_play((frame.shown / MOMENTS) as Tick));
        let shown = drawn_tick.filter(|_| vantage == Vantage::Player);
        // What the player does now reaches the server one trip up later. A stream shows them none of it until then.
        let up = ticks_in_ms(settings.latency_ms * settings.up_share_pct / 100);
        let input = match (shown, settings.netcode) {
            (Some(_), Netcode::Server) => tick + up,
            (Some(shown), Netcode::Stream) if !settings.speculate => shown,
            _ => tick,
        };
        recording.seek(&mut self.playheads.server, tick);
        recording.seek(&mut self.playheads.shown, shown.unwrap_or(tick));
        recording.seek(&mut self.playheads.input, input);
        self.playheads.shown.events.take_cues(&mut view.cues);
        let content = &*recording.content;
        let server = self.playheads.server.hero(hero, content);
        let told = self.playheads.shown.hero(hero, content);
        let seen = frame.map(|frame| self.as_drawn(tick, frame, told));
        let ticks_behind = drawn_tick.map(|drawn| tick as i32 - drawn as i32);
        let comparison = Comparison { server, seen: seen.zip(ticks_behind) };
        (view.me, view.ghost) = match seen {
            Some(seen) if vantage == Vantage::Player => (seen, Some(server)),
            _ => (server, seen),
        };
        self.show_world(tick, view);
        if let Some(frame) = frame.filter(|_| vantage == Vantage::Player) {
            self.place_others(frame, view);
        }
        self.show_aim(view);
        if moved > LONGEST_STEP {
            self.camera = Camera::default();
        }
        self.camera_time += tick_time(moved);
        let level = &self.recording.content.levels[self.level];
        let sight = if vantage == Vantage::Player { self.settings[self.seat].sight } else { Sight::All };
        view.limit_to_sight(Mode::new(&level.goal, self.is_clip()).rules(), sight, &level.map);
        view.camera = self.camera.follow(self.camera_time, &view.me, view.boss.as_ref(), level);
        comparison
    }

    fn show_world(&self, tick: Tick, view: &mut View) {
        let hero = self.followed();
        let settings = &self.settings[self.seat];
        let playhead = &self.playheads.shown;
        let Cursor { still, played, .. } = &playhead.cursor;
        view.populate(still.rows.iter().copied(), &self.recording.content);
        view.heroes.retain(|(seat, _)| *seat != hero);
        view.shots.clear();
        playhead.events.add_shots(moment_of(still.tick), None, &mut view.shots);
        let deaths = self.deaths.iter().filter(|(when, seat)| when <= played && *seat == hero).count();
        view.lives = (settings.lives > 0).then(|| settings.lives.saturating_sub(deaths as u32));
        view.level = self.level;
        view.seat = hero;
        view.phase = Phase::Playing;
        view.progress = still.progress;
        view.time_left = (settings.duration_s * TICK_HZ).saturating_sub(tick);
    }

    fn place_others(&self, frame: Frame, view: &mut View) {
        let first = self.placements.partition_point(|&(time, ..)| time < frame.time);
        for &(_, id, pos) in self.placements[first..].iter().take_while(|&&(time, ..)| time == frame.time) {
            if let Some((_, hero)) = view.heroes.iter_mut().find(|(seat, _)| *seat as EntityId == id) {
                hero.pos = pos;
            } else if let Some((_, enemy)) = view.enemies.iter_mut().find(|(enemy, _)| *enemy == id) {
                enemy.pos = pos;
            }
        }
        view.find_boss();
    }

    fn show_aim(&self, view: &mut View) {
        let me = &mut view.me;
        let command = self.playheads.input.cursor.still.commands.get(self.followed());
        view.arms = Arms { weapon: me.weapon, ..Arms::default() };
        view.arms.reserves.fill(UNLIMITED);
        view.aim = shoulder(me.pos, me.crouched);
        view.scoped = false;
        if let Some(command) = command.filter(|command| command.present) {
            me.aim = (command.aim - view.aim).angle();
            view.aim = command.aim;
            let has_scope = self.recording.content.weapons[usize::from(me.weapon)].scope;
            view.scoped = has_scope && me.alive && command.held.has(Buttons::SCOPE);
        }
    }
}
