//! Measures a newcomer's link and frame rate, before they get a seat.

use snapback_shared::net::connection::{Connection, Fate};
use snapback_shared::protocol::step::Cause;
use snapback_shared::time::{Micros, SECOND, as_ms, percentile};
use snapback_study::plan::Screening;

/// How long it takes: 200 datagrams each way.
const LENGTH: Micros = 4 * SECOND;
/// Far more round trips than that gives.
const MOST_SAMPLES: usize = 2000;

/// How a screening came out.
pub(crate) struct Verdict {
    /// What did not pass, if anything. A low frame rate lengthens a browser's round trip too, so it comes first.
    pub failed: Option<Cause>,
    /// What was measured, for the log.
    pub words: String,
}

pub(crate) struct LinkTest {
    began: Micros,
    round_trips: Vec<Micros>,
    /// The first of the server's datagrams whose fate is not yet counted.
    unsettled: u32,
    /// The number of the client's latest datagram before it began.
    before: u32,
    /// Of the server's datagrams, how many were taken and how many lost; and how many of the client's came.
    taken: u32,
    lost: u32,
    came: u32,
    /// In the client's best second, so that one stall as the page settles does not count.
    fps: u32,
}

impl LinkTest {
    pub(crate) fn new(now: Micros, connection: &Connection) -> Self {
        let unsettled = connection.next_number();
        let before = connection.newest_received();
        Self { began: now, round_trips: Vec::new(), unsettled, before, taken: 0, lost: 0, came: 0, fps: 0 }
    }

    /// Takes in the datagram that `connection` has just received.
    pub(crate) fn observe(&mut self, connection: &Connection) {
        let Some((number, echoes)) = connection.just_received() else { return };
        self.came += u32::from(number > self.before);
        let room = MOST_SAMPLES - self.round_trips.len();
        self.round_trips.extend(echoes.iter().map(|echo| echo.round_trip).take(room));
        while self.unsettled < connection.next_number() {
            match connection.fate(self.unsettled) {
                Fate::Unknown => break,
                Fate::Taken => self.taken += 1,
                Fate::Lost => self.lost += 1,
            }
            self.unsettled += 1;
        }
    }

    pub(crate) fn observe_fps(&mut self, fps: u32) {
        self.fps = self.fps.max(fps);
    }

    /// There is one once it is over. A bot draws nothing.
    pub(crate) fn verdict(
        &mut self,
        now: Micros,
        connection: &Connection,
        limits: &Screening,
        is_bot: bool,
    ) -> Option<Verdict> {
        if now - self.began < LENGTH {
            return None;
        }
        let round_trip_ms = percentile(&mut self.round_trips, 50).map_or(f64::INFINITY, as_ms);
        let sent_up = connection.newest_received() - self.before;
        let lost = self.lost + sent_up.saturating_sub(self.came);
        let loss_pct = 100.0 * f64::from(lost) / f64::from((self.taken + self.lost + sent_up).max(1));
        let is_too_slow = limits.min_fps.is_some_and(|least| !is_bot && f64::from(self.fps) < least);
        let is_too_far = limits.max_rtt_ms.is_some_and(|most| round_trip_ms > most)
            || limits.max_loss_pct.is_some_and(|most| loss_pct > most);
        let failed = if is_too_slow { Some(Cause::FrameRate) } else { is_too_far.then_some(Cause::Network) };
        let mut words = format!("round trip {round_trip_ms:.0} ms, loss {loss_pct:.1}%");
        if self.fps > 0 || limits.min_fps.is_some() {
            words += &format!(", {} frames a second", self.fps);
        }
        if failed.is_some() {
            words += &format!("; the plan needs {}", limits.describe());
        }
        Some(Verdict { failed, words })
    }
}
