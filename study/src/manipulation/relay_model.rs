//! What lockstep and rollback give one seat on a perfect machine: how long its inputs are held, and how much its game stalls.
//!
//! A client makes its input for tick n + d when tick n is due, and may play w ticks past the others' inputs. So two seats get
//! through d₁ + w₁ + d₂ + w₂ + 2 ticks at most while word goes from one to the other and back, which takes both their round trips
//! and two ticks. If that is longer than those ticks last, the game is slower by that ratio.

use snapback_shared::net::trace::LinkTrace;
use snapback_shared::settings::Settings;
use snapback_shared::sim::Seat;

use super::link_model::LinkModel;
use super::{OUTAGE_SLACK, Range, TICK_MS};
use crate::measures::Measures;
use crate::measures::slack::SLACK_MS;
use crate::plan::Ways;

#[derive(Clone, Copy, Debug)]
pub(super) struct RelayModel {
    held_ms: f64,
    /// The game's speed as a share of the full one, with every datagram at its slowest and at its quickest.
    least_speed: f64,
    most_speed: f64,
    /// The longest that the game can stand still, if it ever must.
    longest_stall_ms: f64,
}

impl RelayModel {
    pub(super) fn new(seats: &[(Settings, Option<LinkTrace>)], links: &[LinkModel], seat: Seat) -> Self {
        let ways: Vec<Ways> =
            seats.iter().map(|(settings, trace)| Ways::of(settings, trace.as_ref(), 0)).collect();
        let held = |seat: Seat| seats[seat].0.input_delay(Ways::auto_delay(&ways, seat));
        let ahead_ms = |seat: Seat| f64::from(held(seat) + seats[seat].0.rollback_window()) * TICK_MS;
        let mut model = Self {
            held_ms: f64::from(held(seat)) * TICK_MS,
            least_speed: 1.0,
            most_speed: 1.0,
            longest_stall_ms: 0.0,
        };
        for (first, second) in
            (0..seats.len()).flat_map(|first| (0..first).map(move |second| (first, second)))
        {
            let [slowest, quickest] = [
                links[first].news.longest + links[second].news.longest,
                links[first].news.shortest + links[second].news.shortest,
            ];
            let speed = |there_and_back: f64| {
                (ahead_ms(first) + ahead_ms(second) + 2.0 * TICK_MS) / (there_and_back + 2.0 * TICK_MS)
            };
            model.least_speed = model.least_speed.min(speed(slowest));
            model.most_speed = model.most_speed.min(speed(quickest));
            model.longest_stall_ms =
                model.longest_stall_ms.max(slowest - ahead_ms(first).min(ahead_ms(second)));
        }
        model
    }

    /// The least and the most time from an input to its tick.
    pub(super) fn response_ms(self) -> (f64, f64) {
        let stall_ms = if self.least_speed < 1.0 { self.longest_stall_ms } else { 0.0 };
        let slowed_ms = (self.held_ms + TICK_MS) / self.least_speed - TICK_MS;
        ((self.held_ms - SLACK_MS).max(0.0), slowed_ms + stall_ms + SLACK_MS)
    }

    /// For `stall_s`. Seats whose ways differ stall once besides, until one is that far behind the other.
    pub(super) fn stalls(self, measures: &Measures) -> Range {
        let elapsed_s = measures.elapsed_s().unwrap_or(0.0);
        let (least_s, share) = OUTAGE_SLACK;
        let slack_s = least_s.max(share * elapsed_s) + self.longest_stall_ms / 1000.0;
        Range {
            low: (elapsed_s * (1.0 - self.most_speed) - slack_s).max(0.0),
            high: elapsed_s * (1.0 - self.least_speed) + slack_s,
        }
    }
}
