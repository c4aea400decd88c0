//! The one declaration of every setting. Parsing, range checks, help and export columns all come from it.

use super::value::{
    Curve, Domain, Equalize, JitterShape, Network, OrAuto, OrUnset, Prediction, Updates, Value,
};

/// What a setting governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The world that all seats share, so no seat can have its own value.
    Round,
    /// One seat's rules.
    Seat,
    /// The emulated network.
    Link,
    /// The client.
    Client,
    /// Latency compensation.
    Compensation,
    /// Update policies.
    Updates,
    /// Bots.
    Bots,
}

/// One row of the table.
#[derive(Clone, Copy)]
pub struct Setting {
    /// Its name in plans, in `--set` and in the export.
    pub key: &'static str,
    /// What it governs.
    pub group: Group,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// What it means.
    pub help: &'static str,
    /// What it accepts.
    pub domain: fn() -> Domain,
    /// Its value in these settings, as text.
    pub get: fn(&Settings) -> String,
    pub(super) set: fn(&mut Settings, &str) -> Result<(), String>,
}

macro_rules! range {
    () => {
        0..=0
    };
    ($range:expr) => {
        $range
    };
}

macro_rules! settings {
    ($($group:ident { $($key:ident: $kind:ty = $default:expr $(, in $range:expr)?, $unit:literal, $help:literal;)+ })+) => {
        /// Everything that a plan can vary, as it holds for one seat in one round.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings { $($(#[doc = $help] pub $key: $kind,)+)+ }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($($key: $default,)+)+ }
            }
        }

        /// Every setting, in the order of the export's columns.
        pub const SETTINGS: &[Setting] = &[$($(Setting {
            key: stringify!($key),
            group: Group::$group,
            unit: $unit,
            help: $help,
            domain: || <$kind>::domain(range!($($range)?)),
            get: |settings| settings.$key.to_string(),
            set: |settings, text| <$kind>::read(text, range!($($range)?)).map(|value| settings.$key = value),
        },)+)+];
    };
}

settings! {
    Round {
        level: String = "scrapyard".into(), "", "The level that is played.";
        duration_s: u32 = 120, in 1..=3600, "s", "The round's time limit.";
        countdown_s: u32 = 3, in 0..=60, "s", "The least time from Ready to play.";
        target_scale_pct: u32 = 100, in 25..=400, "%", "Scales the size of enemies and weak points, but not a boss's body.";
        enemy_pace_pct: u32 = 100, in 10..=400, "%", "Scales how fast enemies move.";
        watch: String = "none".into(), "", "Makes the round a clip: players watch this stored track being run.";
        reference: bool = false, "", "Tells the players that this round is the perfect reference.";
        targets: u32 = 20, in 1..=1000, "", "range: how many targets a round has.";
        target_px: u32 = 32, in 4..=96, "px", "range: the width of a target, which is square.";
        target_speed_px_s: u32 = 0, in 0..=1000, "px/s", "range: how fast a target moves.";
        target_distance_px: u32 = 160, in 20..=260, "px", "range: how far from the pointer a target's centre appears.";
        target_turn_hz: f64 = 0.0, in 0..=20, "Hz", "range: how often a target turns to a random direction; at 0 it only rebounds from the edges.";
        target_limit_ms: u32 = 5000, in 100..=60_000, "ms", "range: how long a target stays unless it is hit.";
        target_gap_ms: u32 = 700, in 0..=10_000, "ms", "range: the pause before each target.";
    }
    Seat {
        lives: u32 = 0, in 0..=99, "", "Lives for each hero; 0 is unlimited.";
        knockback: bool = false, "", "Hits push the hero, which a client cannot predict.";
        weapons: String = "all".into(), "", "Restricts the loadout, with unlimited reserve: names joined by +.";
        hitscan: bool = false, "", "Every shot lands at once on the point aimed at, as through a scope.";
        script: String = "none".into(), "", "The name of one of the plan's scripts, which change settings within the round.";
        update_hz: u32 = 60, in 1..=60, "Hz", "Snapshots a second.";
    }
    Link {
        latency_ms: u32 = 0, in 0..=3000, "ms", "The round trip that is added or, with latency_is_total, the whole one.";
        latency_is_total: bool = false, "", "latency_ms includes the real network, as it is measured, so the emulator adds only what is missing.";
        jitter_ms: u32 = 0, in 0..=1000, "ms", "Variation of each datagram's delay, each way.";
        loss_pct: f64 = 0.0, in 0..=75, "%", "Datagrams lost, each way.";
        up_share_pct: u32 = 50, in 0..=100, "%", "The part of the latency on the way to the server.";
        jitter_shape: JitterShape = JitterShape::Uniform, "", "The distribution of the jitter.";
        reorder: bool = false, "", "Lets a datagram overtake the one before it.";
        loss_burst: f64 = 1.0, in 1..=30, "datagrams", "Mean length of a run of losses; 1 makes losses independent.";
        duplicate_pct: f64 = 0.0, in 0..=100, "%", "Datagrams delivered twice, each way.";
        rate_kbps: u32 = 0, in 0..=1_000_000, "kbit/s", "Limit on UDP payload, each way; 0 is unlimited.";
        spike_ms: u32 = 0, in 0..=3000, "ms", "Extra round trip during a spike.";
        spike_every_s: u32 = 10, in 1..=3600, "s", "Time from one spike to the next.";
        spike_for_ms: u32 = 500, in 1..=60_000, "ms", "Length of a spike.";
        trace: String = "none".into(), "", "A file of delays or delivery times, such as a log of ping, which is looped and added to the link.";
        trace_step_ms: OrUnset = OrUnset(None), in 1..=3_600_000, "ms", "The time between the lines of a trace that has no times. If unset, one-way delays are 10 ms apart, ping has its own pace, and other round trips are refused.";
        network: Network = Network::None, "", "A preset of latency_ms, jitter_ms and loss_pct.";
    }
    Client {
        local_delay_ms: u32 = 0, in 0..=1000, "ms", "Added delay before input is used.";
        input_buffer_ms: OrAuto = OrAuto(None), in 0..=1000, "ms", "How long before its tick an input is timed to arrive, at the link's usual delay. auto is 2 ms plus the link's steady jitter and loss, and never covers a spike.";
        fps: u32 = 0, in 0..=500, "Hz", "A frame cap; 0 follows the display.";
        response_patch: bool = false, "", "Shows a corner patch that flips at each response, for a photodiode.";
        show_results: bool = true, "", "Shows the round's time, kills and deaths at its end, before any ratings.";
        prediction: Prediction = Prediction::Off, "", "How the player's own hero is drawn.";
        snap_px: u32 = 196, in 1..=10_000, "px", "snap: corrects the hero when the received state is this far away.";
        snap_hit_x_px: u32 = 192, in 0..=10_000, "px", "snap: corrects the hero when damage happened more than this far across.";
        snap_hit_y_px: u32 = 144, in 0..=10_000, "px", "snap: corrects the hero when damage happened more than this far up or down.";
        settle: bool = true, "", "snap: also corrects an error that remains at rest; false is the published rule.";
        smooth_ms: u32 = 100, in 1..=2000, "ms", "smooth and adaptive: the time over which a correction is eased.";
    }
    Compensation {
        interpolation_ms: u32 = 0, in 0..=2000, "ms", "Shows others this far in the past.";
        interpolation_curve: Curve = Curve::Linear, "", "The path drawn between two updates.";
        extrapolation_ms: u32 = 0, in 0..=2000, "ms", "Carries others forward by at most this much, toward the server's present.";
        time_warp_ms: u32 = 0, in 0..=4000, "ms", "The furthest that the server rewinds to judge a shot.";
        equalize: Equalize = Equalize::Off, "", "Delays a nearer seat to match the farthest.";
        conceal: bool = false, "", "A shot's flash, sound and tracer appear at once.";
        show_ping: bool = false, "", "Shows the measured round trip.";
        ping_offset_ms: u32 = 0, in 0..=3000, "ms", "Added to the round trip that is shown, as a placebo.";
        show_ghost: bool = false, "", "Shows the hero as last received from the server.";
        aim_assist_pct: u32 = 0, in 0..=100, "%", "Pulls the aim this part of the way to a near target.";
    }
    Updates {
        updates: Updates = Updates::Full, "", "When other heroes and enemies are sent.";
        threshold_px: f64 = 8.0, in 0..=10_000, "px", "dead-reckoning and hybrid-strategy: the model's greatest error; 0 turns this limit off.";
        threshold_px_s: f64 = 0.0, in 0..=10_000, "px s", "dead-reckoning and hybrid-strategy: the model's greatest error summed over time since the last update; 0 turns this limit off.";
        strategy_threshold_px: f64 = 0.0, in 0..=10_000, "px", "hybrid-strategy: replaces threshold_px while on a strategy path; 0 does not.";
        converge_ms: u32 = 100, in 0..=2000, "ms", "dead-reckoning and hybrid-strategy: the time to blend into a new update.";
    }
    Bots {
        bot_skill: u32 = 50, in 0..=100, "", "A bot's speed and precision.";
        bot_bravery: u32 = 50, in 0..=100, "", "A bot's readiness to advance under threat.";
    }
}
