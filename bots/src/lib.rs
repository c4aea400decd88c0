//! Players for Snapback that see a client's view and return input. This file is all that touches the client: the
//! brain behind it is handed the view and the content, and nothing else.

mod armoury;
mod brain;
mod dodge;
mod eyes;
mod feet;
mod gunner;
mod hand;
mod lag;
mod lead;
mod mingler;
mod nature;
mod navigator;
mod racer;
mod self_image;

use brain::Brain;
use nature::Nature;
use snapback_shared::client::view::{Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::protocol::message::{AttemptId, Reply, Step};
use snapback_shared::random::derive;
use snapback_shared::time::{MS, Micros, SECOND, TICK_HZ, tick_at, tick_time};

/// How often a bot looks at its client between rounds.
const POLL: Micros = 50 * MS;

/// A bot's part in one attempt at a round.
struct Turn {
    attempt: AttemptId,
    /// When play began.
    began: Micros,
    brain: Brain,
}

/// A simulated participant. The same seed gives the same one.
pub struct Bot {
    seed: u64,
    /// When in each second its first frame falls.
    phase: Micros,
    view: View,
    turn: Option<Turn>,
}

impl Bot {
    /// The participant with this seed.
    pub fn new(seed: u64) -> Self {
        let phase = (derive(seed, "bot frames", 0) % SECOND as u64) as Micros;
        Self { seed, phase, view: View::default(), turn: None }
    }

    /// What it saw in its last frame.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The first frame after `now`, on a schedule that no late frame shifts.
    fn next_frame(&self, now: Micros) -> Micros {
        let fps = Micros::from(if self.view.fps == 0 { TICK_HZ } else { self.view.fps });
        let number = ((now - self.phase + 1) * fps - 1).div_euclid(SECOND) + 1;
        self.phase + (number * SECOND).div_euclid(fps)
    }

    fn play(&mut self, now: Micros, client: &mut Client) {
        let (Some(round), Some(content)) = (client.round(), client.content()) else { return };
        self.turn.take_if(|turn| turn.attempt != round.attempt);
        let turn = self.turn.get_or_insert_with(|| {
            let nature = Nature::new(self.seed, round.settings.bot_skill, round.settings.bot_bravery);
            let luck = derive(self.seed, "bot round", round.attempt.into());
            Turn { attempt: round.attempt, began: now, brain: Brain::new(nature, luck, &self.view, content) }
        });
        // To the nearest tick, so that a frame that is slightly early or late still counts as one.
        let controls = turn.brain.act(tick_at(now - turn.began + tick_time(1) / 2), &self.view, content);
        client.control(now, controls);
    }
}

impl Player for Bot {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Lobby(_))) = client.step() {
            client.reply(key, Reply::Continue);
        }
        if client.round().is_none_or(|round| round.summary.is_some()) {
            self.turn = None;
            return now + POLL;
        }
        if client.view(now, &mut self.view) && self.view.phase == Phase::Playing && !self.view.watching {
            self.play(now, client);
        }
        self.next_frame(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_keep_their_rate_however_late_each_is_drawn() {
        for (cap, expected) in [(0, 600), (24, 240), (144, 1440)] {
            let mut bot = Bot::new(7);
            bot.view.fps = cap;
            let first = bot.next_frame(0);
            let last = (0..expected).fold(first, |due, frame| bot.next_frame(due + frame % 3 * MS));
            assert_eq!(last - first, 10 * SECOND);
        }
    }
}
