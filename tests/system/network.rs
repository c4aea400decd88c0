//! What the network promises: the delay that was asked for, honest measures, and nothing lost.

use std::net::SocketAddr;
use std::sync::Arc;

use snapback::builtin;
use snapback_bots::Bot;
use snapback_lab::virtual_time::{self, Lab};
use snapback_shared::client::view::{Controls, Cue, Select, View};
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::physics::command::Buttons;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::random::Stream;
use snapback_shared::sim::Outcome;
use snapback_shared::sim::event::Event;
use snapback_shared::time::{MS, SECOND};
use snapback_study::entries::Entry;
use snapback_study::plan::{Overrides, Plan};

use crate::rig::*;

fn checksums(entries: &[Entry]) -> Vec<u64> {
    entries
        .iter()
        .filter_map(|entry| if let Entry::Ended(ended) = entry { Some(ended.checksum) } else { None })
        .collect()
}

fn classic(set: &[(&str, &str)]) -> Arc<Plan> {
    let set = set.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    Arc::new(Plan::load("classic", builtin::sources(), &Overrides { set, ..Overrides::default() }).unwrap())
}

#[test]
fn the_same_seed_gives_the_same_session_and_another_seed_another() {
    let plan = classic(&[("duration_s", "12"), ("jitter_ms", "20"), ("loss_pct", "5")]);
    let [first, again, other] = [1, 1, 2].map(|seed| bots(&plan, seed));
    assert_eq!(checksums(&first).len(), 10);
    assert!(first == again);
    assert_ne!(checksums(&first), checksums(&other));
}

#[test]
fn round_trip_and_response_are_those_of_the_condition() {
    let content = content(&field(""), "");
    for latency in [0.0, 35.0, 100.0, 800.0, 3000.0] {
        for prediction in ["off", "snap", "reconcile"] {
            let measures =
                &play(&content, &format!("latency_ms={latency} prediction={prediction}"), pacing).measures[0];
            let (round_trip, response) = (measures.rtt_ms_p50.unwrap(), measures.response_ms_p50.unwrap());
            assert!((round_trip - latency).abs() < 0.02, "{round_trip} for {latency}");
            let allowed = if prediction == "off" { latency..=latency + 35.0 } else { 0.0..=17.0 };
            assert!(allowed.contains(&response), "{response} for {latency}, {prediction}");
            assert_eq!(measures.late_inputs, Some(0.0));
            assert!((2.0..2.2).contains(&measures.input_wait_ms_p50.unwrap()));
        }
    }
}

#[test]
fn the_countdown_is_as_long_at_800_ms_as_at_none() {
    let content = content(&field(""), "");
    let start =
        |latency| play(&content, &format!("duration_s=1 latency_ms={latency}"), pacing).replay().start;
    assert_eq!([0, 800].map(start), [180; 2]);
}

#[test]
fn a_trace_that_starts_with_the_longest_delay_is_played_through() {
    let mut plan = Plan::clone(&plan(&content(&field(""), ""), &["trace=slow"]));
    plan.add_trace("slow", LinkTrace::Plain([vec![9 * SECOND; 100], vec![0; 9000]].concat().into()));
    assert_eq!(play_with(&Arc::new(plan), vec![script(pacing)], |_| {}).ended.outcome, Outcome::TimeUp);
}

#[test]
fn a_real_networks_delay_comes_on_top_and_is_measured() {
    let played =
        play_with(&plan(&content(&field(""), ""), &["latency_ms=100"]), vec![script(pacing)], |lab| {
            let (now, desk) = (lab.now, &mut lab.desks[0]);
            if now < 10 * MS {
                for wire in [&mut desk.up, &mut desk.down] {
                    wire.emulate(now, &settings("latency_ms=30"), None, 1);
                }
            }
        });
    assert!((played.measures[0].rtt_ms_p50.unwrap() - 130.0).abs() < 0.02);
}

#[test]
fn position_error_is_the_distance_run_in_the_delay() {
    let content = content(&field(""), "");
    let error = |words| play(&content, words, |_, _| hold(Buttons::RIGHT)).measures[0].own_error_px.unwrap();
    // 210 px/s for the 200 ms of one direction is 42 px, behind without prediction and ahead with it.
    assert!(error("latency_ms=0") < 0.01);
    assert!((38.0..46.0).contains(&error("latency_ms=400")));
    assert!((38.0..46.0).contains(&error("latency_ms=400 prediction=reconcile")));
    assert!(error("latency_ms=400 up_share_pct=100") < 0.01);
}

#[test]
fn a_frame_stall_shows_in_the_response_time() {
    let plan = plan(&content(&field(""), ""), &["prediction=snap"]);
    let response = |stalls| {
        let mut script = script(|frame, _| hold(Buttons::RIGHT.when(frame >= 100)));
        script.stalls = stalls;
        play_with(&plan, vec![script], |_| {}).measures[0].response_ms_p50.unwrap()
    };
    assert!(response(|_| false) < 17.0);
    // The twelve frames after the key press are not drawn, so the thirteenth is the first to show it.
    assert!((response(|frame| (101..=112).contains(&frame)) - 13.0 * 1000.0 / 60.0).abs() < 0.01);
}

#[test]
fn a_stalled_computer_leaves_no_lasting_delay() {
    let plan = plan(&content(&field(""), ""), &["latency_ms=200"]);
    for server in [false, true] {
        let played = play_with(&plan, vec![script(pacing)], |lab| match ticks_played(lab) {
            60 if server && lab.server_frozen_until == 0 => lab.server_frozen_until = lab.now + 700 * MS,
            60 if !server => lab.desks[0].frozen_until = lab.now + 700 * MS,
            _ => {}
        });
        assert!(
            played.measures[0].response_ms_p99.unwrap() > 300.0
                || played.measures[0].late_inputs > Some(30.0),
            "the stall was felt"
        );
        assert!(played.measures[0].input_wait_ms_p50.unwrap() < 2.2);
        assert!(played.measures[0].response_ms_p50.unwrap() <= 235.0);
    }
}

#[test]
fn on_a_dreadful_link_no_press_and_no_event_is_lost_or_doubled() {
    let content = content(
        &(foe_at('a') + "again_ms = 300"),
        &foe("health = 10; damage = 1; movement = 'up-down'; attack = 'fast'; attack_every_ms = 700"),
    );
    let hands = |frame: u32, view: &View| {
        let presses = [(7, Buttons::JUMP), (11, Buttons::FIRE), (97, Buttons::RELOAD)];
        let pressed = presses.iter().fold(Buttons::NONE, |all, &(every, button)| {
            all | button.when(frame < 1500 && frame.is_multiple_of(every))
        });
        let select = (frame < 1500 && frame.is_multiple_of(50)).then_some(Select::Next);
        aimed(
            Controls { select, ..press(pressed) },
            view,
            view.enemies.first().map_or(view.me.pos, |enemy| enemy.1.pos),
        )
    };
    for extra in ["", "reorder=true duplicate_pct=20"] {
        let words =
            format!("duration_s=30 latency_ms=800 jitter_ms=50 loss_pct=20 prediction=reconcile {extra}");
        let played =
            play_with(&plan(&content, &[&words, &words]), vec![script(hands), script(hands)], |_| {});
        let stills = played.stills();
        assert_eq!(played.ended.outcome, Outcome::TimeUp);
        for seat in 0..2 {
            let applied =
                |button| stills.iter().filter(|still| still.commands[seat].pressed.has(button)).count();
            let made = [7, 11, 97, 50].map(|every| 1500_usize.div_ceil(every));
            assert_eq!([Buttons::JUMP, Buttons::FIRE, Buttons::RELOAD, Buttons::SWITCH].map(applied), made);

            let events = |kind: fn(&Event) -> bool| {
                stills.iter().flat_map(|still| &still.events).filter(|event| kind(event)).count()
            };
            let cues = |kind: fn(&Cue) -> bool| {
                played.views[seat].iter().flat_map(|view| &view.cues).filter(|cue| kind(cue)).count()
            };
            let happened = [
                events(|event| matches!(event, Event::Fired { .. })),
                events(|event| matches!(event, Event::Landed { .. })),
                events(|event| matches!(event, Event::Hurt { .. })),
                events(|event| matches!(event, Event::Destroyed { .. })),
            ];
            let shown = [
                cues(|cue| matches!(cue, Cue::Fired { .. })),
                cues(|cue| matches!(cue, Cue::Impact { .. })),
                cues(|cue| matches!(cue, Cue::Hurt(_))),
                cues(|cue| matches!(cue, Cue::Destroyed { .. })),
            ];
            assert!(happened.iter().all(|&count| count > 0), "{happened:?}");
            assert_eq!(shown, happened);
        }
    }
}

#[test]
fn bots_finish_every_round_on_that_link_with_none_interrupted() {
    let entries = bots(
        &classic(&[("duration_s", "15"), ("latency_ms", "800"), ("jitter_ms", "50"), ("loss_pct", "20")]),
        3,
    );
    assert_eq!(checksums(&entries).len(), 10);
    assert_eq!(entries.iter().filter(|entry| matches!(entry, Entry::Logged(_))).count(), 20);
}

#[test]
fn a_vanished_client_interrupts_the_round_which_is_played_again_once_its_seat_is_filled() {
    let plan = plan(&content(&field(""), ""), &["", ""]);
    let mut lab = Lab::of_bots(&plan, 1, vec![Box::new(Bot::new(1)), Box::new(Bot::new(2))]);
    let mut entries = lab.collect_until(|lab| ticks_played(lab) == 100);
    lab.desks.pop();
    entries.extend(lab.collect_until(|lab| lab.now > 30 * SECOND));
    lab.add(virtual_time::identity(7, PlayerKind::Bot), Box::new(Bot::new(3)));
    entries.extend(lab.collect());
    let attempts: Vec<_> =
        lab.session().progress().attempts.iter().map(|attempt| (attempt.round, attempt.outcome)).collect();
    assert_eq!(attempts, [(1, Outcome::Interrupted), (1, Outcome::TimeUp)]);
    assert_eq!(checksums(&entries).len(), 2);
}

#[test]
fn noise_from_strangers_changes_nothing_in_a_round_and_draws_no_larger_reply() {
    let plan = plan(&content("", ""), &["level=scrapyard latency_ms=50"]);
    let quiet = play_with(&plan, vec![script(pacing)], |_| {});
    let mut stream = Stream::new(1, "noise", 0);
    let noisy = play_with(&plan, vec![script(pacing)], |lab| {
        let mut datagram =
            vec![0x54, 0x09, 0, 0, 0, [0x92, 0xc4][stream.below(2) as usize], stream.below(3) as u8, 0xc4];
        datagram.extend((0..stream.below(12)).map(|_| stream.below(4) as u8));
        let stranger = SocketAddr::from(([127, 0, 0, 9], stream.below(60_000) as u16));
        let mut replies = 0;
        lab.stranger(stranger, &datagram, &mut |reply| replies += reply.len());
        assert!(replies <= datagram.len());
    });
    assert_eq!((noisy.ended.checksum, noisy.measures), (quiet.ended.checksum, quiet.measures));
}
