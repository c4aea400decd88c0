//! The four netcodes, each against what follows from its definition.

use std::sync::Arc;

use snapback_shared::client::view::{Controls, View};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{UNITS, Vec2};
use snapback_shared::sim::Outcome;
use snapback_shared::time::Tick;
use snapback_study::manipulation::ManipulationCheck;
use snapback_study::measures::Measures;
use snapback_study::script::{Script, Step, Trigger};

use crate::rig::*;
use crate::support::plan_reading::parse;
use crate::support::replays::FirstDifference;

const TICK_MS: f64 = 1000.0 / 60.0;
const NETCODES: [&str; 4] = ["netcode=server", "netcode=lockstep", "netcode=rollback", "netcode=stream"];

fn bobbing(frame: Tick, _: &View) -> Controls {
    hold(Buttons::CROUCH.when(frame % 46 >= 23))
}

/// The first seat's measures in 10 s of a pair with these settings. The manipulation check must find no fault with either's.
#[track_caller]
fn of_pair(words: &str) -> Measures {
    let plan = plan(&content(&field(""), ""), &[words; 2]);
    let played = play_with(&plan, vec![script(bobbing), script(bobbing)], |_| {});
    for (seat, measures) in played.measures.iter().enumerate() {
        let verdict =
            ManipulationCheck::of(&plan).judge(&plan.conditions[0], seat, measures, &Default::default());
        if let Some(miss) = verdict.findings.iter().find(|finding| finding.missed()) {
            panic!("{words}: {} is {:?}, outside {:?}", miss.check.column(), miss.delivered, miss.range);
        }
    }
    played.measures[0].clone()
}

#[track_caller]
fn assert_near(measured: Option<f64>, expected: f64, within: f64) {
    assert!((measured.unwrap() - expected).abs() <= within, "{measured:?} against {expected}");
}

#[test]
fn with_no_delay_all_four_make_the_same_world_of_the_same_inputs() {
    let content = content("", "");
    let checksums = NETCODES.map(|netcode| {
        let player = |seat: Tick| {
            script(move |_, view| {
                // By the tick, since the first frame of play need not come at the same one.
                let tick = view.time_left + 17 * seat;
                let controls = pacing(tick, view);
                let pointer = Vec2::from_px(100 + (tick * 7 % 400) as i32, 40);
                Controls { held: controls.held | Buttons::FIRE.when(tick % 50 < 20), pointer, ..controls }
            })
        };
        let words = format!("level=duel {netcode}");
        let played = play_with(&plan(&content, &[&words, &words]), vec![player(0), player(1)], |_| {});
        assert!(played.ended.shots.len() > 40 && played.measures[0].distance_px > Some(1000.0));
        assert_eq!(played.replay().first_difference(&content), Ok(None));
        (played.ended.checksum, played.stills().len(), played.ended.shots.len())
    });
    assert_eq!(checksums, [checksums[0]; 4]);
}

#[test]
fn the_response_is_the_input_delay_or_the_round_trip() {
    // A key is read just after one frame, so the soonest that can show it is the next.
    for (words, ticks_held) in [
        // 100 ms from seat to seat, and 2 to spare.
        ("netcode=lockstep latency_ms=100", 7.0),
        // 20 ms more on each of the two ways.
        ("netcode=lockstep latency_ms=100 jitter_ms=20", 9.0),
        ("netcode=lockstep latency_ms=100 input_delay_ms=200", 12.0),
        ("netcode=rollback latency_ms=100", 0.0),
        ("netcode=rollback latency_ms=100 jitter_ms=20 loss_pct=10 input_delay_ms=50", 3.0),
    ] {
        let measures = of_pair(words);
        assert_near(measures.response_ms_p50, (ticks_held + 1.0) * TICK_MS, 0.1);
        assert_near(measures.input_held_ms, ticks_held * TICK_MS, 0.1);
        assert_eq!((measures.stall_s, measures.played_s), (Some(0.0), Some(10.0)), "{words}");
    }
    let server = of_pair("latency_ms=100").response_ms_p50.unwrap();
    assert!((102.0..102.0 + 2.0 * TICK_MS).contains(&server));
    assert_near(of_pair("netcode=stream latency_ms=100").response_ms_p50, server, 0.1);
    assert_near(
        of_pair("netcode=stream latency_ms=100 playout_buffer_ms=50").response_ms_p50,
        server + 50.0,
        0.1,
    );
}

#[test]
fn a_game_that_cannot_wait_long_enough_runs_slower_by_the_ratio() {
    // Between them, two seats play their input delays and windows, and two ticks, while word goes there and back.
    let stalled_s = |seconds: f64, ticks_ahead: f64, latency_ms: f64| {
        seconds * (1.0 - (2.0 * ticks_ahead + 2.0) * TICK_MS / (2.0 * latency_ms + 2.0 * TICK_MS))
    };
    let spike = "latency_ms=100 spike_ms=300 spike_for_ms=4000";
    for (words, expected_s) in [
        ("netcode=lockstep latency_ms=200 input_delay_ms=50".into(), stalled_s(10.0, 3.0, 200.0)),
        ("netcode=rollback latency_ms=600".into(), stalled_s(10.0, 15.0, 600.0)),
        (format!("netcode=lockstep {spike}"), stalled_s(4.0, 7.0, 400.0)),
        (format!("netcode=rollback {spike}"), stalled_s(4.0, 15.0, 400.0)),
    ] {
        let measures = of_pair(&words);
        println!("{words}: {:?} s against {expected_s:.2}", measures.stall_s);
        assert_near(measures.stall_s, expected_s, 0.3);
        assert_near(measures.elapsed_s(), 10.0, 0.1);
    }
}

#[test]
fn under_rollback_a_seat_whose_way_down_is_long_falls_behind_once_and_is_not_chased() {
    let seats = ["netcode=rollback latency_ms=400 up_share_pct=0", "netcode=rollback latency_ms=80"];
    let played =
        play_with(&plan(&content(&field(""), ""), &seats), vec![script(bobbing), script(bobbing)], |_| {});
    // The other's inputs take 440 ms, of which 250 ms and a tick can be guessed.
    assert_near(played.measures[0].stall_s, 0.18, 0.03);
    assert_near(played.measures[1].stall_s, 0.0, 0.03);
}

#[test]
fn a_script_goes_by_the_clock_while_the_game_stalls() {
    let seats = ["netcode=lockstep latency_ms=100 input_delay_ms=120 script=surge"; 2];
    let mut plan = Arc::unwrap_or_clone(plan(&content(&field(""), ""), &seats));
    let surge = Step {
        trigger: Trigger::At { ms: 2000, every_ms: None },
        for_ms: Some(3000),
        settings: vec![("latency_ms".into(), "1000".into())],
        freeze_ms: None,
    };
    plan.scripts.insert("surge".into(), Script(vec![surge]));
    let played = play_with(&Arc::new(plan), vec![script(bobbing), script(bobbing)], |_| {});
    // For 3 s the game gets through 8 ticks a second, and what is under way then takes up to 1 s more.
    assert_near(played.measures[0].stall_s, 3.0, 0.7);
}

#[test]
fn a_rollback_comes_of_each_change_of_the_others_keys_and_reaches_back_by_their_way() {
    let measures = of_pair("netcode=rollback latency_ms=150");
    // The other's key changes every 23 frames, and word of it takes 9 ticks.
    assert_near(measures.rollbacks, 600.0 / 23.0, 2.0);
    assert_near(measures.rollback_ms_p99, 150.0, TICK_MS + 0.1);
    assert_eq!((measures.own_error_px, measures.phantom_hits, measures.late_inputs), (None, None, None));
    assert_eq!(measures.guess_error_px, Some(0.0), "to crouch moves nobody");
    let lockstep = of_pair("netcode=lockstep latency_ms=150");
    assert_eq!(
        (lockstep.rollbacks, lockstep.others_error_px, lockstep.phantom_hits),
        (None, None, Some(0.0))
    );
    let server = of_pair("latency_ms=150");
    assert_eq!([server.stall_s, server.rollbacks, server.frames_missed, server.input_held_ms], [None; 4]);
}

#[test]
fn a_stream_misses_the_frames_that_are_lost_and_a_buffer_evens_out_those_that_are_late() {
    assert_eq!(of_pair("netcode=stream latency_ms=100").frames_missed, Some(0.0));
    for fps in [20, 30] {
        assert_eq!(of_pair(&format!("netcode=stream latency_ms=100 fps={fps}")).frames_missed, Some(0.0));
    }
    let lossy = of_pair("netcode=stream latency_ms=100 loss_pct=10");
    assert_near(lossy.frames_missed, lossy.loss_down_pct.unwrap() * 6.0, 3.0);
    let jittery = "netcode=stream latency_ms=100 jitter_ms=25";
    assert!(of_pair(jittery).frames_missed > Some(100.0));
    assert!(of_pair(&format!("{jittery} playout_buffer_ms=60")).frames_missed < Some(30.0));
}

#[test]
fn in_a_stream_the_pointer_is_a_round_trip_old_and_speculation_draws_a_round_trip_ahead() {
    let content = content(&field(""), "");
    let sweeping = |frame: Tick, _: &View| Controls {
        pointer: Vec2::from_px(frame as i32, 100),
        ..hold(Buttons::RIGHT)
    };
    let at_frame_300 =
        |words: &str| play(&content, &format!("latency_ms=200 {words}"), sweeping).views[0][300].clone();
    let [server, stream, speculating] =
        ["", "netcode=stream", "netcode=stream speculate=true"].map(at_frame_300);
    let frames_old = |view: &View| 300 - (view.aim - view.camera).x / UNITS;
    assert_eq!(frames_old(&server), 1);
    assert!((13..=14).contains(&frames_old(&stream)), "{}", frames_old(&stream));
    // A hero runs 210 px a second.
    assert_eq!((speculating.me.pos.x - stream.me.pos.x) / UNITS, 42);
}

#[test]
fn four_bots_finish_a_round_on_a_bad_link_under_each_netcode() {
    let content = content("", "");
    for netcode in NETCODES {
        let words = format!(
            "level=scrapyard duration_s=40 latency_ms=120 jitter_ms=30 reorder=true loss_pct=15 loss_burst=3 {netcode}"
        );
        let played = Played::of(bots(&plan(&content, &[words.as_str(); 4]), 1), &content);
        assert_ne!(played.ended.outcome, Outcome::Interrupted);
        assert!(played.measures[0].progress_pct > Some(10.0) && played.ended.shots.len() > 20, "{netcode}");
        assert_eq!(played.replay().first_difference(&content), Ok(None));
    }
}

#[test]
fn settings_that_contradict_a_netcode_are_refused() {
    for (text, words) in [
        (
            "[defaults]\nnetcode = 'rollback'\nprediction = 'smooth'",
            "`prediction = smooth` contradicts `netcode = rollback`",
        ),
        ("[defaults]\nnetcode = 'stream'\nconceal = true", "contradicts `netcode = stream`"),
        ("[defaults]\np1.netcode = 'lockstep'", "for all of a round's seats"),
        ("players = 5\n[defaults]\nnetcode = 'lockstep'", "up to 4 players"),
        (
            "[defaults]\nnetcode = 'lockstep'\nscript = 'a'\n[[script.a]]\nat_s = 1\nknockback = true",
            "each client runs the world",
        ),
    ] {
        let refusal = parse(text).map(drop).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(parse("[defaults]\np1.netcode = 'stream'").is_ok());
}
