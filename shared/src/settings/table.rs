//! The one declaration of every setting. Parsing, checks, help, the export's columns and the report's words all come from it.

use super::idle::Idle::*;
use super::labels::Labels;
use super::range::RangeSettings;
use super::row::Lag::{ByFalling, ByRising};
use super::row::{USUAL, settings};
use super::value::{
    Curve, Equalize, JitterShape, Netcode, Network, OrAuto, OrUnset, Prediction, Sight, Updates,
};

/// Where a client draws from snapshots.
const SERVER: &[Netcode] = &[Netcode::Server];
/// Where the server's is the only world.
const ONE_WORLD: &[Netcode] = &[Netcode::Server, Netcode::Stream];
/// Where the client aims.
const CLIENT_AIMS: &[Netcode] = &[Netcode::Server, Netcode::Lockstep, Netcode::Rollback];

settings! {
    /// Everything that a plan can vary, as it holds for one seat in one round.
    Settings with range: RangeSettings, labels: Labels;

    Round {
        level: String = "scrapyard".into(), "", "The level that is played.",
            USUAL.builds_round();
        duration_s: u32 = 120, in 1..=3600, "s", "The round's time limit.",
            USUAL.called("time limit").builds_round();
        countdown_s: u32 = 3, in 0..=60, "s", "The least time from Ready to play.",
            USUAL.builds_round();
        target_scale_pct: u32 = 100, in 25..=400, "%", "Scales the size of enemies and weak points, but not a boss's body.",
            USUAL.idle(&[OnRange, NoEnemies]);
        enemy_pace_pct: u32 = 100, in 10..=400, "%", "Scales how fast enemies move.",
            USUAL.read_once().idle(&[OnRange, NoEnemies]);
        watch: String = "none".into(), "", "Makes the round a clip: players watch this stored track being run.",
            USUAL.called("clip").builds_round();
        reference: bool = false, "", "Tells the players that this round is the perfect reference.",
            USUAL.called("declared reference").read_once();
    }
    Seat {
        lives: u32 = 0, in 0..=99, "", "Lives for each hero; 0 is unlimited.",
            USUAL.builds_round().zero_or_at_least(1).idle(&[OnRange, Clip]);
        knockback: bool = false, "", "Hits push the hero, which a client cannot predict.",
            USUAL.shapes_world().idle(&[OnRange, NoHarm, Clip]);
        weapons: String = "all".into(), "", "Restricts the loadout, with unlimited reserve: names joined by +.",
            USUAL.builds_round().idle(&[NoWeapons]);
        hitscan: bool = false, "", "Every shot lands at once on the point aimed at, as through a scope.",
            USUAL.shapes_world().idle(&[NoWeapons]);
        script: String = "none".into(), "", "The name of one of the plan's scripts, which change settings within the round.",
            USUAL.read_once();
        update_hz: u32 = 60, in 1..=60, "Hz", "Snapshots or, in a stream, frames a second.",
            USUAL.only_under(ONE_WORLD).called("update rate").lags(ByFalling);
        sight: Sight = Sight::All, "", "line: a rival is shown only with a clear line to them.",
            USUAL.read_once().idle(&[NoRivals]);
        netcode: Netcode = Netcode::Server, "", "How the game crosses the network. lockstep and rollback are for all seats, and stream for any.",
            USUAL.builds_round();
    }
    Link {
        latency_ms: u32 = 0, in 0..=3000, "ms", "The round trip that is added or, with latency_is_total, the whole one.",
            USUAL.in_preset().lags(ByRising).idle(&[RelayedAlone]);
        latency_is_total: bool = false, "", "latency_ms includes the real network, as it is measured, so the emulator adds only what is missing.",
            USUAL.called("allowance for the real network").idle(&[NoLatency]);
        jitter_ms: u32 = 0, in 0..=1000, "ms", "Variation of each datagram's delay, each way.",
            USUAL.in_preset().lags(ByRising).idle(&[RelayedAlone]);
        loss_pct: f64 = 0.0, in 0..=75, "%", "Datagrams lost, each way.",
            USUAL.called("packet loss").in_preset().lags(ByRising).idle(&[RelayedAlone]);
        up_share_pct: u32 = 50, in 0..=100, "%", "The part of the latency on the way to the server.",
            USUAL.called("uplink's share of the latency").idle(&[NoRoundTrip]);
        jitter_shape: JitterShape = JitterShape::Uniform, "", "The distribution of the jitter.",
            USUAL.idle(&[NoJitter]);
        reorder: bool = false, "", "Lets a datagram overtake the one before it.",
            USUAL.called("reordering").idle(&[SteadyLink]);
        loss_burst: f64 = 1.0, in 1..=30, "datagrams", "Mean length of a run of losses; 1 makes losses independent.",
            USUAL.called("length of loss bursts").idle(&[NoLoss]);
        duplicate_pct: f64 = 0.0, in 0..=100, "%", "Datagrams delivered twice, each way.",
            USUAL.called("duplication");
        rate_kbps: u32 = 0, in 0..=1_000_000, "kbit/s", "Limit on UDP payload, each way; 0 is unlimited.",
            USUAL.called("rate limit").zero_or_at_least(32).lags(ByFalling);
        spike_ms: u32 = 0, in 0..=3000, "ms", "Extra round trip during a spike.",
            USUAL.called("height of spikes").lags(ByRising).idle(&[RelayedAlone, EndsBeforeSpike]);
        spike_every_s: u32 = 10, in 1..=3600, "s", "Time from one spike to the next.",
            USUAL.called("period of spikes").idle(&[NoSpikes, EndsBeforeSpike]);
        spike_for_ms: u32 = 500, in 1..=60_000, "ms", "Length of a spike.",
            USUAL.called("length of spikes").idle(&[NoSpikes, EndsBeforeSpike]);
        trace: String = "none".into(), "", "A file of delays or delivery times, such as a log of ping, which is looped and added to the link.",
            USUAL.builds_round().idle(&[RelayedAlone]);
        trace_step_ms: OrUnset = OrUnset(None), in 1..=3_600_000, "ms", "The time between the lines of a trace that has no times. If unset, one-way delays are 10 ms apart, ping has its own pace, and other round trips are refused.",
            USUAL.read_once().has_no_threshold().idle(&[NoTrace, TimedTrace]);
        network: Network = Network::None, "", "A preset of latency_ms, jitter_ms and loss_pct.";
    }
    Client {
        local_delay_ms: u32 = 0, in 0..=1000, "ms", "Added delay before input is used.",
            USUAL.lags(ByRising).idle(&[Clip]);
        input_buffer_ms: OrAuto = OrAuto(None), in 0..=1000, "ms", "How long before its tick an input is timed to arrive, at the link's usual delay. auto is 2 ms plus the link's steady jitter and loss, and never covers a spike.",
            USUAL.only_under(ONE_WORLD).lags(ByRising).idle(&[Clip]);
        fps: u32 = 0, in 0..=500, "Hz", "A frame cap; 0 follows the display.",
            USUAL.called("frame cap").zero_or_at_least(5).lags(ByFalling);
        frame_jitter_ms: f64 = 0.0, in 0..=400, "ms", "The standard deviation of frame times, around the mean that fps sets.",
            USUAL.called("frame time variation").lags(ByRising);
        frame_trace: String = "none".into(), "", "A file of frame times, as PresentMon and MangoHud write them, which is looped.",
            USUAL.called("frame time trace").builds_round();
        audio_delay_ms: u32 = 0, in 0..=2000, "ms", "Holds sound effects back, and not the picture.",
            USUAL.lags(ByRising);
        response_patch: bool = false, "", "Shows a corner patch that flips at each response, for a photodiode.",
            USUAL.idle(&[Clip]);
        show_results: bool = true, "", "Shows the round's time, kills and deaths at its end, before any ratings.",
            USUAL.read_once();
        prediction: Prediction = Prediction::Off, "", "How the player's own hero is drawn.",
            USUAL.only_under(SERVER).idle(&[Clip]);
        snap_px: u32 = 196, in 1..=10_000, "px", "snap: corrects the hero when the received state is this far away.",
            USUAL.called("snap distance").idle(&[NoSnapping]);
        snap_hit_x_px: u32 = 192, in 0..=10_000, "px", "snap: corrects the hero when damage happened more than this far across.",
            USUAL.called("horizontal snap distance on a hit").idle(&[NoSnapping]);
        snap_hit_y_px: u32 = 144, in 0..=10_000, "px", "snap: corrects the hero when damage happened more than this far up or down.",
            USUAL.called("vertical snap distance on a hit").idle(&[NoSnapping]);
        settle: bool = true, "", "snap: also corrects an error that remains at rest; false is the published rule.",
            USUAL.called("correction at rest").idle(&[NoSnapping]);
        smooth_ms: u32 = 100, in 1..=2000, "ms", "smooth and adaptive: the time over which a correction is eased.",
            USUAL.called("smoothing time").idle(&[NoEasing]);
    }
    Compensation {
        input_delay_ms: OrAuto = OrAuto(None), in 0..=1000, "ms", "lockstep and rollback: how long one's own input is held, to the nearest tick. auto covers the way to the farthest seat under lockstep, and is 0 under rollback.",
            USUAL.lags(ByRising).idle(&[NotRelayed]);
        rollback_ms: u32 = 250, in 0..=1000, "ms", "rollback: how far a client runs ahead of the others' inputs before it waits.",
            USUAL.called("rollback window").idle(&[NoRollback, OnePlayer]);
        playout_buffer_ms: u32 = 0, in 0..=1000, "ms", "stream: how long frames are held to even them out.",
            USUAL.lags(ByRising).idle(&[NoStream]);
        speculate: bool = false, "", "stream: the server sends the frame that it expects a round trip ahead.",
            USUAL.called("speculation").idle(&[NoStream]);
        interpolation_ms: u32 = 0, in 0..=2000, "ms", "Shows others this far in the past.",
            USUAL.only_under(SERVER);
        interpolation_curve: Curve = Curve::Linear, "", "The path drawn between two updates.",
            USUAL.idle(&[NoInterpolation, Modelled]);
        extrapolation_ms: u32 = 0, in 0..=2000, "ms", "Carries others forward by at most this much, toward the server's present.",
            USUAL.only_under(SERVER);
        time_warp_ms: u32 = 0, in 0..=4000, "ms", "The furthest that the server rewinds to judge a shot.",
            USUAL.only_under(ONE_WORLD).idle(&[UnderHalfTick, NoWeapons]);
        equalize: Equalize = Equalize::Off, "", "Delays a nearer seat to match the farthest.",
            USUAL.only_under(ONE_WORLD).called("delay equalization").idle(&[OnePlayer]);
        conceal: bool = false, "", "A shot's flash, sound and tracer appear at once.",
            USUAL.only_under(SERVER).called("concealment").idle(&[NoWeapons]);
        show_ping: bool = false, "", "Shows the measured round trip.",
            USUAL.called("ping display");
        ping_offset_ms: u32 = 0, in 0..=3000, "ms", "Added to the round trip that is shown, as a placebo.",
            USUAL.called("offset of the ping display");
        show_ghost: bool = false, "", "Shows the hero as last received from the server.",
            USUAL.only_under(SERVER).called("ghost display").idle(&[Clip]);
        aim_assist_pct: u32 = 0, in 0..=100, "%", "Pulls the aim this part of the way to a near target.",
            USUAL.only_under(CLIENT_AIMS).idle(&[NoEnemies, NoWeapons]);
        technique: String = "none".into(), "", "A technique of your own: a script among the content, NAME.rhai. param.KEY are its own settings.",
            USUAL.builds_round();
    }
    Updates {
        updates: Updates = Updates::Full, "", "When other heroes and enemies are sent.",
            USUAL.only_under(SERVER).called("update policy").idle(&[NobodyToSend]);
        threshold_px: f64 = 8.0, in 0..=10_000, "px", "dead-reckoning and hybrid-strategy: the model's greatest error; 0 turns this limit off.",
            USUAL.called("spatial threshold").idle(&[NoModel, NobodyToSend]);
        threshold_px_s: f64 = 0.0, in 0..=10_000, "px s", "dead-reckoning and hybrid-strategy: the model's greatest error summed over time since the last update; 0 turns this limit off.",
            USUAL.called("time-space threshold").idle(&[NoModel, NobodyToSend]);
        strategy_threshold_px: f64 = 0.0, in 0..=10_000, "px", "hybrid-strategy: replaces threshold_px while on a strategy path; 0 does not.",
            USUAL.idle(&[NoStrategies, NobodyToSend, NoPaths]);
        converge_ms: u32 = 100, in 0..=2000, "ms", "dead-reckoning and hybrid-strategy: the time to blend into a new update.",
            USUAL.called("convergence time").idle(&[NoModel, NobodyToSend]);
    }
    Bots {
        bot_skill: u32 = 50, in 0..=100, "", "A bot's speed and precision.",
            USUAL.read_once().has_no_threshold();
        bot_bravery: u32 = 50, in 0..=100, "", "A bot's readiness to advance under threat.",
            USUAL.read_once().has_no_threshold();
    }
}
