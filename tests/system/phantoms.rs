//! Phantom hits, in scenes where it is plain whether the player saw the source meet the hero.

use std::sync::Arc;

use snapback_shared::client::view::{Controls, View};
use snapback_shared::content::Content;
use snapback_shared::physics::command::Buttons;
use snapback_study::entries::EventKind;

use crate::rig::*;

const PICTURES: [&str; 5] =
    ["", "fps=20", "update_hz=10", "update_hz=20 interpolation_ms=100", "fps=30 interpolation_ms=50"];

/// The hits taken and the phantoms among them, by hands that are told the ticks of play gone by.
fn hits(content: &Arc<Content>, words: &str, hands: fn(u32) -> Controls) -> (usize, usize) {
    let mut last = None;
    let by_tick = move |_, view: &View| {
        let (tick, before) = (600 - view.time_left, last.replace(600 - view.time_left));
        let pressed = (before.map_or(0, |before| before + 1)..=tick)
            .fold(Buttons::NONE, |all, tick| all | hands(tick).pressed);
        Controls { pressed, ..hands(tick) }
    };
    let played = play(content, words, by_tick);
    (
        played.ended.events.iter().filter(|event| event.kind == EventKind::Hit).count(),
        played.measures[0].phantom_hits.unwrap() as usize,
    )
}

#[test]
fn a_weak_point_that_is_seen_to_touch_is_no_phantom() {
    // The body is out of reach overhead, and its weak point hangs down to the floor.
    let keys = "health = 9; damage = 1; movement = 'up-down'; swing_px = 0; weak_point = [{ at_px = [0, 160], size_px = [60, 120], health = 9 }]";
    let content = content(&foe_at('b'), &foe(keys));
    for words in ["", "latency_ms=400", "prediction=reconcile latency_ms=200"] {
        let (taken, phantoms) = hits(&content, words, |tick| hold(Buttons::RIGHT.when(tick < 58)));
        assert!(taken >= 5 && phantoms == 0, "{words}: {phantoms} of {taken}");
    }
}

#[test]
fn the_count_does_not_depend_on_how_often_the_picture_changes() {
    let turret = foe(
        "health = 9; damage = 1; movement = 'up-down'; swing_px = 0; attack = 'fast'; attack_every_ms = 700",
    );
    let content = content(&foe_at('a').replace("=====", "....."), &turret);
    let jumping =
        |tick: u32| Controls { pressed: Buttons::JUMP.when(tick.is_multiple_of(60)), ..hold(Buttons::NONE) };
    let counts = |words: &str| {
        PICTURES.map(|picture| hits(&content, &format!("latency_ms=400 {words} {picture}"), jumping))
    };
    // With neither prediction nor interpolation, the player is shown the server's own states.
    assert!(counts("")[..3].iter().all(|&(taken, phantoms)| taken >= 3 && phantoms == 0), "{:?}", counts(""));
    let predicted = counts("prediction=reconcile");
    let phantoms = predicted.map(|(_, phantoms)| phantoms);
    assert!(phantoms[0] >= 2, "{predicted:?}");
    assert!(phantoms[1..3].iter().all(|count| count.abs_diff(phantoms[0]) <= 1), "{predicted:?}");
    // A hero that stands still is where it is drawn, whichever moment is shown.
    for picture in PICTURES {
        let (taken, phantoms) =
            hits(&content, &format!("latency_ms=400 prediction=reconcile {picture}"), |_| {
                hold(Buttons::NONE)
            });
        assert!(taken >= 3 && phantoms == 0, "{picture}");
    }
}

#[test]
fn an_overlap_long_before_does_not_excuse_a_touch_that_was_never_seen() {
    // It comes down on the start every 2.4 s: first while the hero is still shielded, and again at tick 168.
    let keys = "health = 9; damage = 1; movement = 'up-down'; swing_px = 130; period_ms = 2400";
    let mut rows: Vec<String> = field("").lines().map(String::from).collect();
    rows[4].replace_range(20..21, "c");
    let level = rows.join("\n").replace("=====", ".....") + "\n[[wave]]\nenemy = 'foe'\nfrom = 'c'\n";
    let content = content(&level, &foe(keys));
    let first_hit = |words: &str, hands: fn(u32) -> Controls| {
        let played = play(&content, words, move |_, view| hands(600 - view.time_left));
        let times: Vec<f64> = played
            .ended
            .events
            .iter()
            .filter(|event| event.kind == EventKind::Hit)
            .map(|event| event.time_s)
            .collect();
        (times, played.measures[0].phantom_hits.unwrap())
    };
    let words = "latency_ms=800 prediction=reconcile";
    let (times, phantoms) = first_hit(words, |_| hold(Buttons::NONE));
    assert!((2.7..2.84).contains(&times[0]) && phantoms == 0.0, "{times:?}");
    // The player steps aside as soon as the hero has been hit on the server, which is 800 ms before they see it.
    let (times, phantoms) = first_hit(words, |tick| hold(Buttons::RIGHT.when((172..202).contains(&tick))));
    assert_eq!((times.len(), phantoms), (1, 1.0), "{times:?}");
}
