//! `outage_s` and the measured loss, against faults of a known length.

use std::ops::Range;

use snapback_lab::virtual_time::{Desk, Lab};
use snapback_shared::net::link::Link;
use snapback_shared::settings::Settings;
use snapback_shared::time::{Micros, SECOND, Tick};
use snapback_study::manipulation::ManipulationCheck;
use snapback_study::measures::Measures;

use crate::rig::*;

/// The measures of a round of 8 s, and the checks that it fails.
fn judged(
    words: &str,
    script: ScriptedPlayer,
    meddle: impl FnMut(&mut Lab),
) -> (Measures, Vec<&'static str>) {
    let plan = plan(&content(&field(""), ""), &[&format!("duration_s=8 latency_ms=100 {words}")]);
    let measures = play_with(&plan, vec![script], meddle).measures.remove(0);
    let verdict = ManipulationCheck::of(&plan).judge(&plan.conditions[0], 0, &measures, &Default::default());
    (
        measures,
        verdict
            .findings
            .iter()
            .filter(|finding| finding.missed())
            .map(|finding| finding.check.column())
            .collect(),
    )
}

/// Cuts one of the desk's wires during these ticks of play.
fn cutting(wire: fn(&mut Desk) -> &mut Link, ticks: Range<Tick>) -> impl FnMut(&mut Lab) {
    move |lab| {
        let (now, cut) = (lab.now, ticks.contains(&ticks_played(lab)));
        match wire(&mut lab.desks[0]) {
            wire if cut => wire.emulate(now, &Settings { loss_pct: 100.0, ..Settings::default() }, None, 1),
            wire => wire.clean(),
        }
    }
}

#[track_caller]
fn assert_near(measured: Option<f64>, expected: f64, within: f64) {
    assert!((measured.unwrap() - expected).abs() <= within, "{measured:?} for {expected}");
}

#[test]
fn a_cut_in_either_direction_is_an_outage_and_a_loss_of_its_own_length() {
    for ticks in [120..360, 240..481] {
        let (down, flags) = judged("", script(pacing), cutting(|desk| &mut desk.down, ticks));
        assert_near(down.outage_s, 4.0, 0.07);
        assert_near(down.loss_down_pct, 50.0, 0.7);
        assert_eq!(down.loss_up_pct, Some(0.0));
        assert!(flags.contains(&"outage_s") && flags.contains(&"loss_down_pct"), "{flags:?}");
    }
    let (up, flags) = judged("", script(pacing), cutting(|desk| &mut desk.up, 120..240));
    assert_near(up.outage_s, 2.0, 0.02);
    assert_near(up.loss_up_pct, 25.0, 0.3);
    assert_eq!(up.loss_down_pct, Some(0.0));
    assert!(flags.contains(&"outage_s") && flags.contains(&"loss_up_pct"), "{flags:?}");
}

#[test]
fn stalls_under_the_timeout_add_up_whoever_has_them_and_count_once() {
    let freeze = |server: bool| {
        let (mut stalls, mut next) = (0, Micros::MIN);
        move |lab: &mut Lab| {
            if ticks_played(lab) >= 30 && stalls < 4 && lab.now >= next {
                (stalls, next) = (stalls + 1, lab.now + 3 * SECOND / 2);
                *(if server { &mut lab.server_frozen_until } else { &mut lab.desks[0].frozen_until }) =
                    lab.now + SECOND;
            }
        }
    };
    for server in [false, true] {
        let (measures, flags) = judged("", script(pacing), freeze(server));
        // After the server's stall, its next snapshot still has the link's delay to go.
        assert_near(measures.outage_s, 4.0, 0.1);
        assert!(flags.contains(&"outage_s"));
    }
    let mut hidden = script(pacing);
    hidden.stalls = |frame| frame >= 360;
    assert_near(judged("", hidden, |_| {}).0.outage_s, 2.0, 0.1);
}

#[test]
fn what_the_plan_asks_for_is_no_outage_and_a_cut_is_still_found_among_it() {
    let links = [
        "",
        "loss_pct=40 loss_burst=20",
        "spike_ms=2000 spike_every_s=4",
        "update_hz=1 fps=5",
        "jitter_ms=200 jitter_shape=pareto",
    ];
    for words in links {
        let (measures, flags) = judged(words, script(pacing), |_| {});
        assert_eq!((measures.outage_s, flags), (Some(0.0), Vec::new()), "{words}");
    }
    let (measures, _) =
        judged("update_hz=5 loss_pct=10", script(pacing), cutting(|desk| &mut desk.down, 120..360));
    assert_near(measures.outage_s, 4.0, 0.25);
}
