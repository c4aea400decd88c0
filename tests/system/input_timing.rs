//! A link that varies gives the player its own delay, and no more.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use snapback_lab::virtual_time::Lab;
use snapback_shared::client::view::{Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::physics::command::Buttons;
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::time::{MS, Micros};
use snapback_study::plan::Plan;

use crate::rig::*;

/// Crouches for the second half of every 40 frames.
fn bobbing() -> ScriptedPlayer {
    script(|frame, _| hold(Buttons::CROUCH.when(frame % 40 >= 20)))
}

/// For each crouch of [`bobbing`]: the frame of its key, and how many frames later it was first drawn.
fn responses(views: &[View]) -> Vec<(usize, usize)> {
    let began = (1..views.len()).filter(|&frame| views[frame].me.crouched && !views[frame - 1].me.crouched);
    (20..).step_by(40).zip(began).map(|(pressed, drawn)| (pressed, drawn - pressed)).collect()
}

#[test]
fn a_spike_delays_the_inputs_that_meet_it_and_none_after() {
    let content = content(&field(""), "");
    let run = |words: &str| {
        let played = play_with(
            &plan(&content, &[&format!("duration_s=40 latency_ms=50 {words}")]),
            vec![bobbing()],
            |_| {},
        );
        (responses(&played.views[0]), played.measures[0].clone())
    };
    let (steady, _) = run("");
    let (_, usual) = steady[0];
    for (every_s, for_ms, reorder) in [(5, 250, false), (5, 1000, false), (2, 100, false), (2, 700, true)] {
        let (responses, measures) =
            run(&format!("spike_ms=300 spike_every_s={every_s} spike_for_ms={for_ms} reorder={reorder}"));
        // Play starts 3 s into the link's time. A spike's datagrams are 150 ms late, and hold up those behind them.
        let clear = |frame: usize| {
            (200..every_s * 1000 - for_ms - 100).contains(&((3000 + frame * 1000 / 60) % (every_s * 1000)))
        };
        let (after, during): (Vec<_>, Vec<_>) = responses.into_iter().partition(|&(frame, _)| clear(frame));
        assert!(after.len() >= 20 && after.iter().all(|&(_, frames)| frames == usual), "{after:?}");
        assert!(during.iter().all(|&(_, frames)| frames <= usual + 19), "{during:?}");
        assert!(measures.input_wait_ms_p50.unwrap() < 2.2 && measures.rtt_ms_p99.unwrap() > 150.0);
    }
}

#[test]
fn after_a_step_in_a_trace_the_response_is_that_of_the_new_delay() {
    let mut plan = Plan::clone(&plan(&content(&field(""), ""), &["duration_s=30 trace=steps"]));
    // 6 s each way of 25 ms, and 6 s of 125 ms, which are round trips of 3 and of 15 frames.
    plan.add_trace("steps", LinkTrace::Plain([vec![25 * MS; 600], vec![125 * MS; 600]].concat().into()));
    let played = play_with(&Arc::new(plan), vec![bobbing()], |_| {});
    let settled = responses(&played.views[0])
        .into_iter()
        .filter(|(frame, _)| (40..340).contains(&((frame + 180) % 360)));
    let settled: Vec<_> = settled.collect();
    assert!(settled.len() >= 4, "{settled:?}");
    for (frame, frames) in settled {
        let round_trip = if (frame + 180) % 720 < 360 { 3 } else { 15 };
        assert!((round_trip..=round_trip + 3).contains(&frames), "{frames} frames at {frame}");
    }
    assert!(played.measures[0].input_wait_ms_p50.unwrap() < 2.2);
}

#[test]
fn a_stated_input_buffer_is_what_inputs_wait_and_auto_covers_steady_jitter_and_loss() {
    let content = content(&field(""), "");
    let measures = |words: &str| {
        play(&content, &format!("duration_s=30 latency_ms=200 {words}"), pacing).measures.remove(0)
    };
    for buffer_ms in [0.0, 50.0] {
        let steady = measures(&format!("input_buffer_ms={buffer_ms}"));
        assert!(
            (steady.input_wait_ms_p50.unwrap() - buffer_ms).abs() < 0.2 && steady.late_inputs == Some(0.0)
        );
        assert!((200.0..234.0).contains(&(steady.response_ms_p50.unwrap() - buffer_ms)));
    }
    let jittery = measures("input_buffer_ms=50 jitter_ms=20").input_wait_ms_p50.unwrap();
    assert!((jittery - 50.0).abs() < 3.0, "{jittery}");
    for link in [
        "jitter_ms=20",
        "jitter_ms=20 jitter_shape=normal reorder=true",
        "loss_pct=15",
        "jitter_ms=20 update_hz=10",
    ] {
        let late_pct = |words: &str| measures(&format!("{link} {words}")).late_inputs.unwrap() / 18.0;
        let (auto, none) = (late_pct(""), late_pct("input_buffer_ms=0"));
        assert!(auto < 8.0 && none > 12.0, "{link}: {auto} and {none}");
    }
}

#[test]
fn a_spike_leaves_interpolation_no_further_in_the_past() {
    let content = content(
        &foe_at('b'),
        &foe("health = 9; damage = 0; movement = 'spring'; speed_px_s = 0; swing_px = 56"),
    );
    let places = |words: &str| -> Vec<_> {
        let played =
            play(&content, &format!("latency_ms=50 interpolation_ms=100 spike_every_s=5 {words}"), |_, _| {
                hold(Buttons::NONE)
            });
        played.views[0].iter().map(|view| view.enemies.first().map(|enemy| enemy.1.pos)).collect()
    };
    // The first spike is from frame 90 to frame 120, and its last datagram is 18 frames late.
    let (steady, spiked) = (places(""), places("spike_ms=600"));
    assert!(steady[110] != spiked[110] && steady[145..380] == spiked[145..380]);
}

/// Notes how long after Ready the level appears, and play begins.
#[derive(Clone, Default)]
struct WaitTimer {
    ready: Micros,
    waits: Rc<Cell<[[Option<Micros>; 2]; 3]>>,
}

impl Player for WaitTimer {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Ready { .. })) = client.step() {
            client.reply(key, Reply::Continue);
            self.ready = now;
        }
        let (mut view, mut waits) = (View::default(), self.waits.get());
        if let Some(attempt) = client.round().map(|round| round.attempt as usize)
            && client.view(now, &mut view)
        {
            waits[attempt - 1][usize::from(view.phase == Phase::Playing)].get_or_insert(now - self.ready);
            self.waits.set(waits);
        }
        now + MS
    }
}

#[test]
fn neither_the_wait_for_the_picture_nor_that_for_play_tells_one_condition_from_another() {
    for countdown in ["countdown_s=0", "countdown_s=3"] {
        let links = ["latency_ms=0", "latency_ms=800", "latency_ms=300 jitter_ms=10 update_hz=5"];
        let rounds = links.map(|link| vec![settings(&format!("duration_s=1 {countdown} {link}"))]);
        let plan = Plan::of_rounds("test", rounds.into(), content(&field(""), ""));
        let timer = WaitTimer::default();
        Lab::of_bots(&Arc::new(plan), 1, vec![Box::new(timer.clone())]).collect();
        let waits = timer.waits.get().map(|waits| waits.map(Option::unwrap));
        for [picture, play] in waits {
            assert!(picture < 5 * MS && (play - waits[0][1]).abs() < 35 * MS, "{countdown}: {waits:?}");
        }
    }
}
