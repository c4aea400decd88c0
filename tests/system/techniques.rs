//! Each compensation technique's defining effect, against the same run without it.

use std::sync::Arc;

use snapback_shared::client::view::{Controls, Cue, Select, View};
use snapback_shared::content::Content;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::centre_of;
use snapback_shared::protocol::rows::{ENTITIES, position};
use snapback_shared::sim::FIRST_ENEMY;
use snapback_shared::sim::arms::UNLIMITED;
use snapback_shared::sim::event::Event;
use snapback_study::entries::EventKind;
use snapback_study::measures::ShotResult;

use crate::rig::*;
use crate::support::replays::FirstDifference;

/// An enemy that circles a lot of ground in 400 ms, wherever in its path it is.
fn moving_target(health: u32) -> Arc<Content> {
    let keys = format!(
        "health = {health}; damage = 0; movement = 'spring'; speed_px_s = 0; swing_px = 56; period_ms = 2000"
    );
    content(&(foe_at('b') + "again_ms = 100"), &foe(&keys))
}

/// Points at the enemy as it is drawn, off by `error`, and fires once a second.
fn marksman(held: Buttons, error: Vec2) -> impl Fn(u32, &View) -> Controls {
    move |frame, view| {
        let Some((_, enemy)) = view.enemies.first() else { return hold(Buttons::NONE) };
        let pressed = Buttons::FIRE.when(frame % 60 == 50 && frame > 100);
        aimed(Controls { pressed, ..hold(held.when(frame % 60 > 45)) }, view, enemy.pos + error)
    }
}

fn results(played: &Played) -> Vec<ShotResult> {
    let mut results: Vec<_> = played
        .ended
        .shots
        .iter()
        .map(|shot| shot.result)
        .filter(|&result| result != ShotResult::InFlight)
        .collect();
    assert!(results.len() >= 4);
    results.dedup();
    results
}

fn enemy_path(played: &Played) -> Vec<Vec2> {
    played.views[0][60..].iter().filter_map(|view| Some(view.enemies.first()?.1.pos)).collect()
}

#[test]
fn a_perfect_scoped_aim_misses_at_400_ms_without_time_warp_and_always_hits_with_it() {
    let shoot = |words: &str| {
        play(
            &moving_target(9999),
            &format!("duration_s=20 weapons=awp latency_ms=400 {words}"),
            marksman(Buttons::SCOPE, Vec2::ZERO),
        )
    };
    assert_eq!(results(&shoot("")), [ShotResult::Miss]);
    for words in
        ["", "interpolation_ms=150 update_hz=10", "prediction=reconcile jitter_ms=30", "local_delay_ms=100"]
    {
        let warped = shoot(&format!("time_warp_ms=1000 {words}"));
        assert_eq!(results(&warped), [ShotResult::Hit], "{words}");
        assert!(warped.ended.shots.iter().all(|shot| shot.rewind_ms >= Some(399.0)
            && shot.rewind_clamped == Some(false)
            && shot.warp_changed == Some(true)));
        assert_eq!(warped.replay().first_difference(&moving_target(9999)), Ok(None));
    }
    let bounded = shoot("time_warp_ms=100");
    assert!(
        bounded
            .ended
            .shots
            .iter()
            .all(|shot| shot.rewind_ms == Some(100.0) && shot.rewind_clamped == Some(true))
    );
}

#[test]
fn time_warp_flies_a_projectile_through_the_history_that_it_missed() {
    for health in [9999, 1] {
        let fast = "\n[weapon.gun]\ngun_sprite = 'gun_awp'\ndamage = 1\ninterval_ms = 100\nclip = 99\nreserve = 0\nreload_ms = 99\nspeed_px_s = 9000";
        let catalogue = moving_target(health).sources.last().unwrap().text.clone() + fast;
        let content = content(&(foe_at('b') + "again_ms = 100"), &catalogue);
        let shoot = |warp| {
            play(
                &content,
                &format!("weapons=gun latency_ms=400 time_warp_ms={warp}"),
                marksman(Buttons::NONE, Vec2::ZERO),
            )
        };
        let (plain, warped) = (shoot(0), shoot(1000));
        assert_eq!(results(&warped), [ShotResult::Hit]);
        if health > 1 {
            // The twin's verdict is that of the run in which there was no warp.
            let changed: Vec<_> = warped.ended.shots.iter().map(|shot| shot.warp_changed).collect();
            assert_eq!(
                changed,
                plain
                    .ended
                    .shots
                    .iter()
                    .map(|shot| Some(shot.result == ShotResult::Miss))
                    .collect::<Vec<_>>()
            );
            assert!(changed.contains(&Some(true)));
        }
    }
}

#[test]
fn time_warp_never_hits_a_target_that_has_died_since() {
    let content = moving_target(1);
    let words = ["weapons=awp latency_ms=0", "weapons=awp latency_ms=400 time_warp_ms=1000"];
    let played = play_with(
        &plan(&content, &words),
        words.iter().map(|_| script(marksman(Buttons::SCOPE, Vec2::ZERO))).collect(),
        |_| {},
    );
    let kills = played.ended.events.iter().filter(|event| event.kind == EventKind::Kill).count();
    assert!(kills >= 4);
    assert_eq!(played.ended.shots.iter().filter(|shot| shot.result == ShotResult::Hit).count(), kills);
}

#[test]
fn interpolation_moves_others_in_every_frame_and_catmull_rom_keeps_closer_to_a_curve() {
    let watch =
        |words: &str| play(&moving_target(1), &format!("update_hz=5 {words}"), |_, _| hold(Buttons::NONE));
    let still_frames =
        |played: &Played| enemy_path(played).windows(2).filter(|pair| pair[0] == pair[1]).count();
    let centre = centre_of((32, 5)) - Vec2::from_px(56, 0);
    let off_circle = |played: &Played| {
        enemy_path(played).iter().map(|&pos| ((pos - centre).length() - px(56)).abs()).max().unwrap()
    };
    let [plain, linear, spline] =
        ["", "interpolation_ms=450", "interpolation_ms=450 interpolation_curve=catmull-rom"].map(watch);
    assert!(still_frames(&plain) > 400);
    assert_eq!([still_frames(&linear), still_frames(&spline)], [0, 0]);
    // A chord over a tenth of the circle sags by r (1 - cos 18°), which is 2.7 px.
    assert!((px(2)..px(3)).contains(&off_circle(&linear)));
    assert!(off_circle(&spline) < px(1) / 2);
}

#[test]
fn extrapolation_carries_steady_movers_and_bullets_to_the_servers_present_and_no_further_than_allowed() {
    let content = content(
        &foe_at('b'),
        &foe("health = 1; damage = 0; movement = 'straight'; speed_px_s = 60; attack = 'double'"),
    );
    let watch = |words: &str| {
        play(&content, &format!("duration_s=5 latency_ms=400 {words}"), |_, _| hold(Buttons::NONE))
    };
    let error = |words| watch(words).measures[0].others_error_px.unwrap();
    // 200 ms at 60 px/s are 12 px.
    assert!((11.5..13.5).contains(&error("")));
    assert!((5.5..7.5).contains(&error("extrapolation_ms=100")));
    assert!(error("extrapolation_ms=500") < 1.0 && error("extrapolation_ms=500 update_hz=5") < 1.0);
    let first_age =
        |words| watch(words).views[0].iter().find_map(|view| view.shots.first()).unwrap().age / 16;
    assert_eq!((first_age(""), first_age("extrapolation_ms=500")), (0, 12));
}

#[test]
fn equalize_brings_two_seats_responses_within_a_tick_and_follows_a_spike() {
    let content = content(&field(""), "");
    let pair = |mode: &str, far: &str| {
        let seats = [format!("equalize={mode}"), format!("equalize={mode} {far}")];
        play_with(&plan(&content, &[&seats[0], &seats[1]]), vec![script(pacing), script(pacing)], |_| {})
            .measures
    };
    let gap = |mode| {
        pair(mode, "latency_ms=300")
            .iter()
            .map(|seat| seat.response_ms_p50.unwrap())
            .reduce(|near, far| far - near)
            .unwrap()
    };
    assert!(gap("off") > 280.0);
    assert!(gap("both").abs() < 16.7);
    assert!((gap("incoming") - 150.0).abs() < 16.7 && (gap("outgoing") - 150.0).abs() < 16.7);
    let near = &pair("both", "spike_ms=200 spike_every_s=6 spike_for_ms=2000")[0];
    assert!(near.rtt_ms_p50 < Some(30.0) && near.rtt_ms_p99 > Some(190.0), "{near:?}");
}

#[test]
fn a_concealed_shot_shows_at_once_and_only_once_and_its_hits_are_the_servers() {
    let content =
        content(&foe_at('a'), &foe("health = 9999; damage = 0; movement = 'up-down'; swing_px = 40"));
    let hands = |frame: u32, view: &View| {
        aimed(
            hold(Buttons::FIRE.when((60..480).contains(&frame))),
            view,
            view.me.pos + Vec2::from_px(190, -20),
        )
    };
    for link in ["latency_ms=400", "latency_ms=400 jitter_ms=40 loss_pct=10"] {
        let [plain, concealed] =
            [false, true].map(|conceal| play(&content, &format!("{link} conceal={conceal}"), hands));
        let first_flash = |played: &Played| {
            played.views[0].iter().position(|view| matches!(view.cues[..], [Cue::Fired { .. }, ..])).unwrap()
        };
        assert!(first_flash(&plain) >= 60 + 24);
        assert_eq!(first_flash(&concealed), 61);
        let cues = || concealed.views[0].iter().flat_map(|view| &view.cues);
        assert_eq!(
            cues().filter(|cue| matches!(cue, Cue::Fired { .. })).count(),
            concealed.ended.shots.len()
        );
        let hits = concealed.ended.shots.iter().filter(|shot| shot.result == ShotResult::Hit).count();
        assert!((1..concealed.ended.shots.len()).contains(&hits));
        assert_eq!(
            cues().filter(|cue| matches!(cue, Cue::Impact { impact, .. } if impact.is_hit())).count(),
            hits
        );
    }
}

#[test]
fn exposure_shows_the_measured_ping_plus_its_placebo_and_the_servers_hero() {
    let content = content(&field(""), "");
    let view = |words: &str| {
        play(&content, &format!("latency_ms=200 prediction=snap {words}"), |_, _| hold(Buttons::RIGHT)).views
            [0][300]
            .clone()
    };
    let (hidden, shown) = (view(""), view("show_ping=true ping_offset_ms=50 show_ghost=true"));
    assert_eq!((hidden.ping_ms, hidden.ghost, hidden.patch), (None, None, None));
    assert_eq!(shown.ping_ms, Some(250));
    assert!((px(42)..=px(49)).contains(&(shown.me.pos.x - shown.ghost.unwrap().pos.x)));
}

#[test]
fn aim_assistance_and_larger_targets_turn_a_near_miss_into_a_hit() {
    let content =
        content(&foe_at('b'), &foe("health = 9999; damage = 0; movement = 'up-down'; swing_px = 0"));
    let shoot = |words: &str| {
        play(&content, &format!("weapons=awp {words}"), marksman(Buttons::SCOPE, Vec2::from_px(20, 0)))
    };
    assert_eq!(results(&shoot("")), [ShotResult::Miss]);
    assert_eq!(results(&shoot("aim_assist_pct=30")), [ShotResult::Miss]);
    assert_eq!(results(&shoot("aim_assist_pct=50")), [ShotResult::Hit]);
    assert_eq!(results(&shoot("target_scale_pct=200")), [ShotResult::Hit]);
}

#[test]
fn enemy_pace_scales_how_far_enemies_move() {
    let content =
        content(&foe_at('b'), &foe("health = 1; damage = 0; movement = 'straight'; speed_px_s = 60"));
    let flown = |pace| {
        let stills =
            play(&content, &format!("duration_s=2 enemy_pace_pct={pace}"), |_, _| hold(Buttons::NONE))
                .stills();
        let x = |tick: usize| {
            position(&stills[tick].rows.iter().find(|row| row.0 == ENTITIES + FIRST_ENEMY).unwrap().1).x
        };
        x(0) - x(60)
    };
    assert_eq!([flown(100), flown(50), flown(200)], [px(60), px(30), px(120)]);
}

#[test]
fn local_delay_slows_even_a_predicted_response_and_the_patch_flips_with_it() {
    let content = content(&field(""), "");
    let played = play(&content, "prediction=snap local_delay_ms=100 response_patch=true", |frame, _| {
        hold(Buttons::RIGHT.when(frame >= 60))
    });
    assert!((100.0..=117.0).contains(&played.measures[0].response_ms_p50.unwrap()));
    assert!(played.measures[0].rtt_ms_p50 < Some(0.1));
    let views = &played.views[0];
    assert_eq!(
        views.iter().position(|view| view.patch == Some(true)),
        views.iter().position(|view| view.me.pos != views[0].me.pos)
    );
}

#[test]
fn a_frame_cap_holds_bots_to_it() {
    let content = content("", "");
    let frame_ms = |fps| {
        Played::of(bots(&plan(&content, &[&format!("level=scrapyard fps={fps}")]), 1), &content).measures[0]
            .frame_ms_p50
            .unwrap()
            .round()
    };
    assert_eq!([frame_ms(0), frame_ms(20), frame_ms(125)], [17.0, 50.0, 8.0]);
}

#[test]
fn weapons_restricts_the_loadout_and_never_runs_dry() {
    let hands = |_, _: &View| Controls { select: Some(Select::Weapon(0)), ..hold(Buttons::FIRE) };
    let played = play(&content("", ""), "level=scrapyard duration_s=120 weapons=grenade", hands);
    assert!(played.ended.shots.iter().all(|shot| shot.weapon == "grenade"));
    assert_eq!(played.views[0].last().unwrap().arms.reserves[2], UNLIMITED);
    assert!(
        played
            .stills()
            .iter()
            .flat_map(|still| &still.events)
            .any(|event| matches!(event, Event::Fired { .. }))
    );
}
