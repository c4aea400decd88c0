//! A session that an earlier release began is finished by this one, and the two versions' rounds are told apart.

use std::fs;
use std::path::{Path, PathBuf};

use snapback_lab::virtual_time;
use snapback_records::{Reader, Store, gather};
use snapback_shared::protocol::replay::{Replay, Still};
use snapback_shared::sim::event::Event;
use snapback_study::entries::Header;
use tempfile::TempDir;

use crate::support::fixtures::fixture_path;
use crate::support::plan_reading::{load, parse};
use crate::support::process::{Process, serve, snapback};
use crate::support::tables::{Tables, read_column};

/// The fixture's folder, and one with a copy of its session in `data`.
fn unfinished() -> (PathBuf, TempDir) {
    let fixture = fixture_path("format-1-unfinished");
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::copy(fixture.join("session.sqlite"), folder.path().join("data/session.sqlite")).unwrap();
    (fixture, folder)
}

#[test]
fn an_abandoned_session_keeps_the_format_that_its_own_release_reads() {
    let (_, folder) = unfinished();
    let data = folder.path().join("data");
    Process::start(snapback("abandon --session session").arg(&data)).succeeds();
    assert_eq!(Tables::of(&data).actions(), ["end"]);
    // SQLite keeps `user_version` there.
    assert_eq!(fs::read(data.join("session.sqlite")).unwrap()[60..64], [0, 0, 0, 1]);
}

#[test]
fn an_unfinished_session_of_format_1_resumes_keeps_its_values_verifies_and_is_reported_by_version() {
    let (fixture, folder) = unfinished();
    let (data, out) = (folder.path().join("data"), folder.path().join("report"));
    serve(fixture.join("plan.toml").to_str().unwrap(), &data, "--session session --bots 2").succeeds();

    let (tables, then) = (Tables::of(&data), fixture.join("rounds.csv"));
    assert_eq!(
        tables.select("rounds", "round outcome rules_version input_buffer_ms", "seat=1"),
        ["1|time_up|1|", "2|time_up|1|", "3|interrupted|1|", "3|time_up|3|auto", "4|time_up|3|auto"]
    );
    for name in csv::Reader::from_path(&then).unwrap().headers().unwrap() {
        assert_eq!(tables.select("rounds", name, "rules_version=1"), read_column(&then, name), "{name}");
    }
    assert_eq!(tables.select("rounds", "outage_s", "rules_version=1"), [""; 6]);
    Process::start(snapback("replay --session session --verify").arg(&data)).succeeds();

    let report = |flags: &str| {
        Process::start(snapback(&format!("report {flags} --to")).arg(&out).arg(&data)).succeeds();
        (
            read_column(&out.join("tables/groups.csv"), "rules_version"),
            fs::read_to_string(out.join("index.html")).unwrap(),
        )
    };
    let (versions, page) = report("");
    assert!(
        versions == ["1", "3"] && page.contains("analysed apart: version 1 timed inputs"),
        "{versions:?}"
    );
    assert!(page.contains("Snapback 0.1.0 (rules version 1)") && page.contains("or later (rules version 3)"));
    let (versions, page) = report("--merge");
    assert!(versions == ["1 and 3"] && page.contains("rules version 3 instead of 1"), "{versions:?}");
}

#[test]
fn a_session_whose_trace_is_no_longer_read_as_it_was_goes_on_with_the_one_that_it_stored() {
    let (fixture, folder) = unfinished();
    let (data, plan) = (folder.path().join("data"), folder.path().join("plan.toml"));
    let written = fs::read_to_string(fixture.join("plan.toml")).unwrap();
    fs::write(&plan, &written).unwrap();
    // The fixture's delays, under a heading that its release took for one-way delays.
    fs::write(folder.path().join("trace.txt"), "delay_ms\n20\n20\n35\n25\n").unwrap();
    assert!(!snapback("check").arg(&plan).output().unwrap().status.success());

    let mut server = serve(plan.to_str().unwrap(), &data, "--session session --bots 2");
    server.after("goes on with the trace that it stored");
    server.succeeds();
    Process::start(snapback("replay --session session --verify").arg(&data)).succeeds();

    fs::write(&plan, written + "[traces.'trace.txt']\nkind = 'one-way'\n").unwrap();
    let settled = load(plan.to_str().unwrap()).unwrap();
    assert_eq!(settled.fingerprint(), gather(&[data]).unwrap()[0].fingerprint);
}

#[test]
fn a_series_that_crashed_under_0_2_0_goes_on_with_its_code_its_seats_and_its_spare_session() {
    let fixture = fixture_path("format-3-series");
    let data = TempDir::new().unwrap();
    for file in fixture.join("data").read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), data.path().join(file.file_name())).unwrap();
    }
    let command = "serve --sessions 3 --session series --listen 127.0.0.1:0 --out";
    let mut server = Process::start(snapback(command).arg(data.path()).arg(fixture.join("plan.toml")));
    let address = server.after("address: ");
    let pair = |id| {
        Process::start(&mut snapback(&format!("bot {address} --code TEST --count 2 --participant {id}")))
    };
    for mut bots in ["second", "third"].map(pair) {
        bots.succeeds();
    }
    server.succeeds();

    let (tables, then) = (Tables::of(data.path()), fixture.join("rounds.csv"));
    for name in csv::Reader::from_path(&then).unwrap().headers().unwrap() {
        assert_eq!(tables.select("rounds", name, "rules_version=2"), read_column(&then, name), "{name}");
    }
    let resumed =
        tables.select("rounds", "participant round attempt outcome", "rules_version=3 session=series-002");
    assert_eq!(resumed, ["second-1|2|2|time_up", "second-2|2|2|time_up"]);
    assert_eq!(
        tables.select("sessions", "session complete", ""),
        ["series-001|true", "series-002|true", "series-003|true"]
    );
    Process::start(snapback("replay --verify").arg(data.path())).succeeds();
}

/// For each of a session's heroes, whether it fired a projectile before its first death, and whether it did after.
fn fired_projectiles(session: &Path) -> Vec<[bool; 2]> {
    let record = Reader::open(session).unwrap();
    let replay = Replay::read(&record.replay(record.attempts[0].id).unwrap().unwrap()).unwrap();
    let mut died = vec![false; replay.origin.seats.len()];
    let mut fired = vec![[false; 2]; replay.origin.seats.len()];
    let note = |still: &Still| {
        for event in &still.events {
            match *event {
                Event::Fired { by: Some(seat), .. } => fired[seat][usize::from(died[seat])] = true,
                Event::Died { seat, .. } => died[seat] = true,
                _ => {}
            }
        }
    };
    replay.play(&record.content().unwrap(), note).unwrap();
    assert!(died.contains(&true));
    fired
}

#[test]
fn a_hero_keeps_hitscan_when_it_respawns_and_rounds_in_which_it_did_not_verify_and_are_flagged() {
    let (old, new) = (fixture_path("replay-2-hitscan"), fixture_path("replay-3"));
    assert_eq!(fired_projectiles(&old.join("session.sqlite")), [[false, true]; 2]);
    let played_now = TempDir::new().unwrap();
    let plan = played_now.path().join("plan.toml");
    fs::write(&plan, Reader::open(&old.join("session.sqlite")).unwrap().plan_text).unwrap();
    Process::start(snapback("simulate --sessions 1 --replays --out").arg(played_now.path()).arg(plan))
        .succeeds();
    assert_eq!(fired_projectiles(&gather(&[played_now.path().into()]).unwrap()[0].path), [[false; 2]; 2]);

    for (data, is_flagged) in [(old, true), (new, false)] {
        Process::start(snapback("replay --verify").arg(&data)).succeeds();
        let out = TempDir::new().unwrap();
        Process::start(snapback("report --to").arg(out.path()).arg(&data)).succeeds();
        let page = fs::read_to_string(out.path().join("index.html")).unwrap();
        assert_eq!(page.contains("“hitscan throughout” never happened"), is_flagged);
    }
}

#[test]
fn rounds_with_shots_through_walls_and_rounds_of_each_netcode_still_verify() {
    for data in ["replay-3-walls", "replay-4"].map(fixture_path) {
        Process::start(snapback("replay --verify").arg(&data)).succeeds();
        let out = TempDir::new().unwrap();
        Process::start(snapback("report --to").arg(out.path()).arg(&data)).succeeds();
    }
}

#[test]
fn a_session_of_a_built_in_plan_goes_on_with_the_text_that_it_began_with() {
    let data = TempDir::new().unwrap();
    let earlier = "players = 1\n[defaults]\nlevel = 'range'\nduration_s = 1\ncountdown_s = 0";
    let plan = parse(&format!("name = 'aiming'\n{earlier}")).unwrap();
    let header = Header { name: "s".into(), simulated: false, ..virtual_time::header(&plan, 1, None) };
    drop(Store::create(data.path(), &header, &plan).unwrap());
    serve("aiming", data.path(), "--session s --bots 1").succeeds();
    assert_eq!(Tables::of(data.path()).select("rounds", "target_shots duration_s", ""), ["0|1"]);
}
