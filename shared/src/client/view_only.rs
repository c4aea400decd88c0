//! A player without a window whose logic is handed the view alone. It never holds the client, so it cannot read the
//! round's settings, its round trip, or anything else that a person would not see.

use super::view::{Controls, Phase, View};
use super::{Client, Player};
use crate::content::Content;
use crate::protocol::message::AttemptId;
use crate::protocol::step::{Reply, Step};
use crate::random::derive;
use crate::time::{MS, Micros, SECOND, TICK_HZ, Tick, tick_at, tick_time};

/// How often the client is looked at between rounds.
const POLL: Micros = 50 * MS;

/// All that a controller is told of itself and of a round.
#[derive(Clone, Copy, Debug)]
pub struct Briefing {
    /// The same in all of a player's rounds.
    pub seed: u64,
    /// Which attempt of the session it is.
    pub attempt: AttemptId,
    /// `bot_skill`.
    pub skill: u32,
    /// `bot_bravery`.
    pub bravery: u32,
}

/// Plays one round, from views.
pub trait Controller: Sized {
    /// One for the round whose first view of play this is, unless there is nothing to control.
    fn begin(briefing: Briefing, view: &View, content: &Content) -> Option<Self>;

    /// The controls for a frame drawn `now` ticks into play.
    fn control(&mut self, now: Tick, view: &View, content: &Content) -> Controls;
}

struct Playing<C> {
    attempt: AttemptId,
    /// When play began.
    began: Micros,
    controller: Option<C>,
}

/// Draws frames at a steady rate, is always ready, and has a controller play each round.
pub struct ViewOnly<C> {
    seed: u64,
    /// When in each second its first frame falls.
    phase: Micros,
    view: View,
    playing: Option<Playing<C>>,
}

impl<C: Controller> ViewOnly<C> {
    /// The player with this seed.
    pub fn new(seed: u64) -> Self {
        let phase = (derive(seed, "bot frames", 0) % SECOND as u64) as Micros;
        Self { seed, phase, view: View::default(), playing: None }
    }

    /// What it saw in its last frame.
    pub fn view(&self) -> &View {
        &self.view
    }

    fn play(&mut self, now: Micros, client: &mut Client) {
        let (Some(round), Some(content)) = (client.round(), client.content()) else { return };
        let attempt = round.attempt;
        let settings = &round.settings;
        self.playing.take_if(|playing| playing.attempt != attempt);
        let playing = self.playing.get_or_insert_with(|| {
            let briefing = Briefing {
                seed: self.seed,
                attempt,
                skill: settings.bot_skill,
                bravery: settings.bot_bravery,
            };
            Playing { attempt, began: now, controller: C::begin(briefing, &self.view, content) }
        });
        if let Some(controller) = &mut playing.controller {
            // To the nearest tick, so that a frame that is slightly early or late still counts as one.
            let tick = tick_at(now - playing.began + tick_time(1) / 2);
            let controls = controller.control(tick, &self.view, content);
            client.control(now, controls);
        }
    }
}

impl<C: Controller> Player for ViewOnly<C> {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Ready { .. })) = client.step() {
            client.reply(key, Reply::Continue);
        }
        if client.round().is_none_or(|round| round.summary.is_some()) {
            self.playing = None;
            return now + POLL;
        }
        if client.view(now, &mut self.view) && self.view.phase == Phase::Playing {
            self.play(now, client);
        }
        match self.view.frame_time {
            Some(lasts) => now + lasts.max(self.view.freeze),
            None => next_frame(now + (self.view.freeze - 1).max(0), self.phase, self.view.fps),
        }
    }
}

/// The first frame after `now` under a cap, on a schedule that no late frame shifts.
fn next_frame(now: Micros, phase: Micros, cap: u32) -> Micros {
    let fps = Micros::from(if cap == 0 { TICK_HZ } else { cap });
    let number = ((now - phase + 1) * fps - 1).div_euclid(SECOND) + 1;
    phase + (number * SECOND).div_euclid(fps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_keep_their_rate_however_late_each_is_drawn() {
        for (cap, expected) in [(0, 600), (24, 240), (144, 1440)] {
            let first = next_frame(0, 123_456, cap);
            let last = (0..expected).fold(first, |due, frame| next_frame(due + frame % 3 * MS, 123_456, cap));
            assert_eq!(last - first, 10 * SECOND);
        }
    }
}
