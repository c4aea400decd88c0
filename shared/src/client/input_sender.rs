//! What each datagram says of the inputs: the newest, repeats of those not yet acknowledged, and how the client is doing.

use super::timeline::Timeline;
use super::timing::Timing;
use crate::net::connection::{Connection, Fate};
use crate::protocol::input::{Inputs, REPEATS};
use crate::time::{Micros, SECOND};

pub(super) struct InputSender {
    pub timing: Timing,
    /// Frames drawn since the frame rate was last reported, and when that was.
    frames: u32,
    reported: Option<Micros>,
}

impl InputSender {
    pub(super) fn new(timing: Timing) -> Self {
        Self { timing, frames: 0, reported: None }
    }

    pub(super) fn count_frame(&mut self) {
        self.frames += 1;
    }

    /// The frame rate, once a second.
    pub(super) fn fps(&mut self, now: Micros) -> Option<u32> {
        let span = now - *self.reported.get_or_insert(now);
        if span < SECOND {
            return None;
        }
        self.reported = Some(now);
        let frames = Micros::from(std::mem::take(&mut self.frames));
        Some(((frames * SECOND + span / 2) / span) as u32)
    }

    /// The inputs for the datagram that `connection` sends next.
    pub(super) fn pack(
        &mut self,
        now: Micros,
        update_hz: u32,
        timeline: &mut Timeline,
        connection: &Connection,
    ) -> Inputs {
        let settled = self.timing.settled(update_hz);
        let fps = self.fps(now);
        let newest = timeline.latest;
        let mut inputs = Inputs { settled, fps, newest, ..Inputs::default() };
        for tick in (1..=newest).rev().take(REPEATS) {
            let entry = &mut timeline[tick];
            let (_, datagram) = *entry.sent.get_or_insert((now, connection.next_number()));
            if connection.fate(datagram) == Fate::Taken {
                break;
            }
            inputs.inputs[inputs.count] = entry.input;
            inputs.count += 1;
        }
        inputs
    }
}
