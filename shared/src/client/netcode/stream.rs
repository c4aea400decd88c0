//! A stream's frames, from their arrival until they are shown. A frame is a snapshot with the server's camera and pointer.

use std::collections::VecDeque;

use crate::client::prediction::Confirmed;
use crate::protocol::rows::Status;
use crate::settings::Settings;
use crate::sim::event::Event;
use crate::time::{MS, Micros, SECOND, TICK_HZ, Tick, tick_time};

/// Bounds on what piles up while nothing is drawn.
const MAX_FRAMES: usize = 128;
const MAX_EVENTS: usize = 8192;
/// A client whose frame is this much longer than the stream's still has time for each.
const SLACK: Micros = MS / 4;

#[derive(Clone, Copy, Debug)]
pub(in crate::client) struct Frame {
    pub confirmed: Confirmed,
    pub status: Status,
}

#[derive(Debug, Default)]
pub(in crate::client) struct Stream {
    /// The frame on show.
    pub shown: Option<Frame>,
    /// The frames of play that were lost, or had a later one shown in their place though the client had time for both.
    pub missed: u32,
    /// When the client last drew.
    drawn: Micros,
    waiting: VecDeque<Frame>,
    events: VecDeque<(Tick, Event)>,
}

impl Stream {
    pub(in crate::client) fn push(&mut self, frame: Frame) {
        if self.waiting.len() == MAX_FRAMES {
            self.waiting.pop_front();
        }
        self.waiting.push_back(frame);
    }

    /// Holds an event until its frame is shown. Returns the oldest, if there is no room to hold that any longer.
    pub(in crate::client) fn hold(&mut self, tick: Tick, event: Event) -> Option<(Tick, Event)> {
        self.events.push_back((tick, event));
        if self.events.len() > MAX_EVENTS { self.events.pop_front() } else { None }
    }

    /// Goes on to the newest frame that is due, if there is one. Frame 0 would arrive at `arrivals`, at the link's usual delay.
    pub(in crate::client) fn advance(
        &mut self,
        now: Micros,
        arrivals: Option<Micros>,
        settings: &Settings,
    ) -> Option<Frame> {
        let since = now - std::mem::replace(&mut self.drawn, now);
        let sent_since = 1 + (since - SLACK).clamp(0, SECOND) * Micros::from(settings.update_hz) / SECOND;
        let buffer = Micros::from(settings.playout_buffer_ms) * MS;
        let is_due = |frame: &mut Frame| {
            buffer == 0
                || arrivals.is_none_or(|arrivals| arrivals + tick_time(frame.confirmed.tick) + buffer <= now)
        };
        let frame = std::iter::from_fn(|| self.waiting.pop_front_if(is_due)).last()?;
        let number = |frame: &Frame| frame.confirmed.tick * settings.update_hz / TICK_HZ;
        if let Some(before) = self.shown.replace(frame)
            && before.status.start.is_some_and(|start| before.confirmed.tick >= start)
        {
            self.missed += number(&frame).saturating_sub(number(&before) + sent_since as u32);
        }
        Some(frame)
    }

    /// The next event of the frames that have been shown.
    pub(in crate::client) fn next_event(&mut self) -> Option<(Tick, Event)> {
        let shown = self.shown?.confirmed.tick;
        self.events.pop_front_if(|(tick, _)| *tick <= shown)
    }
}
