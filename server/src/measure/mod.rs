//! Turns what happened in a round into the numbers and rows of its record.

mod drawn;
mod meter;
mod outage;
mod phantom;
mod position_history;
mod range;
mod rivalry;
mod rows;
mod wire;

pub(crate) use drawn::from_draw_log;
pub(crate) use meter::{Meter, Traffic};
pub(crate) use position_history::PositionHistory;
pub(crate) use range::{mark_shots_at_no_target, target_rows};
pub(crate) use rivalry::{Sighting, who_saw_first};
pub(crate) use rows::{aim_points, change_row, event_rows, shot_rows};
pub(crate) use wire::WireLog;

use snapback_shared::physics::geometry::UNITS;
use snapback_shared::settings::{Equalize, Settings};
use snapback_shared::sim::interaction::Act;
use snapback_shared::sim::{Seat, World};
use snapback_shared::technique::Hook;
use snapback_shared::time::{TICK_HZ, Tick, as_ms};
use snapback_study::measures::{Measures, rounded};

fn seconds(ticks: Tick) -> f64 {
    rounded(f64::from(ticks) / f64::from(TICK_HZ))
}

fn pixels(units: impl Into<f64>) -> f64 {
    rounded(units.into() / f64::from(UNITS))
}

fn count(count: u32) -> Option<f64> {
    Some(f64::from(count))
}

/// What the server measures by itself for one seat.
pub(crate) fn seat(
    world: &World,
    seat: Seat,
    settings: &Settings,
    meter: &mut Meter,
    mut traffic: Option<Traffic>,
    wire: Option<&WireLog>,
) -> Measures {
    let crossed = |of: fn(&Traffic) -> u64| traffic.as_ref().map(|traffic| of(traffic) as f64);
    let is_relayed = settings.netcode.is_relayed();
    let may_pad = settings.equalize != Equalize::Off || world.content.has_hook(settings, Hook::Adapt);
    let mut measures = Measures {
        played_s: Some(seconds(world.played)),
        wait_s: (world.played > 0).then(|| seconds(world.tick + 1 - world.played)),
        loss_up_pct: wire.and_then(WireLog::loss_up_pct),
        rtt_ms_p50: meter.round_trips.percentile_ms(50),
        rtt_ms_p99: meter.round_trips.percentile_ms(99),
        real_rtt_ms: meter.real_round_trip.map(as_ms),
        input_wait_ms_p50: meter.waits.percentile_ms(50),
        late_inputs: count(meter.late_inputs).filter(|_| !is_relayed),
        input_held_ms: (is_relayed && world.played > 0)
            .then(|| as_ms(meter.input_held / i64::from(world.played))),
        bytes_up: crossed(|traffic| traffic.up.bytes),
        bytes_down: crossed(|traffic| traffic.down.bytes),
        packets_up: crossed(|traffic| traffic.up.packets),
        packets_down: crossed(|traffic| traffic.down.packets),
        entity_updates: (!is_relayed).then_some(meter.entity_updates as f64),
        padding_ms: ((may_pad || meter.padding > 0) && world.played > 0)
            .then(|| as_ms(meter.padding / i64::from(world.played))),
        ..Measures::default()
    };
    measures.link_error_ms_p99 = traffic.as_mut().and_then(|traffic| traffic.lateness.percentile_ms(99));
    // Someone who watches a clip has no hero, and so no deaths or shots: not even zero.
    if world.rules().hero {
        measures.merge(&hero_measures(world, seat));
        measures.idle_s = Some(seconds(meter.longest_idle));
    }
    measures.merge(&range::measures(world));
    measures
}

/// 1 for a win, and half of that for a draw.
fn won(world: &World, seat: Seat) -> Option<f64> {
    let winners = (0..world.heroes.len()).filter(|&seat| world.won(seat) == Some(true));
    let prize = if winners.count() > 1 { 0.5 } else { 1.0 };
    world.won(seat).map(|won| if won { prize } else { 0.0 })
}

/// What a seat's hero did.
fn hero_measures(world: &World, seat: Seat) -> Measures {
    let (hero, rules) = (&world.heroes[seat], world.rules());
    let tally = hero.tally;
    let acts = |counts: [u32; 4], act: Act| count(counts[act as usize]).filter(|_| rules.actions);
    let (attempts, accepted) = (hero.actor.attempts, hero.actor.accepted);
    Measures {
        alive_s: Some(seconds(tally.alive)),
        deaths: count(tally.deaths),
        falls: count(tally.falls),
        damage_taken: Some(tally.damage_taken.into()),
        kills: count(tally.kills),
        progress_pct: rules.boss.then(|| f64::from(world.progress) / 10.0),
        distance_px: Some(pixels(tally.distance as f64)),
        commands: count(tally.commands),
        bumps: count(tally.bumps),
        score: world.won(seat).and(count(hero.score)),
        won: won(world, seat),
        kill_difference: rivalry::kill_difference(world, seat),
        attempts_punch: acts(attempts, Act::Punch),
        accepted_punch: acts(accepted, Act::Punch),
        attempts_handshake: acts(attempts, Act::Handshake),
        accepted_handshake: acts(accepted, Act::Handshake),
        attempts_rps: acts(attempts, Act::Roshambo),
        accepted_rps: acts(accepted, Act::Roshambo),
        attempts_wave: acts(attempts, Act::Wave),
        accepted_wave: acts(accepted, Act::Wave),
        ..Measures::default()
    }
}
