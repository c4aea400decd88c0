//! Rivals among walls: who sees whom, and what can be hit.

use std::sync::Arc;

use snapback_shared::client::view::{Controls, View};
use snapback_shared::content::Content;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::time::Tick;
use snapback_study::entries::EventKind;

use crate::rig::*;

/// A cliff whose edge is at column 21. Seat 1 stands on it in this column, and seat 2 far out below.
fn cliff(column: usize) -> Arc<Content> {
    let mut rows = vec![vec!['.'; 40]; 21];
    for row in &mut rows[10..] {
        row[..21].fill('#');
    }
    rows[20].fill('#');
    (rows[9][column], rows[19][36]) = ('S', 'S');
    let map: Vec<String> = rows.iter().map(String::from_iter).collect();
    content(&format!("goal = 'free-for-all'\nmap = '''\n{}\n'''", map.join("\n")), "")
}

#[test]
fn the_peekers_advantage_is_the_way_from_the_peeker_to_the_holder() {
    // The peeker has 100 ms, and the holder 200.
    for (words, lead_ms) in [
        // The peeker is drawn 50 ms and the input buffer ahead of the server, and the holder's picture is 100 ms behind it.
        ("prediction=reconcile", 152.0),
        ("prediction=reconcile interpolation_ms=100", 252.0),
        // Both pictures are behind it.
        ("prediction=off", 50.0),
        ("netcode=stream", 50.0),
        // Both are at the same tick, and a run that goes on is guessed rightly.
        ("netcode=lockstep", 0.0),
        ("netcode=rollback", 0.0),
    ] {
        let seats = [100, 200].map(|ms| format!("duration_s=4 sight=line latency_ms={ms} {words}"));
        let players = vec![script(|_, _| hold(Buttons::RIGHT)), script(|_, _| hold(Buttons::NONE))];
        let played = play_with(&plan(&cliff(4), &[&seats[0], &seats[1]]), players, |_| {});
        let lead = played.measures[0].saw_first_ms.unwrap();
        println!("{words}: {lead} ms against {lead_ms}");
        assert!((lead - lead_ms).abs() <= 1000.0 / 60.0 + 0.1, "{words}: {lead}");
        assert_eq!(played.measures[1].saw_first_ms, Some(-lead));
        let times: Vec<f64> =
            played.seen.iter().filter(|it| it.kind == EventKind::Sighting).map(|it| it.time_s).collect();
        assert!(times.len() == 2 && (1000.0 * (times[1] - times[0]) - lead).abs() < 1.1);
        assert!(played.views[1][30].heroes.is_empty() && played.views[1][200].heroes.len() == 1);
    }
}

/// Seat 2 fires one shot at its rival's head, when `is_time`.
fn one_shot(mut is_time: impl FnMut(Tick, Vec2) -> bool + 'static, held: Buttons) -> ScriptedPlayer {
    let mut has_fired = false;
    script(move |frame, view: &View| {
        let Some((_, rival)) = view.heroes.first() else { return hold(held) };
        let fires = !has_fired && is_time(frame, rival.pos);
        has_fired |= fires;
        aimed(
            Controls { pressed: Buttons::FIRE.when(fires), ..hold(held) },
            view,
            rival.pos - Vec2::from_px(0, 24),
        )
    })
}

#[test]
fn a_hit_is_behind_cover_only_if_its_victim_had_got_there_on_their_own_screen() {
    for (latency_ms, in_cover) in [(0, 0.0), (200, 1.0)] {
        let words = format!(
            "sight=line weapons=ak47 hitscan=true prediction=reconcile time_warp_ms=500 latency_ms={latency_ms}"
        );
        // It ducks back from the edge, and is shot as soon as it is seen to move.
        let victim = script(|frame, _| hold(Buttons::LEFT.when((300..360).contains(&frame))));
        let shooter = one_shot(|_, feet| feet.x < px(324), Buttons::NONE);
        let played = play_with(&plan(&cliff(20), &[&words, &words]), vec![victim, shooter], |_| {});
        assert!(played.measures[0].damage_taken > Some(0.0), "{latency_ms}");
        assert_eq!([0, 1].map(|seat| played.measures[seat].hits_behind_cover), [Some(in_cover), Some(0.0)]);
    }
}

#[test]
fn a_wall_stops_a_scoped_shot_at_a_rival() {
    let is_hit = |column: usize| {
        let players =
            vec![script(|_, _| hold(Buttons::NONE)), one_shot(|frame, _| frame > 300, Buttons::NONE)];
        let played = play_with(&plan(&cliff(column), &["weapons=awp hitscan=true"; 2]), players, |_| {});
        assert_eq!(played.ended.shots.len(), 1);
        played.measures[0].damage_taken > Some(0.0)
    };
    assert_eq!([20, 12].map(is_hit), [true, false]);
}

#[test]
fn bots_find_each_other_take_cover_and_fight() {
    let content = content("", "");
    let played = Played::of(bots(&plan(&content, &["level=duel sight=line duration_s=180"; 2]), 1), &content);
    let [first, second] = [0, 1].map(|seat| played.measures[seat].kills.unwrap());
    let encounters = played.seen.iter().filter(|it| it.kind == EventKind::Sighting && it.seat == 0).count();
    println!("{first} and {second} kills in {encounters} encounters");
    assert!(first >= 2.0 && second >= 2.0);
    // Most end with one of them out of sight, and not dead.
    assert!(encounters as f64 > first + second);
    assert_eq!(
        [0, 1].map(|seat| played.measures[seat].kill_difference),
        [Some(first - second), Some(second - first)]
    );
}
