//! The round on screen: controls in, and the view out, drawn and heard.

use std::sync::Arc;
use std::time::Duration;

use snapback_shared::client::Client;
use snapback_shared::client::view::{Controls, Phase, Select, View};
use snapback_shared::protocol::message::{AttemptId, Summary};
use snapback_shared::sim::mode::Mode;
use snapback_shared::time::Micros;

use crate::scene::Scene;
use crate::sound::Music;
use crate::ui::Frame;

/// A touch pad sends many turns of the wheel for one stroke.
const WHEEL_EVERY_S: f64 = 0.15;

#[derive(Default)]
pub(super) struct Play {
    pub view: View,
    scene: Option<Scene>,
    /// The attempt that `view` is of, while there is one.
    attempt: Option<AttemptId>,
    /// The last attempt to have ended.
    ended: Option<AttemptId>,
    /// Its summary, until that is taken.
    summary: Option<Summary>,
    controls: Controls,
    wheel_s: f64,
    /// The time of the animations, which stand still with a stream that does.
    shown_s: f64,
}

impl Play {
    /// What the player is doing. Under a menu, or if `panel_open`, that is nothing, and the aim stays where it was.
    pub(super) fn controls(&mut self, frame: &Frame, panel_open: bool) -> Controls {
        if panel_open || frame.is_covered() {
            return Controls { pointer: self.controls.pointer, ..Controls::default() };
        }
        self.controls = crate::bindings::controls(&frame.options.keys, frame.input);
        if frame.input.wheel != 0 && frame.time_s - self.wheel_s > WHEEL_EVERY_S {
            self.wheel_s = frame.time_s;
            self.controls.select = Some(if frame.input.wheel < 0 { Select::Next } else { Select::Previous });
        }
        self.controls
    }

    /// Takes this frame's view, which the client records as seen. Returns whether there is one.
    pub(super) fn take_view(&mut self, client: &mut Client, now: Micros) -> bool {
        let camera = self.view.camera;
        let visible = client.view(now, &mut self.view);
        if self.view.phase == Phase::Over && self.attempt.is_some() {
            // With the boss gone the camera would swing away from its explosion.
            self.view.camera = camera;
        }
        let round = client.round().filter(|_| visible);
        let before = std::mem::replace(&mut self.attempt, round.map(|round| round.attempt));
        let Some((round, content)) = round.zip(client.content()) else { return false };
        let is_new_attempt = before != self.attempt;
        match &mut self.scene {
            // A view is only ever drawn with the content of its own round.
            Some(_) if !is_new_attempt => {}
            Some(scene) if Arc::ptr_eq(&scene.art().content, content) => scene.reset(),
            _ => self.scene = Some(Scene::new(content.clone())),
        }
        if round.summary.is_some() && self.ended != Some(round.attempt) {
            self.ended = Some(round.attempt);
            self.summary = round.summary;
        }
        true
    }

    /// Whether a round is counting down or being played.
    pub(super) fn is_live(&self) -> bool {
        self.attempt.is_some() && self.view.phase != Phase::Over
    }

    /// What the player does in the round last seen.
    pub(super) fn mode(&self) -> Mode {
        self.scene.as_ref().map_or(Mode::Practice, |scene| self.view.mode(&scene.art().content))
    }

    /// The summary of a round that has just ended.
    pub(super) fn take_summary(&mut self) -> Option<Summary> {
        self.summary.take()
    }

    pub(super) fn draw(&mut self, frame: &mut Frame) {
        let Some(scene) = self.scene.as_mut().filter(|_| self.attempt.is_some()) else {
            return super::backdrop::still(frame);
        };
        if let Some(interval) = self.view.interval.filter(|_| self.view.phase != Phase::Playing) {
            let coming = if self.view.phase == Phase::Over { interval.number + 1 } else { interval.number };
            return super::trial::lead_in(frame, coming, interval.of);
        }
        if !self.view.repeats {
            self.shown_s = frame.time_s;
        }
        scene.draw(frame.canvas, &self.view, self.shown_s);
        frame.sounds.extend(scene.heard());
        if self.is_live() {
            frame.requests.period = Duration::from_micros(self.view.period().unwrap_or(0) as u64);
            frame.requests.audio_delay = Duration::from_micros(self.view.audio_delay as u64);
            frame.requests.freeze = Duration::from_micros(self.view.freeze as u64);
            frame.requests.music = Some(if self.view.boss.is_some() { Music::Boss } else { Music::Level });
        }
    }

    /// Draws the reticle in place of the system's pointer.
    pub(super) fn reticle(&self, frame: &mut Frame) {
        if let Some(scene) = &self.scene {
            scene.reticle(frame.canvas, &self.view, self.shown_s);
        }
        frame.requests.cursor = false;
    }
}
