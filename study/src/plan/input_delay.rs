//! What `input_delay_ms = auto` stands for: under lockstep, the time that nearly every input takes to the farthest seat.

use snapback_shared::net::trace::LinkTrace;
use snapback_shared::protocol::relay::LONGEST_INPUT_DELAY;
use snapback_shared::settings::{JitterShape, Netcode, Settings};
use snapback_shared::sim::Seat;
use snapback_shared::time::{MS, Micros, Tick, percentile, tick_time};

/// The share of a trace's delays that is covered, and at how many moments those are looked up.
const COVERED_PCT: usize = 95;
const TRACE_SAMPLES: Micros = 1000;
/// Allows for the computers on the way.
const MARGIN: Micros = 2 * MS;

/// What nearly every datagram takes between one seat and the server. A spike is not covered.
#[derive(Clone, Copy, Debug)]
pub struct Ways {
    up: Micros,
    down: Micros,
    is_lossy: bool,
    /// Whether the seat waits for the others' inputs, and does not guess them.
    waits: bool,
}

impl Ways {
    /// Of a seat with these settings, whose real network has the round trip `real`.
    pub fn of(settings: &Settings, trace: Option<&LinkTrace>, real: Micros) -> Self {
        let spread = if settings.jitter_shape == JitterShape::Uniform { 1 } else { 2 };
        let way = |planned: Micros, share_pct: u32| {
            let traced = trace.and_then(|trace| {
                let times = (0..TRACE_SAMPLES).map(|step| trace.length(settings) / TRACE_SAMPLES * step);
                let mut delays: Vec<Micros> =
                    times.filter_map(|time| trace.transit(time, settings, share_pct.into())).collect();
                percentile(&mut delays, COVERED_PCT)
            });
            let steady = if settings.latency_is_total { planned.max(real / 2) } else { planned + real / 2 };
            steady + Micros::from(spread * settings.jitter_ms) * MS + traced.unwrap_or(0)
        };
        let (up, down) = settings.one_way_delays();
        Self {
            up: way(up, settings.up_share_pct),
            down: way(down, 100 - settings.up_share_pct),
            is_lossy: settings.loss_pct > 0.0,
            waits: settings.netcode == Netcode::Lockstep,
        }
    }

    /// How far this seat may be behind another and still guess as much, because its inputs get there sooner than the other's get here.
    pub fn lag_behind(self, other: Self) -> Micros {
        ((other.up + self.down) - (self.up + other.down)).max(0) / 2
    }

    /// The ticks for which one of these seats holds its inputs. A lost one comes with the next, a tick later.
    pub fn auto_delay(seats: &[Self], seat: Seat) -> Tick {
        let own = seats[seat];
        let others = seats.iter().enumerate().filter(|&(other, it)| other != seat && it.waits);
        let way = |(_, other): (Seat, &Self)| {
            own.up + other.down + MARGIN + tick_time((own.is_lossy || other.is_lossy).into())
        };
        let longest = others.map(way).max().unwrap_or(0);
        (0..LONGEST_INPUT_DELAY).find(|&ticks| tick_time(ticks) >= longest).unwrap_or(LONGEST_INPUT_DELAY)
    }
}
