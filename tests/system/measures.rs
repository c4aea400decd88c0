//! Measures of the picture and of time, each against a value that follows from how its round is set up.

use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{UNITS, Vec2};

use crate::rig::*;

#[test]
fn key_to_frame_adds_half_a_frame_to_the_response() {
    let content = content(&field(""), "");
    for (fps, frame_ms) in [(60, 1000.0 / 60.0), (20, 50.0)] {
        let bobbing = |frame: u32, _: &_| hold(Buttons::CROUCH.when(frame % 20 >= 10));
        let measures = play(&content, &format!("fps={fps} prediction=reconcile"), bobbing).measures.remove(0);
        // A key that one frame reads shows in the next, and went down on average half a frame before.
        assert!((measures.response_ms_p50.unwrap() - frame_ms).abs() < 0.01);
        let key_to_frame = measures.key_to_frame_ms_p50.unwrap();
        assert!((key_to_frame - 1.5 * frame_ms).abs() < 0.01, "{key_to_frame}");
        assert!((measures.frame_ms_p50.unwrap() - frame_ms).abs() < 0.01);
    }
}

#[test]
fn a_clock_that_drifts_does_not_show_as_position_error() {
    let plan = plan(&content(&field(""), ""), &["duration_s=100 latency_ms=100 up_share_pct=100"]);
    let error = |drift_ppm| {
        let played = play_with(&plan, vec![script(pacing)], |lab| lab.desks[0].drift_ppm = drift_ppm);
        played.measures[0].own_error_px.unwrap()
    };
    // Each snapshot arrives at once, so the picture is the truth. Left alone, the clock would be 50 ms off at the
    // end, which is 10 px of running.
    for drift_ppm in [-500, 500] {
        assert!(error(drift_ppm) < 0.15, "{} px at {drift_ppm}", error(drift_ppm));
    }
}

#[test]
fn others_error_leaves_out_a_partner_who_is_drawn_in_an_earlier_life() {
    // The partner runs off into a pit, again and again, and each time starts afresh.
    let level = field("")
        .replace(&"#".repeat(200), &format!("{}{}{}", "#".repeat(28), ".".repeat(12), "#".repeat(160)));
    let plan = plan(&content(&level, ""), &["duration_s=20 interpolation_ms=2000", "duration_s=20"]);
    let played = play_with(
        &plan,
        vec![script(|_, _| hold(Buttons::NONE)), script(|_, _| hold(Buttons::RIGHT))],
        |_| {},
    );
    // With no latency, the partner's own view is the truth, frame for frame.
    let pairs = played.views[0].iter().zip(&played.views[1]).filter_map(|(mine, theirs)| {
        let drawn = mine.heroes[0].1;
        (drawn.alive && theirs.me.alive).then_some((drawn.life == theirs.me.life, drawn.pos - theirs.me.pos))
    });
    let mean = |errors: Vec<Vec2>| {
        errors.iter().map(|error| f64::from(error.length()) / f64::from(UNITS)).sum::<f64>()
            / errors.len() as f64
    };
    let same_life = mean(pairs.clone().filter(|pair| pair.0).map(|pair| pair.1).collect());
    let any_life = mean(pairs.map(|pair| pair.1).collect());
    let recorded = played.measures[0].others_error_px.unwrap();
    assert!(
        (recorded - same_life).abs() < 0.15 * (any_life - same_life).abs(),
        "{recorded}, {same_life}, {any_life}"
    );
}

#[test]
fn every_fixup_is_within_its_round() {
    let words = "duration_s=4 latency_ms=2400 prediction=snap snap_px=1 settle=false";
    let played = play(&content(&field(""), ""), words, pacing);
    // The client plays 1.2 s ahead of the server, and hears of the end 1.2 s late.
    let times: Vec<f64> = played.fixups.iter().map(|fixup| fixup.time_s).collect();
    assert_eq!((times[0], times[times.len() - 1]), (0.0, 3.983));
    assert!(times.is_sorted() && Some(times.len() as f64) == played.measures[0].fixups);
}

#[test]
fn the_wait_is_the_replays_first_tick() {
    for words in ["countdown_s=5", "countdown_s=0 latency_ms=600"] {
        let played = play(&content(&field(""), ""), &format!("duration_s=1 {words}"), pacing);
        assert!((played.measures[0].wait_s.unwrap() - f64::from(played.replay().start) / 60.0).abs() < 0.001);
    }
}
