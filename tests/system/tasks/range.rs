//! The aiming range.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::client::view::{Controls, View};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{UNITS, Vec2};
use snapback_shared::time::Tick;

use super::rig::{PlayedFrame, RecordedStudy, Watched, assert_refused, findings, number};

const RANGE: &str = "players = 1\n[defaults]\nlevel = 'range'\nweapons = 'ak47'\nhitscan = true\n";

/// Leaves the pointer where it is. In each of these frames of a target's being in view, it clicks this far right of it.
fn clicking(clicks: &'static [(u32, i32)]) -> impl FnMut(Tick, &View) -> Controls + Clone {
    let mut pointer = Vec2::from_px(320, 180);
    let mut watched_id = 0;
    let mut frames_in_view = 0;
    move |_, view| {
        let Some((id, target)) = view.enemies.first() else {
            return Controls { pointer, ..Controls::default() };
        };
        frames_in_view = if watched_id == *id { frames_in_view + 1 } else { 0 };
        watched_id = *id;
        let click = clicks.iter().find(|(frame, _)| *frame == frames_in_view);
        if let Some(&(_, right_px)) = click {
            pointer = target.pos - view.camera + Vec2::from_px(right_px, 0);
        }
        Controls { pointer, pressed: Buttons::FIRE.when(click.is_some()), ..Controls::default() }
    }
}

/// Each target's places in px, frame by frame, after that of the pointer as it appeared.
fn paths(seen: &Watched) -> Vec<Vec<(f64, f64)>> {
    let px = |point: Vec2| (f64::from(point.x) / f64::from(UNITS), f64::from(point.y) / f64::from(UNITS));
    let mut paths = BTreeMap::new();
    for PlayedFrame { attempt, view, .. } in &seen.frames {
        for (id, target) in &view.enemies {
            paths.entry((*attempt, *id)).or_insert_with(|| vec![px(view.aim)]).push(px(target.pos));
        }
    }
    paths.into_values().collect()
}

fn apart(a: (f64, f64), b: (f64, f64)) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

#[test]
fn a_targets_row_has_the_time_that_the_player_took_with_the_round_trip_and_their_first_miss() {
    let text = format!(
        "{RANGE}targets = 12\ntarget_px = 40\ntarget_distance_px = 120\n[factors]\nlatency_ms = [0, 200]"
    );
    // A square reaches 20 px to the side.
    let (study, seen) = RecordedStudy::played(&text, clicking(&[(15, 21), (30, 19)]));
    let (table, paths) = (study.export(false), paths(&seen));
    let targets = table("targets");
    assert_eq!((targets.len(), paths.len()), (24, 24));
    for (row, path) in targets.iter().zip(&paths) {
        assert!((number(row, "first_miss_px") - 21.0).abs() < 1.0, "{row:?}");
        let least_ms = 500.0 + if row["condition"] == "1" { 0.0 } else { 200.0 };
        assert!((least_ms..least_ms + 34.0).contains(&number(row, "time_to_hit_ms")), "{row:?}");
        assert_eq!(["hit", "shots", "size_px"].map(|column| &row[column]), ["true", "2", "40"]);
        assert!(
            (apart(path[0], path[1]) - 120.0).abs() < 1.0 && (number(row, "distance_px") - 120.0).abs() < 1.0
        );
    }
    let quarters = paths.iter().map(|path| (path[1].0 > path[0].0, path[1].1 > path[0].1));
    assert_eq!(quarters.collect::<BTreeSet<_>>().len(), 4);
    let (round, times) = (&table("rounds")[0], targets[..12].iter().map(|row| number(row, "time_to_hit_ms")));
    assert!((number(round, "mean_time_to_hit_ms") - times.sum::<f64>() / 12.0).abs() < 0.001);
    assert!((number(round, "difficulty_bits") - 2.0).abs() < 0.005 && round["outcome"] == "completed");
}

#[test]
fn a_target_keeps_its_speed_turns_at_its_rate_and_times_out() {
    let text = format!(
        "{RANGE}targets = 9\nduration_s = 10\ntarget_speed_px_s = 60\ntarget_turn_hz = 2\ntarget_limit_ms = 2000"
    );
    let (study, seen) = RecordedStudy::played(&text, clicking(&[]));
    let table = study.export(false);
    let ends: Vec<_> = table("targets")
        .iter()
        .map(|row| [&*row["hit"], &row["time_to_hit_ms"], &row["timed_out"]].join("|"))
        .collect();
    assert_eq!(ends, ["false||true", "false||true", "false||true", "false||false"]);
    assert_eq!(
        ["targets_ended", "targets_hit_pct", "mean_time_to_hit_ms"].map(|it| table("rounds")[0][it].clone()),
        ["3", "0", ""]
    );
    for path in &paths(&seen)[..3] {
        let steps: Vec<_> =
            path[1..].windows(2).map(|two| (two[1].0 - two[0].0, two[1].1 - two[0].1)).collect();
        let length: f64 = steps.iter().map(|&step| apart(step, (0.0, 0.0))).sum();
        assert!(steps.len() == 119 && (length - 119.0).abs() < 2.5, "{length} px in {} frames", steps.len());
        let turns = (1..steps.len()).filter(|&at| apart(steps[at], steps[at - 1]) > 0.15);
        assert!(turns.filter(|at| at % 30 == 0).count() >= 2);
    }
}

#[test]
fn time_warp_and_scripts_apply_as_anywhere_else() {
    let text = format!(
        "{RANGE}targets = 6\ntarget_px = 16\ntarget_speed_px_s = 200\ntarget_limit_ms = 1500\nlatency_ms = 200\nscript = 's'\n\
         [factors]\ntime_warp_ms = [0, 500]\n[[script.s]]\nat_s = 4\ntarget_px = 20"
    );
    let (study, _) = RecordedStudy::played(&text, clicking(&[(20, 0)]));
    let targets = study.export(false)("targets");
    let hits = |condition: &str| {
        targets.iter().filter(|row| row["condition"] == condition && row["hit"] == "true").count()
    };
    assert!(hits("1") <= 1 && hits("2") == 6, "{targets:?}");
    assert!(targets.iter().all(|row| (row["size_px"] == "20") == (number(row, "shown_s") > 4.0)));
}

#[test]
fn fitts_law_is_each_sessions_line_through_its_targets() {
    let study = RecordedStudy::simulated(
        &format!("{RANGE}targets = 6\n[factors]\nlatency_ms = [0, 100]\ntarget_px = [16, 64]"),
        3,
        None,
    );
    let (targets, (page, report)) = (study.export(false)("targets"), study.report());
    let mean_ms = |condition: u32| {
        let own = targets.iter().filter(|row| row["condition"] == condition.to_string());
        own.map(|row| number(row, "time_to_hit_ms")).sum::<f64>() / 18.0
    };
    let (hard, easy) = (11.0_f64.log2(), 3.5_f64.log2());
    for (fit, first) in report("fitts").iter().zip([1, 3]) {
        let slope = (mean_ms(first) - mean_ms(first + 1)) / (hard - easy);
        assert!((number(fit, "slope_ms_per_bit") - slope).abs() < 0.5, "{fit:?}: {slope}");
        assert!((number(fit, "intercept_ms") - (mean_ms(first) - slope * hard)).abs() < 1.5, "{fit:?}");
    }
    assert_eq!((report("fitts").len(), report("flagged").len()), (2, 0));
    assert!(page.contains("figures/fitts.svg") && page.contains("figures/time_per_hit_ms.svg"));
    assert_refused(&[("[defaults]\nlevel = 'range'", 2, "is for one player")]);
}

#[test]
fn time_outs_lengthen_the_time_per_hit_and_leave_no_slope_and_no_mean_of_the_rest() {
    let text = format!("{RANGE}targets = 6\ntarget_limit_ms = 1000\n[factors]\ntarget_px = [16, 64]");
    // The click is 12 px off for every second target, which misses only the small ones.
    let (mut near, mut far) = (clicking(&[(30, 0)]), clicking(&[(30, 12)]));
    let mut shown = BTreeSet::new();
    let hands = move |frame: Tick, view: &View| {
        shown.extend(view.enemies.first().map(|(id, _)| *id));
        let both = [near(frame, view), far(frame, view)];
        both[view.enemies.first().map_or(0, |(id, _)| shown.range(..id).count() % 2)]
    };
    let (study, _) = RecordedStudy::played(&text, hands);
    let rounds = study.export(false)("rounds");
    let hit_ms = number(&rounds[1], "time_per_hit_ms");
    assert!((500.0..534.0).contains(&hit_ms) && rounds[0]["targets_hit_pct"] == "50", "{rounds:?}");
    assert!((number(&rounds[0], "time_per_hit_ms") - (hit_ms + 1000.0)).abs() < 1.0, "{rounds:?}");
    let (page, report) = study.report();
    let fit = &report("fitts")[0];
    assert_eq!([&*fit["slope_ms_per_bit"], &fit["timed_out_pct"]], ["", "50"]);
    let findings = findings(&page);
    assert!(findings.contains("time_per_hit_ms.svg") && !findings.contains("mean_time_to_hit_ms"));
}

#[test]
fn lag_costs_no_accuracy_to_someone_who_keeps_firing_at_what_they_see() {
    let text = format!("{RANGE}targets = 8\ntarget_px = 64\n[factors]\nlatency_ms = [0, 300]");
    let (study, _) = RecordedStudy::played(&text, clicking(&[(20, 0), (28, 0), (36, 0)]));
    let table = study.export(false);
    assert!(table("rounds").iter().all(|row| [&row["shots_ak47"], &row["hits_ak47"]] == ["8", "8"]));
    let late = table("shots").into_iter().filter(|row| row["result"] == "no_target");
    assert!(late.filter(|row| row["condition"] == "2").count() >= 14);
}

#[test]
fn one_shot_ends_a_target_and_the_measures_of_iso_9241_follow_from_where_the_player_clicked() {
    // Along the way to each target, in turn. The one of 30 px misses, and the last is a slip, right beside the start.
    const PAST_PX: [f64; 7] = [-8.0, 6.0, 0.0, 30.0, -4.0, 12.0, -110.0];
    let text = format!(
        "{RANGE}targets = 7\ntarget_shots = 1\ntarget_px = 40\ntarget_distance_px = 120\nlatency_ms = 200"
    );
    let (mut pointer, mut shown, mut frames) = (Vec2::from_px(320, 180), Vec::new(), 0);
    let hands = move |_: Tick, view: &View| {
        let Some((id, target)) = view.enemies.first() else {
            return Controls { pointer, ..Controls::default() };
        };
        if shown.last() != Some(id) {
            shown.push(*id);
            frames = 0;
        }
        frames += 1;
        let centre = target.pos - view.camera;
        if frames == 31 {
            let past = |way: i32| (f64::from(way) * PAST_PX[shown.len() - 1] / 120.0).round() as i32;
            pointer = centre + Vec2 { x: past(centre.x - pointer.x), y: past(centre.y - pointer.y) };
        }
        // The trigger stays down for longer than the weapon takes to fire again.
        let (pressed, held) = (Buttons::FIRE.when(frames == 31), Buttons::FIRE.when(frames >= 31));
        Controls { pointer, pressed, held, ..Controls::default() }
    };
    let (study, seen) = RecordedStudy::played(&text, hands);
    let table = study.export(false);
    assert_eq!(table("shots").len(), 7);
    for ((row, path), past) in table("targets").iter().zip(paths(&seen)).zip(PAST_PX) {
        let point = |name: &str| (number(row, &format!("{name}_x_px")), number(row, &format!("{name}_y_px")));
        assert!(
            apart(point("pointer_start"), path[0]) < 1.0 && apart(point("target_start"), path[1]) < 1.0,
            "{row:?}"
        );
        assert!((apart(point("aim_at_shot"), point("target_at_shot")) - past.abs()).abs() < 1.0, "{row:?}");
        assert_eq!(
            [&row["hit"], &row["missed"]].map(|it| it == "true"),
            [past.abs() < 20.0, past.abs() > 29.0]
        );
    }
    // The six selections have a mean of 6 and an SD of 13.74.
    let (round, width) = (&table("rounds")[0], 4.133 * 13.74);
    let time_ms = number(round, "movement_time_ms");
    assert!(
        (700.0..734.0).contains(&time_ms) && (number(round, "error_pct") - 100.0 / 6.0).abs() < 0.01,
        "{round:?}"
    );
    assert!((number(round, "effective_width_px") - width).abs() < 1.0, "{round:?}");
    let throughput = (126.0 / width + 1.0).log2() / (time_ms / 1000.0);
    assert!((number(round, "effective_throughput_bits_s") / throughput - 1.0).abs() < 0.02, "{round:?}");
}
