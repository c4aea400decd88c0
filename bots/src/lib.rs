//! Players for Snapback that see a client's view and return input.

mod brain;

use snapback_shared::client::view::{Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::protocol::message::{Reply, Step};
use snapback_shared::random::derive;
use snapback_shared::time::{MS, Micros, SECOND, TICK_HZ};

/// How often a bot looks at its client between rounds.
const POLL: Micros = 50 * MS;

/// A simulated participant. The same seed gives the same one.
pub struct Bot {
    /// When in each second its first frame falls.
    phase: Micros,
    view: View,
}

impl Bot {
    /// The participant with this seed.
    pub fn new(seed: u64) -> Self {
        Self { phase: (derive(seed, "bot frames", 0) % SECOND as u64) as Micros, view: View::default() }
    }

    /// The first frame after `now`, on a schedule that no late frame shifts.
    fn next_frame(&self, now: Micros) -> Micros {
        let fps = Micros::from(if self.view.fps == 0 { TICK_HZ } else { self.view.fps });
        let number = ((now - self.phase + 1) * fps - 1).div_euclid(SECOND) + 1;
        self.phase + (number * SECOND).div_euclid(fps)
    }
}

impl Player for Bot {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Lobby(_))) = client.step() {
            client.reply(key, Reply::Continue);
        }
        if client.round().is_none_or(|round| round.summary.is_some()) {
            return now + POLL;
        }
        if client.view(now, &mut self.view)
            && self.view.phase == Phase::Playing
            && let Some(content) = client.content()
        {
            let controls = brain::act(&self.view, content);
            client.control(now, controls);
        }
        self.next_frame(now)
    }
}
