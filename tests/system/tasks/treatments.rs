//! Rounds in which what the plan meant did not happen: nobody played, nobody won, or a treatment never came.

use snapback_shared::client::view::{Controls, View};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::time::Tick;

use super::rig::{RecordedStudy, findings, number, zigzag};
use crate::support::plan_reading::parse;
use crate::support::tables::Row;

const SOLO: &str = "players = 1\n[defaults]\nlevel = 'tutorial'\nduration_s = 5\n";

fn cells(rows: Vec<Row>, columns: &[&str]) -> Vec<String> {
    rows.iter().map(|row| columns.iter().map(|it| &*row[*it]).collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn a_round_without_a_key_is_left_out_and_one_with_a_pause_has_its_length() {
    let mut rounds = 0;
    let hands = move |frame: Tick, _: &View| {
        rounds += u32::from(frame == 0);
        let plays = rounds == 1 && !(60..240).contains(&frame);
        Controls {
            held: Buttons::RIGHT.when(plays),
            pointer: Vec2::from_px(frame as i32, 9),
            ..Controls::default()
        }
    };
    let (study, _) = RecordedStudy::played(&format!("{SOLO}[factors]\nlatency_ms = [0, 100]"), hands);
    let rounds = study.export(false)("rounds");
    assert_eq!(cells(rounds, &["idle_s", "analysed", "excluded_why"]), ["3|true|", "5|false|idle"]);
    let (page, report) = study.report();
    assert_eq!(cells(report("left_out"), &["round", "why"]), ["2|idle"]);
    assert!(findings(&page).contains("We left out 1 idle player round"));
}

#[test]
fn a_draw_is_half_a_win_for_each() {
    let (study, _) = RecordedStudy::played("players = 2\n[[round]]\nlevel = 'arena'\nduration_s = 2", zigzag);
    assert_eq!(cells(study.export(false)("rounds"), &["score", "won"]), ["0|0.5", "0|0.5"]);
}

#[test]
fn a_step_that_never_came_is_among_the_findings_and_a_freeze_shows_in_the_longest_frame() {
    let scripts = "[factors]\nscript = ['frozen', 'surge']\n[[script.frozen]]\nat_s = 2\nfreeze_ms = 400\n\
                   [[script.surge]]\non = 'fire'\nfor_ms = 500\nlatency_ms = 300";
    let (study, _) = RecordedStudy::played(&format!("{SOLO}{scripts}"), zigzag);
    let longest: Vec<f64> =
        study.export(false)("rounds").iter().map(|row| number(row, "frame_ms_max")).collect();
    assert!((longest[0] - 400.0).abs() < 1.0 && (longest[1] - 16.667).abs() < 0.01, "{longest:?}");
    let (page, report) = study.report();
    assert_eq!(
        cells(report("treatments"), &["condition", "rounds", "rounds_delivered"]),
        ["script = frozen|1|1", "script = surge|1|0"]
    );
    assert_eq!(findings(&page).matches("never happened").count(), 1);
}

#[test]
fn snap_backs_are_delivered_where_the_player_saw_their_hero_jump_back() {
    let text =
        format!("{SOLO}prediction = 'snap'\nsettle = false\nlatency_ms = 200\n[factors]\nsnap_px = [8, 500]");
    let hands = |_: Tick, _: &View| Controls { held: Buttons::RIGHT, ..Controls::default() };
    let (study, seen) = RecordedStudy::played(&text.replace("duration_s = 5", "duration_s = 1"), hands);
    let saw_it = |attempt: u32| {
        let own = seen.frames.iter().filter(|frame| frame.attempt == attempt);
        !own.map(|frame| frame.view.me.pos.x).is_sorted()
    };
    assert_eq!([saw_it(1), saw_it(2)], [true, false]);
    let (page, report) = study.report();
    assert_eq!(
        cells(report("treatments"), &["treatment", "rounds_delivered"]),
        ["snap-back|1", "snap-back|0"]
    );
    assert!(findings(&page).contains("“snap-back” never happened in 1 condition"));
}

#[test]
fn the_plan_snap_backs_has_them_in_every_round() {
    let plan =
        include_str!("../../../study/plans/snap-backs.toml").replace("duration_s = 120", "duration_s = 30");
    let treatments = RecordedStudy::simulated(&plan, 1, None).report_table("treatments");
    assert_eq!(cells(treatments, &["rounds", "rounds_delivered"]), ["2|2"; 6]);
}

#[test]
fn a_step_that_changed_nothing_and_a_spike_outside_play_did_not_happen() {
    let text = format!(
        "{SOLO}[[round]]\nscript = 'same'\n[[round]]\nscript = 'covered'\n[[round]]\nscript = 'spiky'\n\
         [[round]]\ncountdown_s = 12\nspike_ms = 400\n[[round]]\nspike_ms = 400\nspike_every_s = 5\n\
         [[script.same]]\nat_s = 1\nlatency_ms = 0\n\
         [[script.covered]]\nat_s = 1\nlatency_ms = 900\n[[script.covered]]\nat_s = 1\nlatency_ms = 50\n\
         [[script.spiky]]\nat_s = 1\nspike_ms = 500\nspike_every_s = 60"
    );
    let (study, _) = RecordedStudy::played(&text, zigzag);
    let longest: Vec<f64> =
        study.export(false)("rounds").iter().map(|row| number(row, "rtt_ms_p99").round()).collect();
    assert_eq!(longest, [0.0, 50.0, 0.0, 0.0, 400.0]);
    let delivered = cells(study.report_table("treatments"), &["rounds_delivered"]);
    assert_eq!(delivered, ["0", "0", "1", "1", "0", "0", "1"]);
}

#[test]
fn equal_seats_get_no_padding_and_a_trace_that_outlasts_its_rounds_is_said_to() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("long.csv");
    std::fs::write(&trace, "time_s,rtt_ms\n0,20\n20,20\n40,400").unwrap();
    let text = format!(
        "[defaults]\nduration_s = 2\nequalize = 'both'\ntrace = '{}'\n[factors]\np1.latency_ms = [0, 100]",
        trace.display()
    );
    assert!(parse(&text).unwrap().notes.iter().any(|note| note.contains("only the first 5 s of long.csv")));
    let (study, _) = RecordedStudy::played(&text, zigzag);
    let (page, report) = study.report();
    assert_eq!(
        cells(report("treatments"), &["treatment", "rounds_delivered"])[..2],
        ["padding|0", "padding|1"]
    );
    assert!(findings(&page).contains("the first 5 s of the trace “long.csv”, which lasts 60 s"));
}

#[test]
fn a_trace_of_frames_that_outlasts_its_rounds_is_said_to() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("long.csv");
    std::fs::write(&trace, format!("frame_ms\n{}", "20\n".repeat(500))).unwrap();
    let text = format!(
        "[defaults]\nduration_s = 2\nframe_trace = '{}'\n[factors]\nlatency_ms = [0, 100]",
        trace.display()
    );
    assert!(parse(&text).unwrap().notes.iter().any(|note| note.contains("only the first 2 s of long.csv")));
    let (study, _) = RecordedStudy::played(&text, zigzag);
    let (page, _) = study.report();
    assert!(findings(&page).contains("the first 2 s of the trace “long.csv”, which lasts 10 s"));
}
