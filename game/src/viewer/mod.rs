//! The replay viewer: which round, seat and tick are on show, and the keys that change them.

mod labels;
mod panels;
mod timeline;

use std::sync::Arc;

use macroquad::input::KeyCode;
use snapback_shared::client::playback::{Comparison, LONGEST_STEP, Playback, Vantage};
use snapback_shared::client::view::View;
use snapback_shared::content::Content;
use snapback_shared::sim::Seat;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::input::{Input, Stroke};
use crate::paint::colour::DANGER;
use crate::paint::{Area, HEIGHT, WIDTH};
use crate::scene::Scene;
use crate::ui::{BODY, Frame};

/// The round is shrunk by this much, so that no control covers any of it.
const SHARE: f32 = 0.75;
const PICTURE: Area = Area::new(0.0, 22.0, WIDTH * SHARE, HEIGHT * SHARE);
const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const REAL_TIME: usize = 3;
const SEEK_S: f64 = 5.0;
/// A slow frame, such as one that loads a round, skips no more of the round than this.
const LONGEST_FRAME_S: f64 = 0.1;

/// Who sat in a seat, and under what settings.
pub struct SeatCard {
    /// The participant's id.
    pub participant: String,
    /// Whether that was a bot.
    pub bot: bool,
    /// The settings worth showing, and their values.
    pub condition: Vec<(String, String)>,
}

/// What is shown beside a round.
pub struct RoundCard {
    /// Which round it is, and how it ended.
    pub title: String,
    /// Every seat, in order; at least one.
    pub seats: Vec<SeatCard>,
}

/// Where the rounds are stored. Each is named by the place of its card, and read only when it is watched.
pub trait Archive {
    /// A round's replay.
    fn replay(&self, round: usize) -> Result<Vec<u8>, String>;
    /// A seat's draw log, if it was stored.
    fn draw_log(&self, round: usize, seat: Seat) -> Result<Option<Vec<u8>>, String>;
}

/// Plays one session's stored rounds.
pub struct Viewer {
    archive: Box<dyn Archive>,
    cards: Vec<RoundCard>,
    scene: Scene,
    round: usize,
    seat: Seat,
    playback: Result<Playback, String>,
    /// Why the seat's own picture cannot be shown, if it cannot.
    no_log: Option<&'static str>,
    vantage: Vantage,
    /// In ticks of play, from 1.
    position: f64,
    speed: usize,
    paused: bool,
    /// Whether the timeline is being dragged.
    dragging: bool,
    /// Whether Shift was down at any time since the last frame. It may come up in the frame of the key it goes with.
    shifted: bool,
    last_frame_s: Option<f64>,
    /// The tick last drawn.
    drawn: Tick,
    /// The scene's clock, which runs with the ticks but never back.
    scene_s: f64,
    view: View,
}

impl Viewer {
    /// Opens the round with the card `first`, or says why it cannot be watched.
    pub fn open(
        archive: Box<dyn Archive>,
        content: Arc<Content>,
        cards: Vec<RoundCard>,
        first: usize,
    ) -> Result<Self, String> {
        let mut viewer = Self {
            archive,
            cards,
            scene: Scene::new(content),
            round: first,
            seat: 0,
            playback: Err(String::new()),
            no_log: None,
            vantage: Vantage::Player,
            position: 1.0,
            speed: REAL_TIME,
            paused: false,
            dragging: false,
            shifted: false,
            last_frame_s: None,
            drawn: 1,
            scene_s: 0.0,
            view: View::default(),
        };
        viewer.load(first);
        viewer.playback.as_ref().map_err(String::clone)?;
        Ok(viewer)
    }

    fn load(&mut self, round: usize) {
        let content = self.scene.art().content.clone();
        self.playback = self.archive.replay(round).and_then(|bytes| Playback::new(&bytes, content));
        self.round = round;
        self.position = 1.0;
        self.paused = false;
        self.follow(self.seat);
    }

    fn follow(&mut self, seat: Seat) {
        self.seat = seat % self.cards[self.round].seats.len();
        self.scene.reset();
        let Ok(playback) = &mut self.playback else { return };
        let log = self.archive.draw_log(self.round, self.seat);
        let followed = playback.follow(self.seat, log.as_ref().ok().and_then(Option::as_deref));
        self.no_log = match (log, followed) {
            (Ok(Some(_)), Ok(())) => None,
            (Ok(None), _) => Some("What this player saw was not stored."),
            _ => Some("The record of what this player saw is damaged."),
        };
    }

    fn tick(&self) -> Tick {
        self.position as Tick
    }

    fn choose(&mut self, input: &Input) {
        let seats = self.cards[self.round].seats.len();
        if input.hit("N") && self.round + 1 < self.cards.len() {
            self.load(self.round + 1);
        } else if input.hit("P") && self.round > 0 {
            self.load(self.round - 1);
        }
        if input.struck(KeyCode::Tab) {
            self.follow(self.seat + if self.shifted { seats - 1 } else { 1 });
        }
        if input.hit("V") {
            self.vantage = if self.vantage == Vantage::Player { Vantage::Server } else { Vantage::Player };
            self.scene.reset();
        }
    }

    /// Moves through the round as time and the keys say.
    fn travel(&mut self, input: &Input, elapsed_s: f64) {
        let Ok(playback) = &self.playback else { return };
        let count = |wanted| input.strokes.iter().filter(|stroke| **stroke == wanted).count() as i32;
        let way = |back, on| input.times_struck(on) as i32 - input.times_struck(back) as i32;
        let steps = count(Stroke::Letter('.', false)) - count(Stroke::Letter(',', false));
        let end = f64::from(playback.ticks());
        let across = way(KeyCode::Left, KeyCode::Right);
        self.speed = self.speed.saturating_add_signed(way(KeyCode::Down, KeyCode::Up) as isize);
        self.speed = self.speed.min(SPEEDS.len() - 1);
        if input.hit("Home") || input.hit("Space") && self.position >= end {
            self.position = 1.0;
        }
        if input.hit("Space") {
            self.paused = !self.paused;
        }
        let stop = if input.struck(KeyCode::M) {
            timeline::next_mark(playback, self.tick(), !self.shifted)
        } else if steps != 0 {
            Some(self.tick().saturating_add_signed(steps))
        } else {
            input.hit("End").then_some(playback.ticks())
        };
        if let Some(tick) = timeline::dragged(input, &mut self.dragging, playback) {
            self.position = tick.into();
        } else if let Some(tick) = stop {
            self.position = tick.into();
            self.paused = true;
        } else {
            let played_s = if self.paused { 0.0 } else { elapsed_s * SPEEDS[self.speed] };
            self.position += (played_s + SEEK_S * f64::from(across)) * f64::from(TICK_HZ);
        }
        self.position = self.position.clamp(1.0, end);
        self.paused |= self.position >= end;
    }

    fn draw_round(&mut self, frame: &mut Frame) -> Option<Comparison> {
        let tick = self.tick();
        let playback = match &mut self.playback {
            Ok(playback) => playback,
            Err(why) => {
                let words = format!("This round cannot be watched: {why}.");
                frame.canvas.label(&words, PICTURE, BODY.centred().tinted(DANGER));
                return None;
            }
        };
        let step = tick.checked_sub(self.drawn).filter(|step| *step <= LONGEST_STEP);
        if step.is_none() {
            self.scene.reset();
        }
        self.drawn = tick;
        self.scene_s += f64::from(step.unwrap_or(0)) / f64::from(TICK_HZ);
        let comparison = playback.view(tick, self.vantage, &mut self.view);
        let view = &self.view;
        let time_s = self.scene_s;
        frame.canvas.inset(PICTURE.point(), SHARE, |canvas| {
            self.scene.draw(canvas, view, time_s);
            if view.me.alive && !playback.is_clip() {
                self.scene.reticle(canvas, view, time_s);
            }
            labels::fixups(canvas, view, playback.fixups(), tick);
            labels::heroes(canvas, view, &comparison, self.seat);
        });
        if !self.paused && !self.dragging && self.speed == REAL_TIME {
            frame.sounds.extend(self.scene.heard());
        }
        Some(comparison)
    }

    pub(crate) fn frame(&mut self, frame: &mut Frame) {
        let elapsed_s = self.last_frame_s.replace(frame.time_s).map_or(0.0, |last_s| frame.time_s - last_s);
        frame.requests.quit = frame.input.hit("Esc");
        self.shifted |= frame.input.hit("Shift");
        self.choose(frame.input);
        self.travel(frame.input, elapsed_s.min(LONGEST_FRAME_S));
        self.shifted = frame.input.holds("Shift");
        let comparison = self.draw_round(frame);
        panels::draw(frame.canvas, self, comparison);
    }
}
