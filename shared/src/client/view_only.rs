//! A player without a window whose logic is handed the view alone. It never holds the client, so it cannot read the
//! round's settings, its round trip, or anything else that a person would not see.

use super::pace::{BETWEEN_ROUNDS, Pace, be_ready};
use super::view::{Controls, Phase, View};
use super::{Client, Player};
use crate::content::Content;
use crate::protocol::message::AttemptId;
use crate::time::{Micros, Tick, tick_at, tick_time};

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
    pace: Pace,
    view: View,
    playing: Option<Playing<C>>,
}

impl<C: Controller> ViewOnly<C> {
    /// The player with this seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, pace: Pace::new(seed), view: View::default(), playing: None }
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
        be_ready(client);
        if client.round().is_none_or(|round| round.summary.is_some()) {
            self.playing = None;
            return now + BETWEEN_ROUNDS;
        }
        if client.view(now, &mut self.view) && self.view.phase == Phase::Playing {
            self.play(now, client);
        }
        self.pace.after(now, &self.view)
    }
}
