//! Scripts, and the trajectories and round trips that show what they did.

use std::ops::Range;

use snapback_records::{Index, Reader};
use snapback_shared::client::view::{Controls, View};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{UNITS, Vec2};
use snapback_shared::time::{MS, Tick};
use snapback_study::manipulation::ManipulationCheck;

use super::rig::{PlayedFrame, RecordedStudy, assert_refused, number, zigzag};
use crate::support::plan_reading::parse;
use crate::support::tables::Row;

fn plan(round: &str, steps: &str) -> String {
    format!(
        "players = 1\n[[round]]\nlevel = 'tutorial'\nduration_s = 10\nscript = 's'\n{round}\n[[script.s]]\n{steps}"
    )
}

fn changes(events: &[Row]) -> Vec<String> {
    let changes = events.iter().filter(|row| row["kind"] == "change");
    changes.map(|row| format!("{} {} {}", row["seat"], row["time_s"], row["cause"])).collect()
}

/// For each turn that `zigzag` makes, its frame and the frames until the hero is seen to go the new way.
fn responses(frames: &[PlayedFrame]) -> Vec<(usize, usize)> {
    let turns = (40..frames.len() - 40).step_by(20).filter_map(|turn| {
        let way = if turn / 20 % 2 == 0 { 1 } else { -1 };
        let speed = |at: usize| way * frames[at].view.me.vel.x;
        Some((turn, (turn..turn + 20).position(|at| speed(at) > speed(at - 1))?))
    });
    turns.collect()
}

#[test]
fn a_surge_is_felt_for_as_long_as_it_is_asked_for_and_leaves_no_lag_behind() {
    let text = plan("latency_ms = 20", "at_s = 3\nfor_ms = 3000\nlatency_ms = 220");
    let (study, seen) = RecordedStudy::played(&text, zigzag);
    let table = study.export(false);
    assert_eq!(changes(&table("events")), ["1 3 latency_ms=220", "1 6 latency_ms=20"]);
    let felt = responses(&seen.frames);
    let during = |span: Range<usize>| {
        felt.iter().filter(move |(turn, _)| span.contains(turn)).map(|&(_, frames)| frames)
    };
    assert!(during(0..160).chain(during(400..600)).all(|frames| (2..=3).contains(&frames)), "{felt:?}");
    assert!(
        during(220..340).count() > 4 && during(220..340).all(|frames| (14..=15).contains(&frames)),
        "{felt:?}"
    );
    for row in table("trajectories") {
        let (time_s, round_trip) = (number(&row, "time_s"), number(&row, "rtt_ms").round());
        assert!(!(3.25..6.0).contains(&time_s) || round_trip == 220.0, "{row:?}");
        assert!((3.0..6.25).contains(&time_s) || round_trip == 20.0, "{row:?}");
    }
    assert_eq!(study.report_table("flagged"), []);
}

#[test]
fn the_check_flags_a_script_that_was_not_delivered_and_one_that_was_not_asked_for() {
    let scripted = plan("", "at_s = 2\nfor_ms = 2000\nlatency_ms = 200");
    let plain = scripted.replace("script = 's'", "");
    let missed = |played: &str, meant: &str| {
        let (study, _) = RecordedStudy::played(played, zigzag);
        let plan = parse(meant).unwrap();
        let record = Reader::open(&Index::of_folder(study.folder()).unwrap().sessions()[0].path).unwrap();
        let verdict = ManipulationCheck::of(&plan).judge(
            &plan.conditions[0],
            0,
            &record.attempts[0].seats[0].measures,
            &Default::default(),
        );
        verdict.findings.iter().filter(|it| it.missed()).map(|it| it.check.column()).collect::<Vec<_>>()
    };
    assert_eq!(missed(&scripted, &scripted), [""; 0]);
    assert_eq!(missed(&plain, &scripted), ["rtt_ms_p99"]);
    assert_eq!(missed(&scripted, &plain), ["rtt_ms_p99", "response_ms_p99"]);
}

#[test]
fn a_step_fires_on_what_its_own_seat_does_and_a_freeze_holds_one_frame() {
    let text = "[[round]]\nlevel = 'tutorial'\nduration_s = 6\np1.script = 's'\n\
                [[script.s]]\non = 'fire'\nfor_ms = 500\nknockback = true\nhitscan = true\n\
                [[script.s]]\non = 'jump'\nfreeze_ms = 400\n[[script.s]]\non = 'reload'\nupdate_hz = 30";
    let hands = |frame: Tick, view: &View| Controls {
        pressed: match frame {
            60 | 75 => Buttons::FIRE,
            180 => Buttons::JUMP,
            240 => Buttons::RELOAD,
            _ => Buttons::NONE,
        },
        pointer: Vec2::from_px(200, 250) - view.camera,
        ..zigzag(frame, view)
    };
    let (study, seen) = RecordedStudy::played(text, hands);
    let table = study.export(false);
    let (shots, events) = (table("shots"), table("events"));
    let own: Vec<f64> =
        shots.iter().filter(|row| row["seat"] == "1").map(|row| number(row, "time_s")).collect();
    assert!(own.len() == 2 && (own[0] - 1.0).abs() < 0.04, "{own:?}");
    assert!(
        shots.iter().all(|row| [&row["aim_x_px"], &row["aim_y_px"], &row["rtt_ms"]] == ["200", "250", "0"])
    );
    let changes = changes(&events);
    let expected = [
        format!("1 {} knockback=true hitscan=true", own[0]),
        format!("1 {} knockback=false hitscan=false", ((own[1] + 0.5) * 1000.0).round() / 1000.0),
    ];
    assert!(changes.len() == 4 && changes[..2] == expected, "{changes:?}");
    assert!(changes[2].ends_with("freeze_ms=400") && changes[3].ends_with("update_hz=30"), "{changes:?}");
    let gaps =
        seen.frames.windows(2).enumerate().map(|(frame, two)| (frame, (two[1].time - two[0].time) / MS));
    let long: Vec<_> = gaps.filter(|&(_, ms)| ms > 17).collect();
    assert!(matches!(long[..], [(181..=183, 400)]), "{long:?}");
    assert_eq!((&*table("rounds")[0]["outage_s"], study.report_table("flagged")), ("0", Vec::new()));
}

#[test]
fn trajectories_have_the_servers_hero_and_the_one_on_screen_on_a_link_that_varies() {
    let text = "players = 1\n[[round]]\nlevel = 'tutorial'\nduration_s = 5\nlatency_ms = 150\njitter_ms = 30\nloss_pct = 5";
    let mut truth: Vec<(i64, Vec2, Vec2)> = Vec::new();
    let hands = |frame: Tick, view: &View| Controls {
        pointer: Vec2::from_px(frame as i32, 90),
        ..zigzag(frame, view)
    };
    let (study, seen) = RecordedStudy::played_with(text, hands, |lab| {
        if let Some(world) = lab.session().world().filter(|world| world.played as usize > truth.len()) {
            truth.push((lab.now, world.heroes[0].body.pos, world.heroes[0].aim));
        }
    });
    let rows = study.export(true)("trajectories");
    assert_eq!((rows.len(), truth.len()), (300, 299));
    let point = |row: &Row, name: &str| {
        let [x, y] =
            ["x", "y"].map(|axis| (number(row, &format!("{name}{axis}_px")) * f64::from(UNITS)) as i32);
        Vec2::new(x, y)
    };
    let mut apart = 0;
    for (row, &(now, pos, aim)) in rows.iter().zip(&truth) {
        let on_screen = seen.frames.iter().rfind(|frame| frame.time <= now).unwrap().view.me.pos;
        assert_eq!(
            (point(row, ""), point(row, "aim_"), point(row, "drawn_")),
            (pos, aim, on_screen),
            "{row:?}"
        );
        assert!((90.0..=250.0).contains(&number(row, "rtt_ms")), "{row:?}");
        apart += usize::from(pos != on_screen);
    }
    assert!(apart > 200);
}

#[test]
fn a_wrong_script_is_refused_and_an_idle_one_is_told_of() {
    let with = |steps: &str| format!("[defaults]\nscript = 's'\n[[script.s]]\n{steps}");
    assert_refused(&[
        ("[defaults]\nscript = 'surg'\n[[script.surge]]\nat_s = 1\nfps = 30", 2, "did you mean `surge`"),
        ("script = 'surge'", 1, "[[script.NAME]]"),
        (&with("latency_ms = 5"), 3, "needs `at_s` or `on`"),
        (&with("at_s = 1\non = 'fire'\nfps = 30"), 5, "cannot stand beside"),
        (&with("at_s = 1\nlevel = 'foundry'"), 5, "cannot change within a round"),
        (&with("at_s = 1\nfor_s = 3\nfps = 30"), 5, "did you mean `for_ms`"),
        (&with("at_s = 1"), 3, "changes nothing"),
        (&with("every_s = 1\nfor_ms = 1000\nfps = 30"), 4, "never ends"),
        (&with("on = 'kill'\ntarget_scale_pct = 50"), 3, "shared by all seats"),
        (&with("at_s = 1\nloss_pct = 70\n[[script.s]]\non = 'hurt'\nloss_burst = 2"), 3, "longer bursts"),
    ]);
    for (text, note) in [
        (with("at_s = 120\nfps = 30"), "its rounds are over by then"),
        (with("at_s = 1\nsnap_px = 30"), "changing `snap_px` has no effect"),
        ("[[script.s]]\nat_s = 1\nfps = 30".into(), "no round has script"),
        (with("at_s = 1\njitter_ms = 30").replace("script = ", "reorder = true\nscript = "), ""),
    ] {
        let notes = parse(&text).unwrap().notes.concat();
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{text}\n{notes}");
    }
    let id = |steps| parse(&with(steps)).unwrap().fingerprint();
    assert_ne!(id("at_s = 1\nfps = 30"), id("at_s = 2\nfps = 30"));
    assert_eq!(id("at_s = 1\nfps = 30\nconceal = true"), id("conceal = 'on'\nfps = 30.0\nat_s = 1.0"));
}
