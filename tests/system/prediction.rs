//! The prediction modes, each against the server that it predicts.

use std::sync::Arc;

use snapback_shared::client::view::{Controls, Select, View};
use snapback_shared::content::Content;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::TILE;
use snapback_shared::protocol::rows::position;

use crate::rig::*;

/// A turret that hits a hero who stands still every second or so, for very little.
fn under_fire() -> Arc<Content> {
    content(
        &foe_at('a'),
        &foe(
            "health = 9999; damage = 1; movement = 'up-down'; swing_px = 0; attack = 'fast'; attack_every_ms = 1200",
        ),
    )
}

fn causes(played: &Played) -> Vec<&str> {
    played.fixups.iter().map(|fixup| fixup.cause.as_str()).collect()
}

fn largest_jump(views: &[View]) -> i32 {
    views.windows(2).map(|pair| (pair[1].me.pos - pair[0].me.pos).length()).max().unwrap()
}

#[test]
fn reconcile_makes_no_fixup_on_a_steady_link() {
    for latency in [0, 100, 800] {
        let played =
            play(&content(&field(""), ""), &format!("prediction=reconcile latency_ms={latency}"), pacing);
        assert!(played.measures[0].distance_px > Some(1500.0));
        assert_eq!(played.measures[0].fixups, Some(0.0));
    }
}

#[test]
fn reconcile_makes_a_fixup_when_an_input_is_lost_for_good_and_then_agrees_with_the_server() {
    let plan = plan(&content(&field(""), ""), &["prediction=reconcile latency_ms=100"]);
    let hands = script(|frame, _| hold(Buttons::RIGHT.when((100..104).contains(&frame))));
    // The whole run, and every repeat of it, falls in the gap.
    let played =
        play_with(&plan, vec![hands], |lab| lab.desks[0].unplugged = (90..115).contains(&ticks_played(lab)));
    assert_eq!(causes(&played), ["reconcile"]);
    assert_eq!(played.measures[0].distance_px, Some(0.0));
    assert_eq!(played.views[0].last().unwrap().me.pos, played.views[0][0].me.pos);
}

#[test]
fn snap_fires_once_the_hero_outruns_the_threshold_within_the_round_trip() {
    let content = content(&field(""), "");
    let fixups = |latency| {
        play(&content, &format!("prediction=snap latency_ms={latency}"), |_, _| hold(Buttons::RIGHT)).fixups
    };
    // 196 px at 210 px/s take 933 ms.
    assert_eq!(fixups(900).len(), 0);
    let snaps = fixups(960);
    assert!(
        !snaps.is_empty()
            && snaps.iter().all(|snap| snap.cause == "distance" && snap.length_px >= Some(196.0))
    );
}

#[test]
fn without_settle_a_knock_leaves_the_snap_hero_offset_and_with_it_the_error_goes() {
    let final_error = |settle| {
        let words = format!("prediction=snap latency_ms=100 knockback=true settle={settle}");
        let played =
            play(&under_fire(), &words, |frame, _| hold(Buttons::LEFT.when((200..220).contains(&frame))));
        let server = position(&played.stills().last().unwrap().rows[0].1);
        ((played.views[0].last().unwrap().me.pos - server).length(), causes(&played).contains(&"settle"))
    };
    assert!(matches!(final_error(false), (error, false) if error > px(20)));
    assert_eq!(final_error(true), (0, true));
}

#[test]
fn snap_takes_over_when_damage_happens_far_from_the_drawn_hero() {
    let words = |limit| {
        format!(
            "prediction=snap latency_ms=400 knockback=true settle=false snap_px=9999 snap_hit_x_px={limit}"
        )
    };
    let fixups =
        |limit| causes(&play(&under_fire(), &words(limit), |_, _| hold(Buttons::NONE))).contains(&"hit");
    assert!(fixups(10) && !fixups(9999));
}

#[test]
fn a_predicted_weapon_switch_shows_at_once_and_never_flips_back() {
    let content = content(&field(""), "");
    for link in ["latency_ms=400", "latency_ms=400 jitter_ms=80 loss_pct=30 reorder=true"] {
        let wanted = |frame: u32| (frame / 13 % 3) as u8;
        let hands = move |frame, _: &View| Controls {
            select: Some(Select::Weapon(wanted(frame))),
            ..Controls::default()
        };
        let played = play(&content, &format!("prediction=snap {link}"), hands);
        assert!((0..).zip(&played.views[0][1..500]).all(|(frame, view)| view.me.weapon == wanted(frame)));
    }
}

#[test]
fn only_a_hero_drawn_away_from_the_servers_takes_phantom_hits() {
    let phantoms = |words: &str| {
        let hands = |frame: u32, _: &View| press(Buttons::JUMP.when(frame.is_multiple_of(50)));
        let content = content(
            &foe_at('a').replace("=====", "....."),
            &foe("health = 9; damage = 1; movement = 'up-down'; attack = 'fast'; attack_every_ms = 700"),
        );
        let measures = &play(&content, &format!("duration_s=40 {words}"), hands).measures[0];
        assert!(measures.damage_taken > Some(5.0));
        measures.phantom_hits.unwrap()
    };
    assert_eq!(
        [
            phantoms("latency_ms=400"),
            phantoms("latency_ms=400 fps=30"),
            phantoms("latency_ms=400 jitter_ms=40 loss_pct=10")
        ],
        [0.0; 3]
    );
    assert!(phantoms("latency_ms=400 prediction=reconcile") > 2.0);
}

#[test]
fn smooth_halves_the_largest_drawn_jump_on_the_same_path_and_never_sinks_a_standing_hero() {
    let [reconcile, smooth] = ["reconcile", "smooth"].map(|mode| {
        play(&under_fire(), &format!("prediction={mode} latency_ms=200 knockback=true"), |_, _| {
            hold(Buttons::NONE)
        })
    });
    assert!(largest_jump(&reconcile.views[0]) > px(30));
    assert!(largest_jump(&smooth.views[0]) * 2 <= largest_jump(&reconcile.views[0]));
    let path = |played: &Played| {
        played.stills().iter().map(|still| position(&still.rows[0].1)).collect::<Vec<Vec2>>()
    };
    assert_eq!(path(&smooth), path(&reconcile));
    assert_eq!(smooth.fixups, reconcile.fixups);
    assert!(smooth.views[0].iter().all(|view| view.me.pos.y <= 13 * TILE));
}

#[derive(Debug, Default)]
struct Totals {
    phantom_hits: f64,
    response_ms: f64,
}

#[test]
fn adaptive_gives_fewer_phantom_hits_than_smooth_and_a_quicker_response_than_off() {
    let content = content("", "");
    let totals = |mode: &str| {
        let words = format!("level=scrapyard duration_s=60 latency_ms=300 prediction={mode}");
        let rounds = (1..=4)
            .flat_map(|seed| Played::of(bots(&plan(&content, &[&words, &words]), seed), &content).measures);
        let mut sum = Totals::default();
        for seat in rounds {
            sum.phantom_hits += seat.phantom_hits.unwrap();
            sum.response_ms += seat.response_ms_p50.unwrap();
        }
        sum
    };
    let [off, smooth, adaptive] = ["off", "smooth", "adaptive"].map(totals);
    assert!(adaptive.phantom_hits < smooth.phantom_hits, "{adaptive:?} against {smooth:?}");
    assert!(adaptive.response_ms < off.response_ms, "{adaptive:?} against {off:?}");
}
