//! Players for Snapback that see a client's view and return input. Their logic is a `Controller`, which is handed the
//! view and the content, and nothing else.

mod agent;
mod body_estimate;
mod combat;
mod controller;
mod dodge;
mod lag;
mod lead;
mod locomotion;
mod mode;
mod mouse;
mod navigator;
mod partner;
mod perception;
mod shooting;
mod traits;
mod weapon_model;

use controller::BotController;
use snapback_shared::client::view::View;
use snapback_shared::client::view_only::ViewOnly;
use snapback_shared::client::{Client, Player};
use snapback_shared::time::Micros;

/// A simulated participant. The same seed gives the same one.
pub struct Bot(ViewOnly<BotController>);

impl Bot {
    /// The participant with this seed.
    pub fn new(seed: u64) -> Self {
        Self(ViewOnly::new(seed))
    }

    /// What it saw in its last frame.
    pub fn view(&self) -> &View {
        self.0.view()
    }
}

impl Player for Bot {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        self.0.frame(now, client)
    }
}
