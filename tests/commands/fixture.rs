//! A session stored in each released format must export, report and replay for good. Never make a fixture again:
//! add a folder for each new format. `tests/fixtures/README.md` says what they hold.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::{Connection, OpenFlags};
use snapback_analysis::{export, report};
use snapback_records::{FORMAT_VERSION, Reader};
use snapback_shared::client::playback::{Playback, Vantage};
use snapback_shared::client::view::View;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::sim::event::Event;
use snapback_study::plan::{BUILT_IN, Overrides, Plan};

use crate::support::fixtures::fixture_path;
use crate::support::plan_reading::{load, parse};
use crate::support::tables::{export_file, read_rows};

/// The session of each format.
fn fixtures() -> impl Iterator<Item = PathBuf> {
    (1..=FORMAT_VERSION).map(|format| fixture_path(&format!("format-{format}/session.sqlite")))
}

#[test]
fn every_cell_that_was_once_exported_still_is_and_the_file_is_left_alone() {
    let tracks = fixture_path("format-3-threshold/session.sqlite");
    for session in fixtures().chain([tracks]) {
        let (to, before) = (tempfile::tempdir().unwrap(), fs::read(&session).unwrap());
        export::export(std::slice::from_ref(&session), to.path(), &Default::default()).unwrap();
        let stored = fs::read_dir(session.parent().unwrap()).unwrap().map(|file| file.unwrap().path());
        let stored: Vec<_> = stored.filter(|file| file.extension().unwrap() == "csv").collect();
        assert!(stored.len() >= 6);
        for file in stored {
            let (name, then) = (file.file_stem().unwrap().display(), read_rows(&file));
            let now = read_rows(&export_file(to.path(), &name.to_string()));
            assert!(!then.is_empty() && then.len() == now.len(), "{name}");
            for (then, now) in then.iter().zip(&now) {
                for (column, cell) in then {
                    assert_eq!(now.get(column), Some(cell), "{name}: {column}");
                }
            }
        }
        assert!(fs::read(&session).unwrap() == before);
    }
}

fn plan_id(plan: &Plan) -> String {
    format!("plan-{:016x}", plan.fingerprint())
}

#[test]
fn a_plan_that_is_read_again_has_the_plan_id_that_it_was_stored_with() {
    let session = fixtures().next().unwrap();
    let text = Reader::open(&session).unwrap().plan_text;
    let plan = parse(&text);
    assert_eq!(plan_id(&plan.unwrap()), read_rows(&session.with_file_name("sessions.csv"))[0]["plan_id"]);
}

#[test]
fn a_design_is_stored_in_the_words_of_its_first_release() {
    for name in ["format-3-series/data/series-001.sqlite", "format-3-threshold/session.sqlite"] {
        let session = fixture_path(name);
        let db = Connection::open_with_flags(&session, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
        let mut then: serde_json::Value = db
            .query_row("SELECT design FROM plan", [], |row| Ok(row.get::<_, String>(0)?.parse().unwrap()))
            .unwrap();
        let text = Reader::open(&session).unwrap().plan_text;
        let plan = parse(&text);
        let mut now = serde_json::to_value(plan.unwrap().design()).unwrap();
        // Rounds gain each new setting.
        for rounds in ["practice", "conditions"] {
            then[rounds].take();
            now[rounds].take();
        }
        assert_eq!(now, then);
    }
}

#[test]
fn built_in_plans_keep_the_plan_ids_of_their_first_release() {
    let ids = [
        ("classic", "plan-fa85fce8d492d437"),
        ("balanced", "plan-ed363c0b223df422"),
        ("threshold", "plan-2001d87df23f209b"),
        ("partner-lag", "plan-c291c4cd9e936ecb"),
        ("techniques", "plan-24b5c3b2840a8d96"),
        ("one-lagged", "plan-be544bbb9325c0e8"),
        ("crowd", "plan-abaf9b906ed88565"),
        ("crowd-blind", "plan-4a40e2ff11630d43"),
        ("clips", "plan-dc7391cab66448d6"),
        ("ranges", "plan-811b86c4bc00c912"),
        ("demo", "plan-d67eaac66b3b2ffa"),
        ("protocol", "plan-0472bcdf24082967"),
        ("staircase", "plan-c111533df7eeb562"),
        ("aiming", "plan-020fe867ee0703b8"),
        ("surges", "plan-9b3ea33cec743c52"),
        ("netcodes", "plan-2cdba69c0156770f"),
        ("duel", "plan-b8ed027722afa567"),
        ("frame-times", "plan-8ab4ba88d88d5a1c"),
        ("snap-backs", "plan-89e750819b6978a0"),
    ];
    for (name, _) in BUILT_IN {
        let plan = load(name).unwrap();
        assert!(ids.contains(&(name, &plan_id(&plan))), "{name} is {}", plan_id(&plan));
    }
}

#[test]
fn the_aiming_plan_of_0_2_0_can_still_be_had() {
    let set = [("target_shots", "0"), ("targets", "8")].map(|(key, value)| (key.into(), value.into())).into();
    let plan = Plan::load("aiming", snapback::builtin::sources(), &Overrides { set, ..Overrides::default() });
    assert_eq!(plan_id(&plan.unwrap()), "plan-1a9a883707efebdd");
}

#[test]
fn the_report_has_its_ratings() {
    for session in fixtures() {
        let to = tempfile::tempdir().unwrap();
        assert!(report::write(&[session], to.path(), &report::Options::default()).unwrap().page.is_file());
        let means = read_rows(&to.path().join("tables/means.csv"));
        assert!(means.iter().any(|row| row["measure"] == "q_fun" && !row["mean"].is_empty()));
    }
}

#[test]
fn each_round_plays_back_with_the_shots_and_fixups_of_its_record() {
    for session in fixtures() {
        let record = Reader::open(&session).unwrap();
        let content = Arc::new(record.content().unwrap());
        for attempt in &record.attempts {
            let bytes = record.replay(attempt.id).unwrap().unwrap();
            let mut shots = vec![0; attempt.seats.len()];
            let mut count = |event: &Event| {
                if let Event::Fired { by: Some(by), .. } | Event::Sniped { by, .. } = *event {
                    shots[by] += 1;
                }
            };
            Replay::read(&bytes)
                .unwrap()
                .play(&content, |still| still.events.iter().for_each(&mut count))
                .unwrap();
            let mut playback = Playback::new(&bytes, content.clone()).unwrap();
            for (seat, played) in attempt.seats.iter().enumerate() {
                assert_eq!(
                    shots[seat],
                    played.measures.weapons.values().map(|marks| marks.shots).sum::<u32>()
                );
                playback.follow(seat, record.view(attempt.id, seat).unwrap().as_deref()).unwrap();
                assert_eq!(Some(playback.fixups().len() as f64), played.measures.fixups);
                let mut place = |tick| {
                    let mut view = View::default();
                    playback.view(tick, Vantage::Player, &mut view);
                    view.me.pos
                };
                assert_ne!(place(0), place(120));
            }
        }
    }
}
