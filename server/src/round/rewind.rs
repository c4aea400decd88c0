//! How far time warp rewinds for one seat: as far back as the player was looking, within the setting and within
//! what an honest client on this link could need.

use snapback_shared::client::frame_times::LONGEST_FRAME;
use snapback_shared::physics::command::Command;
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros, SECOND, TICK_HZ, Tick, tick_at, ticks_in_ms};

/// The peak falls by this share of the way to each lower measurement.
const DECAY: Micros = 64;

/// The recent peaks of what the server has measured on one link.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    round_trip: Micros,
    wait: Micros,
}

fn follow_peak(peak: &mut Micros, latest: Micros) {
    *peak = latest.max(*peak - (*peak - latest) / DECAY);
}

impl Allowance {
    pub(super) fn observe_round_trip(&mut self, round_trip: Micros) {
        follow_peak(&mut self.round_trip, round_trip);
    }

    pub(super) fn observe_wait(&mut self, wait: Micros) {
        follow_peak(&mut self.wait, wait);
    }

    fn honest(&self, settings: &Settings) -> Tick {
        let fps = if settings.fps == 0 { TICK_HZ } else { settings.fps.min(TICK_HZ) };
        let frame = if settings.has_varying_frames() { LONGEST_FRAME } else { SECOND / Micros::from(fps) };
        let chosen_ms = settings.interpolation_ms + settings.local_delay_ms + settings.playout_buffer_ms;
        let chosen = Micros::from(chosen_ms) * MS;
        let need =
            self.round_trip + self.wait + chosen + SECOND / Micros::from(settings.update_hz) + 2 * frame;
        tick_at(need)
    }

    /// Cuts the rewind that `command` asks for down to what is granted.
    pub(super) fn grant(&self, command: &mut Command, settings: &Settings) {
        let asked = std::mem::take(&mut command.rewind);
        if settings.time_warp_ms > 0 {
            command.rewind = asked.min(ticks_in_ms(settings.time_warp_ms)).min(self.honest(settings));
            command.clamped = command.rewind < asked;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_that_claims_to_look_far_back_gets_only_what_its_link_explains() {
        let mut allowance = Allowance::default();
        allowance.observe_round_trip(100 * MS);
        allowance.observe_wait(2 * MS);
        let granted = |asked, time_warp_ms| {
            let mut command = Command { rewind: asked, ..Command::default() };
            allowance.grant(&mut command, &Settings { time_warp_ms, ..Settings::default() });
            (command.rewind, command.clamped)
        };
        // 102 ms, one update and two frames are 152 ms: nine ticks.
        assert_eq!(
            [granted(60, 1000), granted(7, 1000), granted(7, 50), granted(7, 0)],
            [(9, true), (7, false), (3, true), (0, false)]
        );
    }
}
