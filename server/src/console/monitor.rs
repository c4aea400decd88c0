//! What the console remembers of its looks at a session, and the warnings that follow from them.

use std::collections::{BTreeMap, VecDeque};

use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Warning, WarningKind};

use super::LOOK_EVERY;
use crate::status::{RoundState, SeatStatus, Status};

/// How far back the charts go.
pub(super) const SPAN: Micros = 180 * SECOND;
/// A fault must show in this many looks running, so that one slow packet or frame raises no alarm.
const LASTING: usize = 6;
/// A round trip is off target when it misses by this many milliseconds, plus this share of the target, plus the
/// round's jitter.
const TOLERANCE_MS: f64 = 10.0;
const TOLERANCE_SHARE: f64 = 0.1;
/// The frame rate that the simulation needs, unless the round caps it.
const FULL_FPS: u32 = 60;
/// A frame rate is low under this percentage of what it should be.
const LOW_FPS_PCT: u32 = 80;
/// A real network is slow above this round trip.
const SLOW_NETWORK_MS: f64 = 10.0;

/// One look at one seat during a round.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub at: Micros,
    /// Counts the session's attempts, so that no line or warning runs from one into the next.
    pub attempt: usize,
    pub intended_ms: f64,
    pub measured_ms: f64,
    fps: Option<u32>,
}

/// The latest look, and those before it.
pub(super) struct Monitor {
    pub status: Status,
    pub now: Micros,
    /// Each seat's samples, oldest first.
    pub samples: Vec<VecDeque<Sample>>,
    /// When each of the session's actions was done, if that is known.
    pub times: Vec<Option<String>>,
    /// What went wrong in the latest attempt at each round, by round, seat and kind. It is kept for an experimenter
    /// who was looking elsewhere.
    faults: BTreeMap<(u32, Seat, WarningKind), Warning>,
    /// Those that are not yet in the record.
    unstored: Vec<Warning>,
}

impl Monitor {
    pub(super) fn new(status: Status) -> Self {
        let samples = vec![VecDeque::new(); status.seats.len()];
        let times = vec![None; status.actions.len()];
        Self { samples, status, now: 0, times, faults: BTreeMap::new(), unstored: Vec::new() }
    }

    /// Takes over what an earlier server of this session warned of, and when its actions were done.
    pub(super) fn recall(&mut self, warnings: Vec<Warning>, times: Vec<Option<String>>) {
        for warning in warnings {
            self.warn(warning);
        }
        self.unstored.clear();
        self.times = times;
    }

    pub(super) fn take_unstored(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.unstored)
    }

    /// Takes in a look.
    pub(super) fn see(&mut self, now: Micros, status: Status) {
        let attempt = status.rounds.iter().map(|round| round.attempts).sum();
        let playing = status.rounds.iter().position(|round| round.state == RoundState::Playing);
        let attempts_at =
            |round: u32| Some(status.rounds.get(round.checked_sub(1)? as usize)?.attempts as u32);
        self.faults.retain(|_, warning| attempts_at(warning.round) == Some(warning.attempt));
        let mut found = Vec::new();
        for (seat, (state, samples)) in status.seats.iter().zip(&mut self.samples).enumerate() {
            while samples.front().is_some_and(|oldest| now - oldest.at > SPAN) {
                samples.pop_front();
            }
            // Each order brings an extra look, which must not count toward a lasting fault.
            let due = samples.back().is_none_or(|last| now - last.at > LOOK_EVERY / 2);
            if !due || !state.connected {
                continue;
            }
            let (Some(index), Some(intended_ms), Some(measured_ms)) =
                (playing, state.intended_ms, state.measured_ms)
            else {
                continue;
            };
            samples.push_back(Sample { at: now, attempt, intended_ms, measured_ms, fps: state.fps });
            let round = index as u32 + 1;
            let attempt = status.rounds[index].attempts as u32;
            for (kind, words) in faults(samples, state) {
                found.push(Warning { round, attempt, seat, kind, words });
            }
        }
        for warning in found {
            self.warn(warning);
        }
        self.now = now;
        self.status = status;
    }

    /// Takes in what went wrong in a round. A fault that lasts is told, and stored, as it first was.
    pub(super) fn warn(&mut self, warning: Warning) {
        let key = (warning.round, warning.seat, warning.kind);
        let known = self.faults.get(&key).filter(|known| known.attempt == warning.attempt);
        if known.is_none_or(|known| warning.kind == WarningKind::Flagged && *known != warning) {
            self.unstored.push(warning.clone());
            self.faults.insert(key, warning);
        }
    }

    /// All that the experimenter should know of, the gravest first.
    pub(super) fn warnings(&self) -> Vec<String> {
        let storage = self.status.storage_trouble.iter().map(|cause| {
            format!("No round can start: {cause}. Keep the server running: it loses nothing, and goes on by itself once it can write.")
        });
        let seats = || (1..).zip(&self.status.seats);
        let gone = seats().filter(|(_, seat)| seat.away).map(|(number, seat)| {
            let id = seat.participant.as_deref().unwrap_or_default();
            format!("Seat {number} is not connected. It is kept for {id}, who can come back from any computer with their own link, or with --participant {id}.")
        });
        let slow = seats().filter_map(|(number, seat)| {
            let real_ms = seat.real_ms.filter(|&real_ms| real_ms > SLOW_NETWORK_MS && !seat.topped_up)?;
            Some(format!("Seat {number}: the real network adds {real_ms:.0} ms to every condition. Use a cable if you can."))
        });
        let spoilt =
            self.faults.values().rev().map(|Warning { round, seat, words, .. }| {
                format!("Round {round}, seat {}: {words}.", seat + 1)
            });
        let alerts = self.status.alerts.iter().map(|words| format!("{words}."));
        storage.chain(alerts).chain(gone).chain(slow).chain(spoilt).collect()
    }
}

/// The faults that have lasted through a seat's latest samples.
fn faults(samples: &VecDeque<Sample>, seat: &SeatStatus) -> Vec<(WarningKind, String)> {
    let Some(latest) = samples.back() else { return Vec::new() };
    let lasts = |holds: &dyn Fn(&Sample) -> bool| {
        let running =
            samples.iter().rev().take_while(|sample| sample.attempt == latest.attempt && holds(sample));
        running.take(LASTING).count() == LASTING
    };
    let fixed_ms = TOLERANCE_MS + seat.jitter_ms.unwrap_or(0.0);
    let off = |sign: f64| {
        lasts(&|sample| {
            sign * (sample.measured_ms - sample.intended_ms) > fixed_ms + TOLERANCE_SHARE * sample.intended_ms
        })
    };
    let wanted_fps = seat.fps_cap.map_or(FULL_FPS, |cap| cap.min(FULL_FPS));
    let mut faults = Vec::new();
    if off(1.0) || off(-1.0) {
        let Sample { measured_ms, intended_ms, .. } = latest;
        let words =
            format!("the delay was off target, at {measured_ms:.0} ms for an intended {intended_ms:.0}");
        faults.push((WarningKind::Delay, words));
    }
    if lasts(&|sample| sample.fps.is_some_and(|fps| fps < wanted_fps * LOW_FPS_PCT / 100)) {
        let fps = latest.fps.unwrap_or_default();
        faults.push((WarningKind::FrameRate, format!("the frame rate was low, at {fps} a second")));
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::RoundStatus;

    fn status(seat: SeatStatus, state: RoundState, attempts: usize) -> Status {
        let round = RoundStatus { state, attempts, ..RoundStatus::default() };
        Status { seats: vec![seat], rounds: vec![round], ..Status::default() }
    }

    fn seat(measured_ms: f64, fps: u32, fps_cap: Option<u32>) -> SeatStatus {
        SeatStatus {
            connected: true,
            intended_ms: Some(200.0),
            measured_ms: Some(measured_ms),
            fps: Some(fps),
            fps_cap,
            ..SeatStatus::default()
        }
    }

    fn watching(looks: impl IntoIterator<Item = SeatStatus>) -> Monitor {
        let mut monitor = Monitor::new(status(SeatStatus::default(), RoundState::Ahead, 0));
        for seat in looks {
            monitor.see(monitor.now + LOOK_EVERY, status(seat, RoundState::Playing, 1));
        }
        monitor
    }

    #[test]
    fn a_delay_is_off_target_only_past_the_tolerance_and_when_it_lasts() {
        let warnings = |measured_ms, looks| watching(vec![seat(measured_ms, 60, None); looks]).warnings();
        assert!(warnings(229.0, 20).is_empty() && warnings(171.0, 20).is_empty());
        assert!(warnings(900.0, LASTING - 1).is_empty());
        assert_eq!(
            warnings(231.0, LASTING),
            ["Round 1, seat 1: the delay was off target, at 231 ms for an intended 200."]
        );
        assert_eq!(warnings(169.0, LASTING).len(), 1);
        let jitter = (0..20).map(|look| seat(if look % 2 == 0 { 100.0 } else { 300.0 }, 60, None));
        assert!(watching(jitter).warnings().is_empty());
        let planned = SeatStatus { jitter_ms: Some(50.0), ..seat(121.0, 60, None) };
        assert!(watching(vec![planned; 20]).warnings().is_empty());
    }

    #[test]
    fn a_frame_rate_is_judged_against_the_rounds_cap() {
        let warnings = |fps, cap| watching(vec![seat(200.0, fps, cap); LASTING]).warnings();
        assert_eq!(warnings(47, None), ["Round 1, seat 1: the frame rate was low, at 47 a second."]);
        assert!(warnings(48, None).is_empty() && warnings(30, Some(30)).is_empty());
        assert!(warnings(60, Some(144)).is_empty());
        assert_eq!(warnings(23, Some(30)).len(), 1);
    }

    #[test]
    fn a_rounds_warning_stays_until_it_is_played_again() {
        let mut monitor = watching(vec![seat(400.0, 60, None); LASTING]);
        monitor.see(2 * SPAN, status(SeatStatus::default(), RoundState::Ahead, 1));
        assert!(monitor.samples[0].is_empty());
        assert_eq!(monitor.warnings().len(), 1);
        monitor.see(3 * SPAN, status(seat(200.0, 60, None), RoundState::Playing, 2));
        assert!(monitor.warnings().is_empty());
    }

    #[test]
    fn storage_trouble_comes_before_a_seat_gone_and_a_slow_network() {
        let gone = SeatStatus { participant: Some("P7".into()), away: true, ..SeatStatus::default() };
        let far = |real_ms| SeatStatus { real_ms: Some(real_ms), ..SeatStatus::default() };
        let seats = vec![far(35.0), gone, far(9.0)];
        let monitor =
            Monitor::new(Status { seats, storage_trouble: Some("disk full".into()), ..Status::default() });
        let warnings = monitor.warnings();
        assert_eq!(warnings.len(), 3);
        for (warning, part) in warnings.iter().zip(["disk full", "--participant P7", "adds 35 ms"]) {
            assert!(warning.contains(part), "{warning}");
        }
    }
}
